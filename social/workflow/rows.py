"""Look-ups by one column for the sending path. Compiling one costs more than running it."""

from functools import cache
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def rows_with(model: type[Row], field: str, value: int, *, lock: bool = False) -> list[Row]:
    """As `list(model.objects.filter(field=value))`, in no order."""
    sql, names, compiler, converters = _compiled(model, field, lock)
    with connection.cursor() as cursor:
        cursor.execute(sql, [value])
        found = compiler.apply_converters(cursor.fetchall(), converters)
    return [model.from_db(connection.alias, names, row) for row in found]


def lock_row(model: type[Row], pk: int) -> Row:
    [row] = rows_with(model, "pk", pk, lock=True)
    return row


@cache
def _compiled(model: type[Model], field: str, lock: bool) -> tuple[str, list[str], Any, Any]:
    rows = model._default_manager.filter(**{field: 1}).order_by()
    compiler = (rows.select_for_update(no_key=True) if lock else rows).query.get_compiler(connection.alias)
    sql, _ = compiler.as_sql()
    columns: list[Any] = [column for column, _, _ in compiler.select]
    return sql, [column.target.attname for column in columns], compiler, compiler.get_converters(columns)
