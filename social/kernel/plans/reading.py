"""A file's rows, cleaned, and grouped into posts and threads."""

import re
from dataclasses import dataclass, field

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import MAX_BYTES, RowError
from social.kernel.characters import compose
from social.kernel.formulas import unguard
from social.kernel.plans import delimited, exported, threads
from social.kernel.plans.columns import Column, positions
from social.kernel.plans.tables import UNCALCULATED, Row, Table, too_large
from social.kernel.validation import unify_line_ends

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!)")
_NOTHING = {"-", "–", "—", "n/a", "none", "null", "nan", "no", "false", "tbd"}
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)
# Text copied from a web page is full of these. French punctuation has them on purpose.
_STRAY_NO_BREAK_SPACE = re.compile(r"(?<!«)\xa0(?![:;!?»%€])")
_WORDS = (Column.TEXT, Column.ALT_TEXT)


@dataclass
class Plan:
    posts: list[list[Row]] = field(default_factory=list)  # a thread has several rows
    errors: list[RowError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_export: bool = False


def read_plan(data: bytes) -> Plan:
    """A fault of the whole file is raised. Those of single rows are in the plan."""
    table = _table(data)
    columns = positions(table.header)
    plan = Plan(errors=table.errors, notes=table.notes, is_export=exported.MARKS.issubset(table.header))
    broken = {error.row for error in table.errors}
    extras = {name: at for at, name in enumerate(table.header) if plan.is_export and name in exported.COLUMNS}
    rows = []
    for number, cells in table.lines:
        values = {column: cells[at] for column, at in columns.items() if at < len(cells)}
        more = {name: unify_line_ends(unguard(cells[at])) for name, at in extras.items() if at < len(cells)}
        try:
            row = None if number in broken else _row(number, values, more, exact=plan.is_export)
        except PostdeskError as error:
            plan.errors.append(RowError(number, error.message))
            continue
        if row and number == table.lines[-1][0] and _is_total(row):
            plan.notes.append(f"Row {number} is a total, so it was left out.")
        elif row:
            rows.append(row)
    plan.posts = threads.grouped(rows, plan.errors, plan.notes)
    if not plan.posts and not plan.errors:
        raise invalid("The file has column names but no posts. Add a row for each post.")
    plan.notes += _unused_columns(table, {*columns.values(), *extras.values()})
    return plan


def _table(data: bytes) -> Table:
    if len(data) > MAX_BYTES:
        raise too_large()
    if not data.strip():
        raise invalid("The file is empty. Save the plan again, with column names and a row for each post.")
    if data.startswith(_OLD_OFFICE):
        raise invalid("This is an old .xls workbook, or one with a password. Save it as plain xlsx or CSV.")
    if data.startswith(_ZIP):
        from social.kernel.plans import workbook

        return workbook.read(data)
    return delimited.read(data)


def _row(number: int, cells: dict[Column, str], extras: exported.Cells, *, exact: bool) -> Row | None:
    """None for a row with nothing in any column of ours."""
    values = {column: _clean(column, cell, exact=exact) for column, cell in cells.items()}
    if not any(values.values()) and not any(extras.values()):
        return None
    when = values.pop(Column.SCHEDULED_FOR, "")
    if when and values.get(Column.DATE):
        raise invalid("It has both scheduled_for and date. Empty one of them.")
    values[Column.DATE] = when or values.get(Column.DATE, "")
    return Row(number, extras, **{column.value: value for column, value in values.items()})


def _clean(column: Column, cell: str, *, exact: bool) -> str:
    if column in _WORDS and exact:
        return unify_line_ends(unguard(cell))
    cell = cell.strip()
    if cell == UNCALCULATED:
        raise invalid(
            f"Its {column} is a formula with no result. Open the file in a spreadsheet and save it."
        )
    if _SPREADSHEET_ERROR.fullmatch(cell):
        raise invalid(
            f"Its {column} is the spreadsheet error {cell}. Correct the formula, or type the value."
        )
    if column in _WORDS:
        return compose(_STRAY_NO_BREAK_SPACE.sub(" ", unify_line_ends(unguard(cell))))
    value = unguard(cell) if column is Column.MEDIA_URL else compose(unguard(cell), "NFKC")
    if value.casefold() in _NOTHING and column is not Column.ACCOUNT:
        return ""
    return " ".join(value.casefold().split()) if column is Column.THREAD else value


def _is_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(row.text)) and not (row.date or row.time or row.account or row.media_url)


def _unused_columns(table: Table, used: set[int]) -> list[str]:
    filled = {at for _, cells in table.lines for at, cell in enumerate(cells) if cell.strip()} - used
    names = [quoted(name.strip()) for at, name in enumerate(table.header) if at in filled and name.strip()]
    return [f"Columns that are not imported: {', '.join(names[:30])}."] if names else []
