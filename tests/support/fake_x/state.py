"""The simulated world: users, posts, media, tokens and the switches that tests set."""

import secrets
import threading
import time
from collections import defaultdict
from datetime import timedelta

from .records import DEFAULT_SCOPES, Grant, Keys, Post, Space, User, UserList, now

SNOWFLAKE_EPOCH_MS = 1288834974657
DEFAULT_USER_ID = "1500000000000000001"


class State:
    app_token = "AAAAAAAAAAAAAAAAAAAAAFakeAppOnlyBearerToken0123456789"
    client_id = "ZmFrZS1jb25maWRlbnRpYWw6MTpjaQ"
    client_secret = "fakeClientSecret_0123456789-abcdefghijklmnopqrstuv"
    public_client_id = "ZmFrZS1wdWJsaWM6MTpjaQ"

    def __init__(self):
        self.lock = threading.RLock()
        self._last_id = 0
        self._default_keys = Keys.generate(DEFAULT_USER_ID)

    def reset(self):
        self.self_serve = False
        self.vocabulary = "tweet"
        self.refused_vocabulary = None
        self.clock_offset = 0
        self.left_out = set()
        self.reports_left_out = True
        self.processing = ["succeeded"]
        self.check_after_secs = 1
        self.media_lifetime = 86400
        self.token_lifetime = 7200
        self.code_lifetime = 30
        self.redirect_uris = None
        self.credits = None
        self.oauth1_retired = False
        self.users = {}
        self.posts = []
        self.posts_by_id = {}
        self.posts_by_author = defaultdict(list)
        self.media = {}
        self.grants = []
        self.codes = {}
        self.lists = {}
        self.spaces = {}
        self.relations = defaultdict(list)
        self.user = self.add_user("example", name="Example", id=DEFAULT_USER_ID, keys=self._default_keys)
        self.signed_in = self.user

    def next_id(self):
        with self.lock:
            self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - SNOWFLAKE_EPOCH_MS) << 22)
            return str(self._last_id)

    def add_user(self, username, **fields):
        with self.lock:
            user_id = fields.setdefault("id", self.next_id())
            user = User(username=username, **{"name": username, "keys": Keys.generate(user_id), **fields})
            self.users[user_id] = user
            return user

    def user_named(self, username):
        return next((user for user in self.users.values() if user.username.lower() == username.lower()), None)

    def new_keys(self, user=None):
        """Regenerate a user's OAuth 1.0a tokens; the old ones stop working."""
        user = user or self.user
        user.keys = Keys.generate(user.id)
        return user.keys

    def add_post(self, user, text, **fields):
        with self.lock:
            fields.setdefault("created_at", now() + timedelta(seconds=self.clock_offset))
            post = Post(author_id=user.id, text=text, **{"id": self.next_id(), **fields})
            self.posts.append(post)
            self.posts_by_id[post.id] = post
            self.posts_by_author[user.id].append(post)
            return post

    def edit_post(self, post, text, **fields):
        versions = post.edit_ids or [post.id]
        edited = self.add_post(self.users[post.author_id], text, **fields)
        for version in (history := [*versions, edited.id]):
            self.posts_by_id[version].edit_ids = history
        return edited

    def live_post(self, post_id):
        post = self.posts_by_id.get(post_id)
        return None if post is None or post.deleted else post

    def add_list(self, user, name, **fields):
        with self.lock:
            created = UserList(self.next_id(), user.id, name, **fields)
            self.lists[created.id] = created
            return created

    def add_space(self, user, title, **fields):
        with self.lock:
            space = Space("1" + secrets.token_hex(6), user.id, title, **fields)
            self.spaces[space.id] = space
            return space

    def relate(self, kind, source_id, target_id, *, present=True):
        with self.lock:
            pairs = self.relations[kind]
            if (source_id, target_id) in pairs:
                pairs.remove((source_id, target_id))
            if present:
                pairs.append((source_id, target_id))

    def targets(self, kind, source_id):
        return [target for source, target in reversed(self.relations[kind]) if source == source_id]

    def sources(self, kind, target_id):
        return [source for source, target in reversed(self.relations[kind]) if target == target_id]

    def grant(self, user=None, scopes=DEFAULT_SCOPES, expires_in=7200, client_id=None):
        """Issue OAuth 2.0 tokens. A user has one live grant for each client, so any earlier one ends."""
        user, client_id = user or self.user, client_id or self.client_id
        scopes = tuple(scopes.split() if isinstance(scopes, str) else scopes)
        refresh_token = secrets.token_urlsafe(48) if "offline.access" in scopes else None
        issued = Grant(
            user, client_id, scopes, time.time() + expires_in, secrets.token_urlsafe(48), refresh_token
        )
        with self.lock:
            others = [old for old in self.grants if (old.user, old.client_id) != (user, client_id)]
            self.grants = [*others, issued]
        return issued

    def expire_tokens(self):
        """End every OAuth 2.0 access token. Refresh tokens still work."""
        with self.lock:
            for grant in self.grants:
                grant.expires_at = 0

    def expire_media(self):
        with self.lock:
            for media in self.media.values():
                media.expires_at = 0
