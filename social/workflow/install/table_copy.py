"""Copies a whole database between PostgreSQL and a SQLite file, so that every backup has one format.

The tables are those of the migrations that the source has had. An old backup thus arrives as it was, and the
next start upgrades it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import cast

from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DataError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model, QuerySet

from social.contract.errors import invalid

_BATCH = 1000
_FILE_ALIAS = "backup"


def to_file(file: Path) -> None:
    """One consistent moment of the PostgreSQL database, which others may be writing."""
    file.touch(mode=0o600)
    live = connections[DEFAULT_DB_ALIAS]
    with _opened(file) as target, transaction.atomic(), live.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # It blocks no writer, and may stand idle while the file's indexes are built.
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        _copy(live, target)


def from_file(file: Path) -> None:
    """Replaces all of Postdesk's tables in the PostgreSQL database, or none."""
    with _opened(file) as source:
        _copy(source, connections[DEFAULT_DB_ALIAS])


@contextmanager
def _opened(file: Path) -> Iterator[BaseDatabaseWrapper]:
    wanted = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": file}}
    connections.settings[_FILE_ALIAS] = connections.configure_settings(wanted)[DEFAULT_DB_ALIAS]
    try:
        yield connections[_FILE_ALIAS]
    finally:
        connections[_FILE_ALIAS].close()
        del connections[_FILE_ALIAS], connections.settings[_FILE_ALIAS]


def _copy(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    old, new = _models(target), _models(source)
    recorder = MigrationRecorder(target)
    recorder.ensure_schema()
    # The editor is one transaction. It adds indexes and foreign keys last, so the tables' order is free.
    with target.schema_editor() as editor:
        for model in old:
            if not model._meta.auto_created:  # a many-to-many table goes and comes with its owner
                editor.delete_model(model)
        for model in new:
            if not model._meta.auto_created:
                editor.create_model(model)
        recorder.flush()
        tables = [*new, cast(type[Model], recorder.Migration)]
        for model in tables:
            _copy_rows(model, source, target)
        for statement in target.ops.sequence_reset_sql(no_style(), tables):
            editor.execute(statement)


def _models(database: BaseDatabaseWrapper) -> list[type[Model]]:
    loader = MigrationLoader(database)
    applied = [key for key in loader.applied_migrations if key in loader.graph]
    models = loader.project_state(applied).apps.get_models(include_auto_created=True)
    return [model for model in models if not model._meta.proxy]


def _copy_rows(model: type[Model], source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """In plain SQL, since saving a model would set its automatic fields anew."""
    table, fields, quote = model._meta.db_table, model._meta.concrete_fields, target.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    everything: QuerySet[Model] = QuerySet(model, using=source.alias)
    stored = everything.order_by().values_list(*(field.attname for field in fields))
    rows = (
        [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
        for row in stored.iterator(_BATCH)
    )
    try:
        with target.cursor() as cursor:
            while batch := list(islice(rows, _BATCH)):
                cursor.executemany(insert, batch)
    except DataError as error:  # SQLite keeps what PostgreSQL refuses, such as an over-long value
        raise invalid(
            f"PostgreSQL refuses a row of {table} ({str(error).splitlines()[0]}). Nothing was changed. "
            "Correct that row in the SQLite installation, and back it up again."
        ) from None
