"""The words of review policy."""

from dataclasses import dataclass
from enum import StrEnum


class Effect(StrEnum):
    """From the mildest to the strictest."""

    ALLOW = "allow"
    REVIEW = "review"
    DENY = "deny"


class Action(StrEnum):
    POST = "post"
    REPLY = "reply"
    QUOTE = "quote"
    DELETE = "delete"
    BOOKMARK = "bookmark"
    REPOST = "repost"
    LIKE = "like"
    FOLLOW = "follow"
    LIST = "list"
    MUTE = "mute"
    HIDE_REPLY = "hide_reply"
    RAW = "raw"


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    rule: str  # a staff rule's name, or that of a built-in one
    why: str

    @property
    def reason(self) -> str:
        return f"{self.why} (rule: {self.rule})"
