"""What the fake X remembers."""

import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

DEFAULT_SCOPES = ("tweet.read", "tweet.write", "users.read", "media.write", "offline.access")
API_KEY = "fakeApiKey0123456789abcde"
API_SECRET = "fakeApiSecret0123456789abcdefghijklmnopqrstuvwxyzA"


def now():
    return datetime.fromtimestamp(time.time(), UTC)


@dataclass(frozen=True)
class Keys:
    access_token: str
    access_secret: str
    api_key: str = API_KEY
    api_secret: str = API_SECRET

    @classmethod
    def generate(cls, user_id):
        return cls(f"{user_id}-{secrets.token_hex(15)}", secrets.token_hex(22))


@dataclass(eq=False)
class User:
    id: str
    username: str
    name: str
    keys: Keys = field(repr=False)
    subscription_type: str = "None"
    access_level: str = "read-write"
    description: str = ""
    protected: bool = False
    verified: bool = False
    public_metrics: dict = field(default_factory=dict)
    created_at: datetime = field(default_factory=now)


@dataclass(eq=False)
class Post:
    id: str
    author_id: str
    text: str
    reply_to: str | None = None
    quote_of: str | None = None
    repost_of: str | None = None
    media_ids: list[str] = field(default_factory=list)
    poll: dict | None = None
    body: dict = field(default_factory=dict, repr=False)
    created_at: datetime = field(default_factory=now)
    deleted: bool = False
    answered: bool = True
    hidden: bool = False
    public_metrics: dict = field(default_factory=dict)
    on_timelines_at: float = 0.0
    non_public_metrics: dict = field(default_factory=dict)
    edit_ids: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Grant:
    user: User
    client_id: str
    scopes: tuple[str, ...]
    expires_at: float
    access_token: str
    refresh_token: str | None


@dataclass
class AuthorizationCode:
    user: User
    parameters: dict
    expires_at: float


@dataclass(eq=False)
class UserList:
    id: str
    owner_id: str
    name: str
    description: str = ""
    private: bool = False
    created_at: datetime = field(default_factory=now)


@dataclass(eq=False)
class Space:
    id: str
    creator_id: str
    title: str
    state: str = "live"
    buyer_ids: list[str] = field(default_factory=list)
    post_ids: list[str] = field(default_factory=list)
    created_at: datetime = field(default_factory=now)
