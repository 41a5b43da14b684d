"""A local stand-in for X, so that the whole product runs with no keys and no network."""

from social.provider.sandbox.provider import SandboxProvider

__all__ = ["SandboxProvider"]
