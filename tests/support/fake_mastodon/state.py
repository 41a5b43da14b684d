"""What the server knows."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

MB = 1024 * 1024


@dataclass(eq=False)
class User:
    id: str
    username: str
    domain: str = ""  # empty for a user of this server
    token: str = ""
    silenced: bool = False
    default_visibility: str = "public"

    @property
    def acct(self):
        return f"{self.username}@{self.domain}" if self.domain else self.username


@dataclass(eq=False)
class Post:
    id: str
    author: User
    text: str
    created_at: float
    url: str
    reply_to: str = ""
    quote_of: str = ""
    repost_of: str = ""
    media: list = field(default_factory=list)
    poll: dict | None = None  # options and expires_in
    spoiler_text: str = ""
    visibility: str = "public"
    language: str = "en"
    sensitive: bool = False
    edited: bool = False
    deleted: bool = False
    answered: bool = False
    known: bool = True
    listed_from: float = 0.0
    counts: dict = field(default_factory=dict)  # replies, reblogs, favourites, quotes


@dataclass(eq=False)
class Media:
    id: str
    owner: User
    sha256: str
    size: int
    mime: str
    description: str
    waiting: list  # the statuses still to be given before it is ready
    post: Post | None = None


@dataclass(eq=False)
class Token:
    user: User
    scopes: tuple[str, ...]
    app: Any = None


class State:
    url = ""

    def __init__(self):
        self.lock = threading.RLock()
        self._last_id = 0

    def reset(self):
        self.domain = "social.example"
        self.api_version = 7
        self.configuration = {
            "statuses": {
                "max_characters": 500,
                "max_media_attachments": 4,
                "characters_reserved_per_url": 23,
            },
            "media_attachments": {
                "supported_mime_types": [
                    *("image/jpeg", "image/png", "image/gif", "image/webp"),
                    *("video/mp4", "video/quicktime", "video/webm"),
                ],
                "description_limit": 1500,
                "image_size_limit": 16 * MB,
                "image_matrix_limit": 33_177_600,
                "video_size_limit": 99 * MB,
                "video_frame_rate_limit": 120,
                "video_matrix_limit": 8_294_400,
            },
            "polls": {
                "max_options": 4,
                "max_characters_per_option": 50,
                "min_expiration": 300,
                "max_expiration": 2_629_746,
            },
        }
        self.clock_offset = 0
        self.repeat_fails = self.drops_spam = False
        self.processing = [206, 200]
        self.missing = set()
        self.users, self.posts = [], []
        self.tokens, self.apps, self.codes, self.media, self.keys = {}, {}, {}, {}, {}
        self._posts_by_id = {}
        self.user = self.signed_in = self.add_user("desk")

    def now(self):
        return time.time() + self.clock_offset

    def new_id(self):
        """Milliseconds, then 16 more bits."""
        with self.lock:
            self._last_id = max(self._last_id + 1, int(self.now() * 1000) << 16)
            return str(self._last_id)

    def add_user(self, name, **fields):
        username, _, domain = name.partition("@")
        user = User(self.new_id(), username, domain, **fields)
        user.token = "" if domain else self.grant(user)
        self.users.append(user)
        return user

    def grant(self, user, scopes=("read", "write"), app=None):
        token = secrets.token_urlsafe(32)
        self.tokens[token] = Token(user, tuple(scopes), app)
        return token

    def new_post(self, user, text, **fields):
        """Not yet saved."""
        post_id = self.new_id()
        # A post has another id on the server that it came from.
        home = f"https://{user.domain}/@{user.username}/{int(post_id) // 7}"
        url = home if user.domain else f"{self.url}/@{user.username}/{post_id}"
        return Post(post_id, user, text, **{"created_at": self.now(), "url": url, **fields})

    def add_post(self, user, text, **fields):
        with self.lock:
            post = self.new_post(user, text, **fields)
            self.posts.append(post)
            self._posts_by_id[post.id] = post
            return post

    def post_for(self, user, post_id):
        """The post, if that user may see it."""
        post = self._posts_by_id.get(str(post_id))
        if post is None or post.deleted or not post.known:
            return None
        is_open = post.visibility in ("public", "unlisted")
        return post if is_open or post.author is user or f"@{user.username}" in post.text else None

    def forget_keys(self):
        self.keys.clear()
