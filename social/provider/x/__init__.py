"""The X API v2 as a backend. Importing this package loads tweepy and requests, so import it late."""

from social.provider.redaction import silence_libraries
from social.provider.x.provider import XProvider

__all__ = ["XProvider"]

silence_libraries()
