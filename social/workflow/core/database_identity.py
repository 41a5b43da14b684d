"""Evidence, kept outside the database's rows, that tells it from a copy or an older self."""

import hashlib
import logging
import os
from pathlib import Path

from django.conf import settings
from django.db import connection

from social.models import Attempt, Stamp
from social.workflow.core import database

log = logging.getLogger(__name__)


def identity() -> str:
    """The same for every process and machine that shares this database, and different for any copy."""
    return _file_identity() if database.is_sqlite() else _server_identity()


def note_attempt(attempt_id: int) -> None:
    """Call it once the attempt is committed. A database that later lacks it has been set back."""
    try:
        file = os.open(_last_attempt_file(), os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            os.write(file, b"%020d" % attempt_id)  # of one width, so that the file is never half written
        finally:
            os.close(file)
    except OSError as error:
        log.warning("The data folder cannot be written (%s). Check POSTDESK_DATA_DIR.", error)


def was_set_back() -> bool:
    try:
        noted = int(_last_attempt_file().read_bytes())
    except (OSError, ValueError):
        return False
    return not Attempt.objects.filter(pk__gte=noted).exists()


def forget_attempts() -> None:
    _last_attempt_file().unlink(missing_ok=True)


def anchor_file() -> Path:
    file = database.sqlite_file().resolve()
    return file.with_name(f"{file.name}.anchor")


def _file_identity() -> str:
    """A copy can get the same inode, but no tool can give the anchor its old time of change."""
    anchor = anchor_file()
    if not anchor.exists():
        anchor.touch()
    return f"{database.sqlite_file().stat().st_ino}:{anchor.stat().st_ctime_ns}"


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


def _last_attempt_file() -> Path:
    address = [str(connection.settings_dict[key]) for key in ("HOST", "PORT", "NAME")]
    digest = hashlib.sha256(repr(address).encode()).hexdigest()[:12]
    return settings.POSTDESK_DATA_DIR / f"last-attempt-{digest}"
