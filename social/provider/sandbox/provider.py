"""Each method of `Provider` as one transaction on the sandbox's file."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from social.contract.content import MediaKind
from social.contract.faults import Fault, ProviderError
from social.contract.records import Call, Miss, NewPost, Page, Paging, Post, Uploaded, User
from social.provider import checks
from social.provider.sandbox import media, posts, search, store, users

EXAMPLE_USERNAME = "sandbox_example"
_EXAMPLE_TEXT = "@{handle} This is an example post in the sandbox, and nowhere else. Try replying to it."


class SandboxProvider:
    def __init__(self, folder: Path, handle: str) -> None:
        self._folder = folder
        self._handle = handle.removeprefix("@")
        self._user_id = users.id_of(self._handle)

    def me(self) -> User:
        with self._open() as db:
            return _user(db, self._user_id)

    def user_by_username(self, username: str) -> User:
        with self._open() as db:
            return _user(db, users.id_of(checks.checked_username(username)))

    def post(self, post_id: str) -> Page[Post]:
        with self._open() as db:
            post = posts.find(db, post_id)
            if post is None:
                raise ProviderError(Fault.NOT_FOUND, f"The sandbox has no post {post_id}. Check the id.")
            return _with_authors(db, Page((post,)))

    def posts(self, post_ids: Sequence[str]) -> Page[Post]:
        with self._open() as db:
            found = {post_id: posts.find(db, post_id) for post_id in checks.checked_ids(post_ids)}
        missing = (post_id for post_id, post in found.items() if post is None)
        return Page(
            items=tuple(filter(None, found.values())),
            misses=tuple(Miss(post_id, f"The sandbox has no post {post_id}.", True) for post_id in missing),
        )

    def timeline(self, user_id: str, paging: Paging, exclude: Sequence[str] = ()) -> Page[Post]:
        checks.check_paging(paging)

        def wanted(row: sqlite3.Row) -> bool:
            return row["author_id"] == user_id and not ("replies" in exclude and row["reply_to"])

        with self._open() as db:
            _user(db, user_id)
            return posts.page(db, paging, wanted)

    def mentions(self, user_id: str, paging: Paging) -> Page[Post]:
        checks.check_paging(paging)
        with self._open() as db:
            names_user = search.naming(_user(db, user_id).username)

            def wanted(row: sqlite3.Row) -> bool:
                return names_user(row) or row["reply_to_user"] == user_id != row["author_id"]

            return _with_authors(db, posts.page(db, paging, wanted))

    def search(self, query: str, paging: Paging) -> Page[Post]:
        checks.check_paging(paging, checks.MIN_SEARCH_PAGE)
        with self._open() as db:
            return _with_authors(db, posts.page(db, paging, search.parse(query)))

    def create_post(self, post: NewPost) -> str:
        with self._open() as db:
            return posts.create(db, self._user_id, post)

    def add_past_post(self, text: str, at: datetime, views: int, likes: int, reposts: int) -> str:
        """An example, with made-up figures."""
        with self._open() as db:
            post_id = posts.create(db, self._user_id, NewPost(text))
            posts.backdate(db, post_id, at, views, likes, reposts)
            return post_id

    def delete_post(self, post_id: str) -> None:
        with self._open() as db:
            posts.delete(db, self._user_id, post_id)

    def repost(self, post_id: str) -> None:
        with self._open() as db:
            posts.set_reposted(db, self._user_id, post_id, reposted=True)

    def undo_repost(self, post_id: str) -> None:
        with self._open() as db:
            posts.set_reposted(db, self._user_id, post_id, reposted=False)

    def upload_file(
        self,
        chunks: Iterable[bytes],
        mime: str,
        kind: MediaKind,
        size: int,
        alt_text: str,
        tick: Callable[[], None] = lambda: None,
    ) -> Uploaded:
        received = sum(map(len, chunks))
        with self._open() as db:
            media_id = media.begin(db, self._user_id, kind, size).media_id
            media.append(db, self._user_id, media_id, 0, received)
            return media.finish(db, self._user_id, media_id)

    def upload_image(self, data: bytes, mime: str) -> Uploaded:
        with self._open() as db:
            media_id = media.begin(db, self._user_id, MediaKind.IMAGE, len(data)).media_id
            media.append(db, self._user_id, media_id, 0, len(data))
            return media.finish(db, self._user_id, media_id)

    def begin_upload(self, mime: str, kind: MediaKind, total_bytes: int) -> Uploaded:
        with self._open() as db:
            return media.begin(db, self._user_id, kind, total_bytes)

    def append_segment(self, media_id: str, index: int, data: bytes) -> None:
        with self._open() as db:
            media.append(db, self._user_id, media_id, index, len(data))

    def finish_upload(self, media_id: str) -> Uploaded:
        with self._open() as db:
            return media.finish(db, self._user_id, media_id)

    def upload_status(self, media_id: str) -> Uploaded:
        with self._open() as db:
            return media.status(db, self._user_id, media_id)

    def set_alt_text(self, media_id: str, alt_text: str) -> None:
        with self._open() as db:
            media.describe(db, self._user_id, media_id, alt_text)

    def call(self, call: Call) -> NoReturn:
        raise ProviderError(
            Fault.FORBIDDEN, "The sandbox has no such call. Use an account that is connected to X."
        )

    call_for_posts = call
    call_for_users = call

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with store.transaction(self._folder) as db:
            if users.register(db, self._handle):
                users.register(db, EXAMPLE_USERNAME)
                example = NewPost(_EXAMPLE_TEXT.format(handle=self._handle))
                posts.create(db, users.id_of(EXAMPLE_USERNAME), example)
            yield db


def _user(db: sqlite3.Connection, user_id: str) -> User:
    user = users.find(db, checks.checked_id(user_id))
    if user is None:
        raise ProviderError(
            Fault.NOT_FOUND,
            f"The sandbox has no such user, and cannot see real ones. Try @{EXAMPLE_USERNAME}.",
        )
    return user


def _with_authors(db: sqlite3.Connection, page: Page[Post]) -> Page[Post]:
    author_ids = dict.fromkeys(post.author_id for post in page.items)
    return replace(page, users=tuple(_user(db, author_id) for author_id in author_ids))
