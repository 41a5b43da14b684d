"""The sandbox's users."""

import hashlib
import sqlite3

from social.contract.records import User


def id_of(username: str) -> str:
    digest = hashlib.sha256(username.lower().encode(errors="replace")).digest()
    return str(10**17 + int.from_bytes(digest[:7]))


def register(db: sqlite3.Connection, username: str) -> bool:
    """Whether the user is new."""
    return db.execute("INSERT OR IGNORE INTO users VALUES (?, ?)", (id_of(username), username)).rowcount == 1


def find(db: sqlite3.Connection, user_id: str) -> User | None:
    row = db.execute(
        "SELECT username, (SELECT count(*) FROM posts WHERE author_id = users.id) FROM users WHERE id = ?",
        (user_id,),
    ).fetchone()
    if row is None:
        return None
    username, post_count = row
    return User(
        id=user_id,
        username=username,
        name="Sandbox",
        description="A sandbox user. Nothing here reaches a network.",
        metrics={"followers_count": 0, "following_count": 0, "tweet_count": post_count, "listed_count": 0},
    )
