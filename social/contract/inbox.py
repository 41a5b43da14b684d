"""The states of a mention, and how often an inbox may be fetched."""

from enum import StrEnum


class MentionState(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"
    DISMISSED = "dismissed"


# By minutes between fetches.
SCHEDULES = {
    0: "Only on request",
    15: "Every 15 minutes",
    60: "Every hour",
    360: "Every 6 hours",
    1440: "Daily",
}
