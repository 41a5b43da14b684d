"""What goes to a backend and what comes back, free of X's wire format."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Generic, TypeVar

from social.contract.content import Card, MediaKind, Mention, Poll
from social.contract.rich_text import RichText

T = TypeVar("T")


@dataclass(frozen=True)
class Attached:
    """An uploaded file, for a network that wants it described in the post itself."""

    media_id: str
    kind: MediaKind
    mime: str
    size: int
    width: int = 0
    height: int = 0
    alt_text: str = ""


@dataclass(frozen=True)
class NewPost:
    text: str
    media_ids: tuple[str, ...] = ()
    poll: Poll | None = None
    reply_to: str = ""
    quote_of: str = ""
    reply_settings: str = ""
    made_with_ai: bool = False
    paid_partnership: bool = False
    content_warning: str = ""
    visibility: str = ""  # empty is public
    language: str = ""
    sensitive: bool = False
    media: tuple[Attached, ...] = ()  # one for each of `media_ids`
    mentions: tuple[Mention, ...] = ()
    card: Card | None = None
    card_image: Attached | None = None
    rich_text: RichText | None = None  # takes the place of `text`, where the network links nothing itself


@dataclass(frozen=True)
class Prepared:
    """A post in the very form in which it is sent, under a key of our own. An attempt stores all of it."""

    key: str
    payload: dict[str, Any]
    base: str  # the state of the account that it may be stored on, which any write ends


@dataclass(frozen=True)
class Post:
    id: str
    # Whole, unescaped, links expanded, without the link that X adds for media.
    text: str
    created_at: datetime | None = None
    author_id: str = ""
    conversation_id: str = ""
    reply_to: str = ""
    quote_of: str = ""
    repost_of: str = ""
    media_keys: tuple[str, ...] = ()
    has_poll: bool = False
    # retweet_count, reply_count, like_count, quote_count, bookmark_count, impression_count
    metrics: dict[str, int] = field(default_factory=dict)
    edit_ids: tuple[str, ...] = ()  # of all its versions, oldest first
    # Only where the read asked for them.
    poll_options: tuple[str, ...] = ()
    poll_minutes: int | None = None
    # Those of `media_keys` that belong to another post, which the text links to.
    linked_media_keys: tuple[str, ...] = ()
    content_warning: str = ""
    visibility: str = ""  # empty is public

    @property
    def own_media_keys(self) -> tuple[str, ...]:
        return tuple(key for key in self.media_keys if key not in self.linked_media_keys)


@dataclass(frozen=True)
class User:
    id: str
    username: str
    name: str = ""
    description: str = ""
    protected: bool = False
    verified: bool = False
    # X tells this only of the signed-in user: None, Basic, Premium or PremiumPlus.
    subscription_type: str = ""
    # followers_count, following_count, tweet_count, listed_count
    metrics: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Miss:
    """One item that an otherwise successful read could not return."""

    resource_id: str
    detail: str
    not_found: bool


@dataclass(frozen=True)
class Page(Generic[T]):
    items: tuple[T, ...] = ()
    next_token: str = ""
    users: tuple[User, ...] = ()  # authors and owners that came along with the items
    misses: tuple[Miss, ...] = ()
    included_post_ids: tuple[str, ...] = ()  # posts that the items refer to, where X sent them too


@dataclass(frozen=True)
class Paging:
    max_results: int = 10
    token: str = ""
    since_id: str = ""
    start_time: datetime | None = None
    end_time: datetime | None = None
    polls: bool = False  # a timeline's polls come with their options


@dataclass(frozen=True)
class Call:
    """One exact request. The path starts with /2/ and has its ids filled in."""

    method: str
    path: str
    query: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] | None = None

    def digest(self, account_id: int) -> str:
        """What the approval of a change binds to."""
        return hashlib.sha256(json.dumps([account_id, asdict(self)], sort_keys=True).encode()).hexdigest()


class Processing(StrEnum):
    PENDING = "pending"
    SUCCEEDED = "succeeded"
    FAILED = "failed"


@dataclass(frozen=True)
class Uploaded:
    media_id: str
    media_key: str = ""
    expires_after_secs: int | None = None
    processing: Processing = Processing.SUCCEEDED
    check_after_secs: int = 0
    progress_percent: int | None = None
    error: str = ""


@dataclass(frozen=True)
class Window:
    """One family of rate-limit headers: `15min`, `user_24h` or `app_24h`."""

    family: str
    limit: int
    remaining: int
    resets_at: datetime


@dataclass(frozen=True)
class AnswerHeaders:
    windows: tuple[Window, ...] = ()
    access_level: str = ""
    date: datetime | None = None  # by X's clock
