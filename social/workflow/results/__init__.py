"""How published posts did: `fetching` pays X for the figures, and `summary` adds up what is stored."""

from social.workflow.results.fetching import refresh_due

__all__ = ["refresh_due"]
