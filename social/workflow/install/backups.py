"""A backup is one ZIP file that mirrors the data folder. It holds either database as a SQLite file."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import connection

from social.contract.actors import Actor, Right
from social.contract.errors import PostdeskError, invalid
from social.workflow.core import audit, database, database_identity
from social.workflow.install import folder_lock, installation, table_copy

_MARK = b"Postdesk backup 1"
_DATABASE = "postdesk.sqlite3"
_SANDBOX = "sandbox/sandbox.sqlite3"
_KEYS = ("secret_key", "encryption_keys")
_ENV = ".env"


def back_up(actor: Actor, target: Path) -> None:
    """Safe while Postdesk runs. Media is copied after the database, so it holds all that the rows name."""
    actor.require(Right.MANAGE)
    if not _has_database():
        place = connection.settings_dict["NAME"]
        raise invalid(f"There is no installation at {place}. Check POSTDESK_DATA_DIR and DATABASE_URL.")
    if os.path.lexists(target):
        raise invalid(f"{target} already exists. Name a new file.")
    # One that an earlier release made is saved as it is, so that this backup can undo the upgrade.
    with database.set_up_lock():
        is_current = not database.pending_migrations()
    if is_current:
        installation.prepare()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
            unfinished = Path(folder, "backup.zip")
            unfinished.touch(mode=0o600)
            with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.comment = _MARK
                _fill(archive, Path(folder))
            with unfinished.open("r+b") as file:
                os.fsync(file.fileno())
            unfinished.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise invalid(f"{target} could not be written ({error}). Check its folder and free space.") from None
    if is_current:
        audit.record(actor, "backup", note=target.name)


def restore(actor: Actor, source: Path, *, replace: bool) -> Path | None:
    """Nothing changes until the whole archive has been read. Returns where the replaced files went."""
    actor.require(Right.MANAGE)
    data_dir = settings.POSTDESK_DATA_DIR
    with folder_lock.alone():
        _refuse_if_connected()
        occupied = _has_database() or _sqlite_file().exists() or any(_files(Path(settings.MEDIA_ROOT)))
        if occupied and not replace:
            raise invalid(
                f"{data_dir} or its database already holds an installation. Pass --replace to set it aside."
            )
        try:
            with tempfile.TemporaryDirectory(dir=data_dir, prefix=".restore-") as folder:
                _unpack(source, Path(folder))
                connection.close()
                replaced = _swap_in(Path(folder), keep_old=occupied)
        except OSError as error:
            raise invalid(
                f"{source} could not be restored ({error}). Check the path and free space."
            ) from None
    installation.prepare()
    audit.record(actor, "restore", note=source.name)
    return replaced


def _has_database() -> bool:
    return _sqlite_file().exists() if database.is_sqlite() else bool(database.applied_migrations())


def _sqlite_file() -> Path:
    """With PostgreSQL, the file that an installation leaves behind when it moves there."""
    return database.sqlite_file() if database.is_sqlite() else settings.POSTDESK_DATA_DIR / _DATABASE


def _refuse_if_connected() -> None:
    """The folder's lock does not see the processes of another machine."""
    if database.is_sqlite():
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND usename = current_user AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        if cursor.fetchone():
            raise invalid(
                "Something else is connected to the database. Stop serve, qcluster and run_mcp on every "
                "machine. If you use a pooler, stop it too, and point DATABASE_URL at PostgreSQL itself."
            )


def _places() -> dict[str, Path]:
    """Where each entry at the top of the archive belongs. The database is last, so it arrives last."""
    places = {name: settings.POSTDESK_DATA_DIR / name for name in (*_KEYS, _ENV, "sandbox")}
    places |= {"media": Path(settings.MEDIA_ROOT), "logs": settings.POSTDESK_JOURNAL_DIR}
    return places | {_DATABASE: _sqlite_file()}


def _files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_file())


def _fill(archive: zipfile.ZipFile, scratch: Path) -> None:
    places = _places()
    if database.is_sqlite():
        database.copy_sqlite(places[_DATABASE], scratch / _DATABASE)
    else:
        table_copy.to_file(scratch / _DATABASE)
    archive.write(scratch / _DATABASE, _DATABASE)
    if (sandbox := settings.POSTDESK_DATA_DIR / _SANDBOX).exists():
        database.copy_sqlite(sandbox, scratch / sandbox.name)
        archive.write(scratch / sandbox.name, _SANDBOX)
    for name in (*_KEYS, _ENV):
        if places[name].is_file():
            archive.write(places[name], name)
    for path in places["logs"].glob("????-??-??.json"):
        archive.write(path, f"logs/{path.name}")
    for path in _files(places["media"]):
        with suppress(FileNotFoundError):  # upkeep has just removed it, as nothing used it
            archive.write(path, f"media/{path.relative_to(places['media'])}", zipfile.ZIP_STORED)


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            tops = {PurePosixPath(name).parts[0] for name in archive.namelist() if name}
            if archive.comment != _MARK or _DATABASE not in tops or tops - _places().keys():
                raise _damaged(source, "it was not made by `backup`")
            archive.extractall(folder)  # checks each file's CRC, and keeps every path inside the folder
        with closing(sqlite3.connect(folder / _DATABASE)) as db:
            if db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise _damaged(source, "its database is corrupt")
            database.refuse_if_newer(set(db.execute("SELECT app, name FROM django_migrations")))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, sqlite3.Error) as error:
        raise _damaged(source, str(error)) from None
    for path in _files(folder):
        path.chmod(0o600)


def _damaged(source: Path, why: str) -> PostdeskError:
    return invalid(f"{source} is not a sound backup ({why}). Nothing was changed. Use another backup.")


def _swap_in(unpacked: Path, *, keep_old: bool) -> Path | None:
    replaced = settings.POSTDESK_DATA_DIR / "backups" / f"replaced-{database.time_for_name()}"
    live = _sqlite_file()
    if keep_old:
        replaced.mkdir(mode=0o700, parents=True)
    # After either branch, the database starts paused: it has lost its anchor, or its tables are new ones.
    if database.is_sqlite():
        database_identity.anchor_file().unlink(missing_ok=True)
    else:
        if _has_database():
            table_copy.to_file(replaced / "postgresql.sqlite3")
        table_copy.from_file(unpacked / _DATABASE)
        (unpacked / _DATABASE).unlink()
    if keep_old:
        for path in (live, Path(f"{live}-wal"), Path(f"{live}-shm")):
            if path.exists():
                shutil.move(path, replaced)
    for name, target in _places().items():
        new = unpacked / name
        if new.is_dir():
            _merge(new, target, overwrite=name != "logs")
        elif new.exists() and not (name == _ENV and target.exists()):
            if keep_old and target.exists():
                shutil.move(target, replaced)
            shutil.move(new, target)
    return replaced if keep_old else None


def _merge(new: Path, target: Path, *, overwrite: bool) -> None:
    """Removes nothing: later media and journal lines are all that is left of what happened since."""
    for path in list(_files(new)):
        destination = target / path.relative_to(new)
        if overwrite or not destination.exists() or destination.stat().st_size < path.stat().st_size:
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, destination)
