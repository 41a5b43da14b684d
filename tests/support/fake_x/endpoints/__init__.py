"""X's endpoints, one module a subject. Importing a module registers its routes."""

from . import posts, timelines, users

__all__ = ["posts", "timelines", "users"]
