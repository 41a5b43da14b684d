"""Evidence, kept outside the database's rows, that tells it from a copy or an older self."""

import ctypes
import hashlib
import logging
import os
import struct
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from django.conf import settings
from django.db import connection

from social.models import Attempt, Stamp
from social.workflow.core import database

log = logging.getLogger(__name__)

# From Linux's statx(2).
_AT_FDCWD, _STATX_BTIME = -100, 0x800
_STATX = struct.Struct("=I76xqI164x")  # the mask of what it filled in, and the birth time


class Change(Enum):
    NONE = auto()
    # The very same files, but touched: by a chmod that changed nothing, or by an old copy written over them.
    UNCLEAR = auto()
    RESTORED = auto()


def change_since(stamped: str) -> Change:
    """What has happened to the database since `identity` gave that."""
    if was_set_back():
        return Change.RESTORED
    if not database.is_sqlite():
        return Change.NONE if stamped == identity() else Change.RESTORED
    then, now = stamped.split(":"), identity().split(":")
    if then[:2] == now[:2]:  # a stamp of 0.1.0 has only these two
        return Change.NONE
    born = _birth_time(anchor_file())
    if then[0] != now[0] or (born and born > int(then[1])):
        return Change.RESTORED
    new_mode_or_owner = then[2:] not in ([], now[2:])
    return Change.NONE if born and new_mode_or_owner else Change.UNCLEAR


def identity() -> str:
    """The same for every process and machine that shares this database, and different for any copy."""
    return _file_identity() if database.is_sqlite() else _server_identity()


def note_attempt(attempt_id: int) -> None:
    """Call it once the attempt is committed. A database that later lacks it has been set back."""
    try:
        # In the file's name, so that an old folder that is written over this one leaves it standing.
        Path(f"{_last_attempt_file()}.{attempt_id}").touch(0o600)
        for noted, file in _noted_attempts().items():
            if noted < attempt_id:
                file.unlink(missing_ok=True)
    except OSError as error:
        log.warning("The data folder cannot be written (%s). Check POSTDESK_DATA_DIR.", error)


def was_set_back() -> bool:
    noted = _noted_attempts()
    return bool(noted) and not Attempt.objects.filter(pk__gte=max(noted)).exists()


def forget_attempts() -> None:
    for file in (*_noted_attempts().values(), _last_attempt_file()):
        file.unlink(missing_ok=True)


def anchor_file() -> Path:
    file = database.sqlite_file().resolve()
    return file.with_name(f"{file.name}.anchor")


def _file_identity() -> str:
    """A copy can get the same inode, but no tool can give the anchor its old time of change."""
    anchor = anchor_file()
    if not anchor.exists():
        anchor.touch()
    inode, status = database.sqlite_file().stat().st_ino, anchor.stat()
    return f"{inode}:{status.st_ctime_ns}:{status.st_mode}:{status.st_uid}:{status.st_gid}"


def _birth_time(file: Path) -> int | None:
    """In nanoseconds, on Linux, where neither chmod nor a copying tool can set it. `os.stat` lacks it."""
    statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX.size)
    if statx is None or statx(_AT_FDCWD, os.fsencode(file), 0, _STATX_BTIME, answer):
        return None
    mask, seconds, nanoseconds = _STATX.unpack(answer.raw)
    return seconds * 10**9 + nanoseconds if mask & _STATX_BTIME and seconds else None


def _server_identity() -> str:
    """The table's oid changes when a dump is restored into the same database."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT oid, %s::regclass::oid, has_function_privilege('pg_control_system()', 'execute') "
            "FROM pg_database WHERE datname = current_database()",
            [Stamp._meta.db_table],
        )
        database_oid, table_oid, may_ask = cursor.fetchone()
        server = ""
        if may_ask:
            cursor.execute("SELECT system_identifier FROM pg_control_system()")
            (server,) = cursor.fetchone()
    return f"{server}:{database_oid}:{table_oid}"


def _noted_attempts() -> dict[int, Path]:
    base = _last_attempt_file()
    files = base.parent.glob(f"{base.name}.*")
    noted = {int(file.suffix[1:]): file for file in files if file.suffix[1:].isdecimal()}
    with suppress(OSError, ValueError):
        noted[int(base.read_bytes())] = base  # where 0.1.0 kept it
    return noted


def _last_attempt_file() -> Path:
    address = [str(connection.settings_dict[key]) for key in ("HOST", "PORT", "NAME")]
    digest = hashlib.sha256(repr(address).encode()).hexdigest()[:12]
    return settings.POSTDESK_DATA_DIR / f"last-attempt-{digest}"
