"""Why some words wait for a reviewer, whatever the rules would allow."""

from collections.abc import Iterable
from enum import StrEnum


class VetoCause(StrEnum):
    """In rising order: where two apply, the later one stands."""

    CHANGES_BY_AGENT = "agent_changes"
    CHANGES_BY_STAFF = "staff_changes"
    REVIEW_ASKED = "review_asked"
    TURNED_DOWN = "turned_down"

    @property
    def needs_staff(self) -> bool:
        """An agent may answer only what an agent that reviews has asked."""
        return self is not VetoCause.CHANGES_BY_AGENT

    @property
    def weaker(self) -> list["VetoCause"]:
        causes = list(VetoCause)
        return causes[: causes.index(self)]


def strongest(causes: Iterable[str]) -> VetoCause | None:
    given = set(causes)
    return next((cause for cause in reversed(VetoCause) if cause in given), None)
