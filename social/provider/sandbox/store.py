"""The SQLite file that all sandbox accounts in a folder share."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from social.contract.faults import Fault, ProviderError

FILE_NAME = "sandbox.sqlite3"
_LOCK_WAIT_SECS = 20
_ID_EPOCH_MS = 1_288_834_974_657
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS users (id TEXT PRIMARY KEY, username TEXT NOT NULL)",
    """CREATE TABLE IF NOT EXISTS posts (
        id INTEGER PRIMARY KEY, author_id TEXT NOT NULL, text TEXT NOT NULL, created_at REAL NOT NULL,
        conversation_id TEXT NOT NULL, reply_to TEXT NOT NULL, reply_to_user TEXT NOT NULL,
        quote_of TEXT NOT NULL, media_keys TEXT NOT NULL, has_poll INTEGER NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS posts_by_author ON posts (author_id)",
    "CREATE INDEX IF NOT EXISTS posts_by_parent ON posts (reply_to)",
    "CREATE INDEX IF NOT EXISTS posts_by_quoted ON posts (quote_of)",
    """CREATE TABLE IF NOT EXISTS media (
        id INTEGER PRIMARY KEY, owner_id TEXT NOT NULL, kind TEXT NOT NULL, total_bytes INTEGER NOT NULL,
        expires_at REAL NOT NULL, finished INTEGER NOT NULL DEFAULT 0, alt_text TEXT NOT NULL DEFAULT '')""",
    """CREATE TABLE IF NOT EXISTS segments (
        media_id INTEGER, position INTEGER, size INTEGER NOT NULL, PRIMARY KEY (media_id, position))""",
    """CREATE TABLE IF NOT EXISTS figures (
        post_id INTEGER PRIMARY KEY, views INTEGER, likes INTEGER, reposts INTEGER)""",
    """CREATE TABLE IF NOT EXISTS options (
        post_id INTEGER PRIMARY KEY, content_warning TEXT NOT NULL, visibility TEXT NOT NULL)""",
    "CREATE TABLE IF NOT EXISTS reposted (post_id INTEGER, user_id TEXT, PRIMARY KEY (post_id, user_id))",
    "CREATE TABLE IF NOT EXISTS last_id (only_row INTEGER PRIMARY KEY, id INTEGER NOT NULL)",
)


@contextmanager
def transaction(folder: Path) -> Iterator[sqlite3.Connection]:
    """All or nothing, and one process at a time."""
    path = folder / FILE_NAME
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_LOCK_WAIT_SECS, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA:
                db.execute(statement)
            yield db
            db.execute("COMMIT")
    except (UnicodeEncodeError, OverflowError) as error:
        raise ProviderError(
            Fault.INVALID,
            "The sandbox cannot store broken Unicode or a number this large. Correct the input.",
        ) from error
    except (sqlite3.Error, OSError) as error:
        raise ProviderError(
            Fault.NOT_CONNECTED,
            f"The sandbox could not use {path}: {error}. Nothing was changed. "
            "Check the folder's permissions and free space, or delete the file to empty the sandbox.",
        ) from error


def next_id(db: sqlite3.Connection) -> int:
    """Ids grow with the clock, as X's do, so none comes back after a delete or an emptied sandbox."""
    last = db.execute("SELECT coalesce(max(id), 0) FROM last_id").fetchone()[0]
    new_id = max(int(last) + 1, (time.time_ns() // 1_000_000 - _ID_EPOCH_MS) << 22)
    db.execute("REPLACE INTO last_id VALUES (1, ?)", (new_id,))
    return new_id
