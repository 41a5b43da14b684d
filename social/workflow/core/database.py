"""Opening the database, and bringing its tables up to this release."""

import logging
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from social.contract.errors import Code, PostdeskError
from social.models import Price

log = logging.getLogger(__name__)

HOW_TO_MIGRATE = "Run `serve` once, or `migrate`."
WRITE_LOCKED = (
    "Another process is holding the database's write lock, so nothing can be saved or posted. "
    "Unless a large import is running, find the suspended process (`ps` shows its state as T) "
    "or the program that has the SQLite file open, and continue or end it."
)
_WRITE_LOCK_PATIENCE_SECONDS = 2
_STALL_SECONDS = 10
_MISSING_TABLE = re.compile(r"no such (table|column)|(relation|column) \S+ does not exist")
# Their migrations are many, and put no rows in an empty database.
_MADE_FROM_MODELS = ("oauth2_provider", "social")
_ADVISORY_LOCK = int.from_bytes(b"postdesk")


def is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def sqlite_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def limit_stalls(connection: BaseDatabaseWrapper) -> None:
    """Has PostgreSQL take back the locks of a process that freezes in a transaction.

    It is set on each new connection, because a pooler such as PgBouncer refuses it as a start-up option.
    """
    if connection.vendor == "postgresql":
        connection.connection.execute(f"SET idle_in_transaction_session_timeout = '{_STALL_SECONDS}s'")


def is_write_locked() -> bool:
    """SQLite has one write lock, and nothing takes it back from a frozen process. This writes nothing."""
    if not is_sqlite() or connection.in_atomic_block:
        return False
    try:
        with closing(sqlite3.connect(sqlite_file(), timeout=_WRITE_LOCK_PATIENCE_SECONDS)) as other:
            other.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        return is_lock_error(error)
    return False


def is_lock_error(error: Exception) -> bool:
    return str(error) in ("database is locked", "locking protocol")


def nothing_sent() -> PostdeskError:
    message = "Postdesk's database was locked or out of reach. Nothing was sent, so it is safe to try again."
    return PostdeskError(Code.X_UNAVAILABLE, message, retryable=True)


def unusable(error: Exception) -> PostdeskError:
    detail = str(error).strip().partition("\n")[0]
    if _MISSING_TABLE.match(detail):
        fix = HOW_TO_MIGRATE
    elif is_lock_error(error):
        fix = WRITE_LOCKED
    elif is_sqlite():
        fix = "Check its folder's permissions and free space, or restore a backup."
    else:
        fix = "Start PostgreSQL, or correct DATABASE_URL."
    place = connection.settings_dict["NAME"]
    return PostdeskError(Code.NOT_CONFIGURED, f"The database {place} cannot be used ({detail}). {fix}")


@contextmanager
def set_up_lock() -> Iterator[None]:
    """One process at a time, on any machine. It also covers SQLite's switch to WAL, which does not wait."""
    try:
        if is_sqlite():
            with FileLock(settings.POSTDESK_DATA_DIR / "set-up.lock"):
                yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
    except (DatabaseError, PermissionError) as error:
        raise unusable(error) from None


def migrate() -> None:
    applied = applied_migrations()
    refuse_if_newer(applied)
    pending = _shipped_migrations() - applied
    if pending and applied and is_sqlite():
        _copy_before_upgrade()
    if not any(app in _MADE_FROM_MODELS for app, _ in applied):
        _create_tables()
    # With no prices, a first start was cut short between its last migration and the seeding.
    if pending or not Price.objects.exists():
        call_command("migrate", interactive=False, verbosity=0)


def _create_tables() -> None:
    """Straight from the models. Replaying the migrations gives the same tables, but takes seconds.

    An MCP client waits only so long for the first `run_mcp`.
    """
    from django.db.migrations.executor import MigrationExecutor  # no later start needs it

    executor = MigrationExecutor(connection)
    leaves = executor.loader.graph.leaf_nodes()
    executor.migrate([(app, name) for app, name in leaves if app not in _MADE_FROM_MODELS])
    with connection.schema_editor() as editor:
        for app in _MADE_FROM_MODELS:
            import_module(f"{app}.models")  # the toolkit's are loaded only on demand
            for model in apps.get_app_config(app).get_models():
                editor.create_model(model)
        for app, name in sorted(_shipped_migrations()):
            if app in _MADE_FROM_MODELS:
                executor.recorder.record_applied(app, name)


def pending_migrations() -> set[tuple[str, str]]:
    return _shipped_migrations() - applied_migrations()


def refuse_if_newer(applied: set[tuple[str, str]]) -> None:
    if unknown := sorted(name for app, name in applied - _shipped_migrations() if app == "social"):
        raise PostdeskError(
            Code.NOT_CONFIGURED,
            f"The database is from a newer Postdesk (it has the migration {unknown[-1]}). "
            "Upgrade Postdesk, or restore a backup from before that upgrade.",
        )


def copy_sqlite(source: Path, target: Path) -> None:
    """One consistent moment of a file that others may be writing."""
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source, timeout=20)) as live, closing(sqlite3.connect(target)) as copy:
        live.backup(copy)


def time_for_name() -> str:
    return f"{timezone.now():%Y%m%d-%H%M%S-%f}"[:-3]


def _copy_before_upgrade() -> None:
    copy = settings.POSTDESK_DATA_DIR / "backups" / f"before-upgrade-{time_for_name()}.sqlite3"
    try:
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        copy_sqlite(sqlite_file(), copy)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            copy.unlink()
        raise PostdeskError(
            Code.NOT_CONFIGURED,
            f"The database was not upgraded, as it could not be copied to {copy.parent} first ({error}). "
            "Check that folder and the free space.",
        ) from None
    log.warning("Upgrading the database. A copy of it as it was is %s", copy)


def _shipped_migrations() -> set[tuple[str, str]]:
    """From the file names, since importing every migration would slow each start."""
    return {
        (app.label, path.stem)
        for app in apps.get_app_configs()
        for path in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())
