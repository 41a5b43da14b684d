"""Records of uploads. The bytes themselves are only counted."""

import sqlite3
import time

from social.contract.content import MAX_ALT_TEXT, MediaKind
from social.contract.faults import Fault, ProviderError
from social.contract.records import Processing, Uploaded
from social.provider.checks import checked_id
from social.provider.sandbox.store import next_id

LIFETIME_SECS = 86_400
_KEY_PREFIXES = {MediaKind.IMAGE: 3, MediaKind.GIF: 16, MediaKind.VIDEO: 7}


def begin(db: sqlite3.Connection, owner_id: str, kind: MediaKind, total_bytes: int) -> Uploaded:
    if total_bytes < 1:
        raise ProviderError(Fault.INVALID, "The file is empty. Upload one with content.")
    media_id = next_id(db)
    db.execute(
        "INSERT INTO media (id, owner_id, kind, total_bytes, expires_at) VALUES (?, ?, ?, ?, ?)",
        (media_id, owner_id, kind.value, total_bytes, time.time() + LIFETIME_SECS),
    )
    return status(db, owner_id, str(media_id))


def append(db: sqlite3.Connection, owner_id: str, media_id: str, index: int, size: int) -> None:
    row = _live_row(db, owner_id, media_id)
    if row["finished"]:
        raise ProviderError(Fault.INVALID, f"Upload {media_id} is finished. Begin a new one.")
    db.execute("REPLACE INTO segments VALUES (?, ?, ?)", (row["id"], index, size))


def finish(db: sqlite3.Connection, owner_id: str, media_id: str) -> Uploaded:
    row = _live_row(db, owner_id, media_id)
    received = db.execute("SELECT total(size) FROM segments WHERE media_id = ?", (row["id"],)).fetchone()[0]
    if received != row["total_bytes"]:
        raise ProviderError(
            Fault.INVALID,
            f"The sandbox received {received:.0f} of {row['total_bytes']} bytes. Send every segment first.",
        )
    db.execute("UPDATE media SET finished = 1 WHERE id = ?", (row["id"],))
    return status(db, owner_id, media_id)


def status(db: sqlite3.Connection, owner_id: str, media_id: str) -> Uploaded:
    row = _live_row(db, owner_id, media_id)
    return Uploaded(
        media_id=media_id,
        media_key=f"{_KEY_PREFIXES[MediaKind(row['kind'])]}_{media_id}",
        expires_after_secs=round(row["expires_at"] - time.time()),
        processing=Processing.SUCCEEDED if row["finished"] else Processing.PENDING,
    )


def describe(db: sqlite3.Connection, owner_id: str, media_id: str, alt_text: str) -> None:
    if len(alt_text) > MAX_ALT_TEXT:
        raise ProviderError(Fault.INVALID, f"Shorten the alt text to {MAX_ALT_TEXT} characters.")
    row = _live_row(db, owner_id, media_id)
    db.execute("UPDATE media SET alt_text = ? WHERE id = ?", (alt_text, row["id"]))


def key_to_attach(db: sqlite3.Connection, owner_id: str, media_id: str) -> str:
    upload = status(db, owner_id, media_id)
    if upload.processing is not Processing.SUCCEEDED:
        raise ProviderError(
            Fault.MEDIA_REFUSED, f"Upload {media_id} is not finished. Upload the media again."
        )
    return upload.media_key


def _live_row(db: sqlite3.Connection, owner_id: str, media_id: str) -> sqlite3.Row:
    row: sqlite3.Row | None = db.execute(
        "SELECT * FROM media WHERE id = ? AND owner_id = ? AND expires_at > ?",
        (checked_id(media_id), owner_id, time.time()),
    ).fetchone()
    if row is None:
        raise ProviderError(
            Fault.MEDIA_REFUSED,
            f"This sandbox account has no media {media_id}, or it has expired. Upload the media again.",
        )
    return row
