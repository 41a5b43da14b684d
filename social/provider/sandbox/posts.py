"""Storing and reading the sandbox's posts."""

import sqlite3
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import islice

from social.contract.faults import Fault, ProviderError
from social.contract.records import NewPost, Page, Paging, Post
from social.provider.checks import checked_id, is_id
from social.provider.sandbox import media
from social.provider.sandbox.store import next_id

Filter = Callable[[sqlite3.Row], bool]

_MAX_MEDIA = 4
_SELECT = """SELECT *,
    (SELECT count(*) FROM posts AS other WHERE other.reply_to = CAST(posts.id AS TEXT)) AS replies,
    (SELECT count(*) FROM posts AS other WHERE other.quote_of = CAST(posts.id AS TEXT)) AS quotes,
    (SELECT count(*) FROM reposted WHERE reposted.post_id = posts.id) AS reposters
    FROM posts LEFT JOIN figures ON figures.post_id = posts.id
    LEFT JOIN options ON options.post_id = posts.id"""


def create(db: sqlite3.Connection, author_id: str, post: NewPost) -> str:
    if not post.text.strip() and not post.media_ids:
        raise ProviderError(Fault.INVALID, "The post is empty. Give it text or media.")
    if len(post.media_ids) > _MAX_MEDIA or (post.poll and (post.media_ids or post.quote_of)):
        raise ProviderError(
            Fault.INVALID, f"Attach at most {_MAX_MEDIA} files, and give a poll neither media nor a quote."
        )
    parent = _target(db, post.reply_to)
    _target(db, post.quote_of)
    media_keys = [media.key_to_attach(db, author_id, media_id) for media_id in post.media_ids]
    post_id = next_id(db)
    db.execute(
        "INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            post_id,
            author_id,
            post.text,
            time.time(),
            parent.conversation_id if parent else str(post_id),
            post.reply_to,
            parent.author_id if parent else "",
            post.quote_of,
            " ".join(media_keys),
            post.poll is not None,
        ),
    )
    db.execute("INSERT INTO options VALUES (?, ?, ?)", (post_id, post.content_warning, post.visibility))
    return str(post_id)


def set_reposted(db: sqlite3.Connection, user_id: str, post_id: str, *, reposted: bool) -> None:
    _target(db, post_id)
    if reposted:
        db.execute("REPLACE INTO reposted VALUES (?, ?)", (post_id, user_id))
    else:
        db.execute("DELETE FROM reposted WHERE post_id = ? AND user_id = ?", (post_id, user_id))


def backdate(
    db: sqlite3.Connection, post_id: str, at: datetime, views: int, likes: int, reposts: int
) -> None:
    db.execute("UPDATE posts SET created_at = ? WHERE id = ?", (at.timestamp(), post_id))
    db.execute("INSERT INTO figures VALUES (?, ?, ?, ?)", (post_id, views, likes, reposts))


def delete(db: sqlite3.Connection, author_id: str, post_id: str) -> None:
    found = db.execute("DELETE FROM posts WHERE id = ? AND author_id = ?", (checked_id(post_id), author_id))
    if not found.rowcount:
        raise ProviderError(Fault.NOT_FOUND, f"This sandbox account has no post {post_id}. Check the id.")


def find(db: sqlite3.Connection, post_id: str) -> Post | None:
    row = db.execute(f"{_SELECT} WHERE id = ?", (checked_id(post_id),)).fetchone()
    return None if row is None else _record(row)


def page(db: sqlite3.Connection, paging: Paging, wanted: Filter) -> Page[Post]:
    """Newest first. A page's token is the id of its first post, so new posts do not shift it."""
    if paging.token and not is_id(paging.token):
        raise ProviderError(Fault.INVALID, "The page token is not valid. Pass next_token as it was given.")
    rows: Iterable[sqlite3.Row] = db.execute(
        f"{_SELECT} WHERE id <= ? AND id > ? AND created_at >= ? AND created_at < ? ORDER BY id DESC",
        (
            paging.token or 2**63 - 1,
            paging.since_id or 0,
            paging.start_time.timestamp() if paging.start_time else 0,
            paging.end_time.timestamp() if paging.end_time else 2**63 - 1,
        ),
    )
    found = [_record(row) for row in islice(filter(wanted, rows), paging.max_results + 1)]
    next_token = found.pop().id if len(found) > paging.max_results else ""
    return Page(tuple(found), next_token)


def _target(db: sqlite3.Connection, post_id: str) -> Post | None:
    if not post_id:
        return None
    target = find(db, post_id) if is_id(post_id) else None
    if target is None:
        raise ProviderError(
            Fault.TARGET_NOT_VISIBLE,
            f"The sandbox has no post {post_id}, and cannot see real ones. Use a sandbox post.",
        )
    return target


def _record(row: sqlite3.Row) -> Post:
    return Post(
        id=str(row["id"]),
        text=row["text"],
        created_at=datetime.fromtimestamp(row["created_at"], UTC),
        author_id=row["author_id"],
        conversation_id=row["conversation_id"],
        reply_to=row["reply_to"],
        quote_of=row["quote_of"],
        media_keys=tuple(row["media_keys"].split()),
        has_poll=bool(row["has_poll"]),
        content_warning=row["content_warning"] or "",
        visibility=row["visibility"] or "",
        metrics={
            "retweet_count": (row["reposts"] or 0) + row["reposters"],
            "reply_count": row["replies"],
            "like_count": row["likes"] or 0,
            "quote_count": row["quotes"],
            "bookmark_count": 0,
            "impression_count": row["views"] or 0,
        },
    )
