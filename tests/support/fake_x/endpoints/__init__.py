"""X's endpoints, one module a subject. Importing a module registers its routes."""

from . import consent, engagement, lists, media, posts, search, spaces, timelines, tokens, usage, users

__all__ = [
    "consent",
    "engagement",
    "lists",
    "media",
    "posts",
    "search",
    "spaces",
    "timelines",
    "tokens",
    "usage",
    "users",
]
