"""Inserts whose values are converted beforehand.

`bulk_create` spends most of its time in Python, and on SQLite all of that time would hold the write lock.
"""

from collections.abc import Iterable
from typing import Any

from django.db import connections, models


class Inserts:
    def __init__(self, model: type[models.Model], late: str = "") -> None:
        """The column `late` holds an id that is known only inside the transaction."""
        self._database = connections["default"]
        self._fields = [
            each for each in model._meta.concrete_fields if not each.primary_key and each.column != late
        ]
        columns = [each.column for each in self._fields] + ([late] if late else [])
        quote = self._database.ops.quote_name
        self._statement = (
            f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, map(str, columns)))}) "
            f"VALUES ({', '.join(['%s'] * len(columns))})"
        )
        self._rows: list[list[Any]] = []
        self._last: list[Any] = []

    def add(self, instance: models.Model) -> None:
        values = [getattr(instance, each.attname) for each in self._fields]
        # Most columns are the same in every row, so they are converted once.
        self._rows.append(
            [
                self._rows[-1][at]
                if self._last and value == self._last[at]
                else self._fields[at].get_db_prep_save(value, self._database)
                for at, value in enumerate(values)
            ]
        )
        self._last = values

    def run(self, late_values: Iterable[int | str] | None = None) -> None:
        rows = self._rows
        if late_values is not None:
            rows = [[*row, value] for row, value in zip(rows, late_values, strict=True)]
        with self._database.cursor() as cursor:
            cursor.executemany(self._statement, rows)
