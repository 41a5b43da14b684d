"""Opening the database, and bringing its tables up to this release."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from social.contract.errors import Code, PostdeskError

_ADVISORY_LOCK = int.from_bytes(b"postdesk")


def is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def sqlite_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def unusable(error: Exception) -> PostdeskError:
    detail = str(error).strip().partition("\n")[0]
    if is_sqlite():
        place, fix = sqlite_file(), "Check its folder's permissions and free space, or restore a backup."
    else:
        place, fix = connection.settings_dict["NAME"], "Start PostgreSQL, or correct DATABASE_URL."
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
    if _shipped_migrations() - _applied_migrations():
        call_command("migrate", interactive=False, verbosity=0)


def _shipped_migrations() -> set[tuple[str, str]]:
    """From the file names, since importing every migration would slow each start."""
    return {
        (app.label, path.stem)
        for app in apps.get_app_configs()
        for path in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def _applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())
