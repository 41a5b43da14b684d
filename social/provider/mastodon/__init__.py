"""Mastodon's API as a backend. Importing this package loads requests, so import it late."""

from social.provider.mastodon.provider import MastodonProvider

__all__ = ["MastodonProvider"]
