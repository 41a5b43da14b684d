"""What a draft says: everything that approval binds to."""

from dataclasses import dataclass
from enum import StrEnum

STANDARD_LENGTH = 280
PREMIUM_LENGTH = 25_000
MAX_PARTS = 100
MAX_ALT_TEXT = 1000
MAX_TARGET = 500  # characters in a half-typed link to reply to or quote
DEFAULT_POLL_MINUTES = 1440
REPLY_SETTING_LABELS = {
    "following": "Accounts you follow",
    "mentionedUsers": "Accounts you mention",
    "subscribers": "Subscribers",
    "verified": "Verified accounts",
}
REPLY_SETTINGS = tuple(REPLY_SETTING_LABELS)
PUBLIC = "public"  # stored as no visibility at all
VISIBILITY_LABELS = {
    PUBLIC: "Public",
    "unlisted": "Quiet public",
    "private": "Followers",
    "direct": "Accounts you mention",
}


class MediaKind(StrEnum):
    IMAGE = "image"
    GIF = "gif"  # animated; a still GIF is an image
    VIDEO = "video"


@dataclass(frozen=True)
class Media:
    """A stored file as one post uses it."""

    sha256: str
    kind: MediaKind
    alt_text: str = ""
    # The id that an agent named the file by. Ids expire, so approval does not bind to it.
    media_id: str = ""


@dataclass(frozen=True)
class Poll:
    options: tuple[str, ...]
    minutes: int = DEFAULT_POLL_MINUTES


@dataclass(frozen=True)
class Card:
    """The preview of a link, where the sender supplies it."""

    url: str
    title: str = ""
    description: str = ""
    image: str = ""  # the SHA-256 of a stored file


@dataclass(frozen=True)
class Mention:
    handle: str  # in lower case, without the @
    user_id: str


@dataclass(frozen=True)
class PartContent:
    text: str
    media: tuple[Media, ...] = ()
    poll: Poll | None = None
    # Looked up while it is written, so that approval covers them.
    card: Card | None = None
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class Content:
    """A post or a thread. `reply_to` and `quote_of` are post ids and belong to the first part.

    In an unfinished draft they may be whatever was typed so far.
    """

    parts: tuple[PartContent, ...]
    reply_to: str = ""
    quote_of: str = ""
    sensitive: bool = False
    reply_settings: str = ""
    made_with_ai: bool = False
    paid_partnership: bool = False
    # These three hold for every part.
    content_warning: str = ""
    visibility: str = ""
    language: str = ""
    # Its terms: see follow_ups.py.
    after_draft_id: int | None = None
    delay_minutes: int = 0
    min_likes: int = 0
    repost_after_minutes: int = 0

    @classmethod
    def of(cls, *texts: str) -> "Content":
        return cls(tuple(PartContent(text) for text in texts))
