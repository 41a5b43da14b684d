"""What every kind of file is read into."""

import csv
import hashlib
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from social.contract.content import Poll
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import MAX_COLUMNS, MAX_MEGABYTES, MAX_ROWS, Column, RowError
from social.kernel.formulas import guard, unguard
from social.kernel.plans.columns import Header, NumberedCells, find_header
from social.kernel.plans.names import read_name

# Stands for a formula whose result is not in the file.
UNCALCULATED = "#UNCALCULATED!"
# Among a row's networks, stands for that of its account.
ANY_NETWORK = ""
ERROR_COLUMN = "import_error"

_HALF_A_SECOND = timedelta(milliseconds=500)
_SHARED_WHEN_MERGED = (
    *(Column.SCHEDULED_FOR, Column.DATE, Column.TIME, Column.TIME_ZONE),
    *(Column.ACCOUNT, Column.THREAD, Column.PLATFORM, Column.TAGS),
)


@dataclass
class Table:
    header: list[str]  # empty if the file has no column names
    lines: list[NumberedCells]
    notes: list[str] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    separator: str = ""
    # The row and column of each cell that a separator and then a space follow.
    spaced: set[tuple[int, int]] = field(default_factory=set)

    @classmethod
    def below(cls, header: Header, lines: Iterable[NumberedCells], notes: Sequence[str]) -> "Table":
        """Stops reading at the first row past the limit. Column names that come again are left out."""
        table = cls(header.names, [], list(notes))
        for number, cells in lines:
            repeated = cells == header.names and sum(map(bool, cells)) > 1
            if number > header.number and not repeated:
                table.lines.append((number, cells))
            if len(table.lines) > MAX_ROWS:
                raise invalid(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
            if has_content((number, cells[MAX_COLUMNS:])):
                raise invalid(f"Row {number} has more than {MAX_COLUMNS} columns. Remove those not needed.")
            del cells[MAX_COLUMNS:]
        table.header = table.header[:MAX_COLUMNS]
        if not header.names:
            table.notes.append(
                f"The file has no column names, so its posts were read from row {header.number + 1} on, "
                "going by what the cells hold."
            )
        elif table.header[0] == ERROR_COLUMN:
            table.header, table.lines = table.header[1:], [(n, cells[1:]) for n, cells in table.lines]
        return table

    @property
    def signature(self) -> str:
        """The same for files with the same column names in the same order. Empty without names."""
        names = [name.strip().casefold() for name in self.header]
        return hashlib.sha256(json.dumps(names).encode()).hexdigest() if names else ""

    def excerpt(self, errors: Mapping[int, str]) -> bytes:
        """Those rows as a CSV file that can be corrected and imported, each with its error in front."""
        rows = [[errors[number], *cells] for number, cells in self.lines if number in errors]
        rows = [[ERROR_COLUMN, *self.header], *rows] if self.header else [row[1:] for row in rows]
        file = io.StringIO()
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([guard(unguard(c)) for c in row] for row in rows)
        return file.getvalue().encode("utf-8-sig", "replace")


@dataclass(frozen=True)
class Row:
    number: int
    extras: Mapping[str, str]  # the cells that only our own exports have
    text: str = ""
    date: str = ""
    time: str = ""
    time_zone: str = ""
    account: str = ""
    thread: str = ""
    media: tuple[tuple[str, str], ...] = ()  # each address with its alt text
    poll: Poll | None = None
    tags: tuple[str, ...] = ()
    next_parts: tuple[str, ...] = ()
    networks: tuple[str, ...] | None = None  # those that it is for; None if it does not say
    texts: Mapping[str, str] = field(default_factory=dict)  # where a network's differs from `text`
    is_broken: bool = False  # its error is told, and it holds back its thread
    former: "Row | None" = None  # as 0.1.0 read it


def has_content(line: NumberedCells) -> bool:
    return any(cell.strip() for cell in line[1])


def too_large(how: str = "") -> PostdeskError:
    return invalid(f"The file is over {MAX_MEGABYTES} MB{how}. Split it into smaller files.")


def as_text(value: object) -> str:
    """A workbook's cell, as a CSV file would hold it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str((value + _HALF_A_SECOND).replace(microsecond=0))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def best_sheet(first_rows: Mapping[str, Sequence[NumberedCells]]) -> tuple[str, Header, list[str]]:
    """The name and header of the sheet that looks most like a plan, and a note if others do too."""
    headers = {name: find_header(lines) for name, lines in first_rows.items() if lines}
    if not headers:
        raise invalid("The workbook is empty. Add column names and a row for each post.")

    def likeness(name: str) -> tuple[bool, float, int]:
        has_text = any(read_name(cell).column is Column.TEXT for cell in headers[name].names)
        return has_text, *headers[name].evidence[:2]

    best = max(headers, key=likeness)
    others = ", ".join(quoted(name) for name in headers if name != best and any(likeness(name)))
    note = f"Only the sheet {quoted(best)} was read. To import {others}, save each as a file of its own."
    return best, headers[best], [note] if others else []


def fill_merged(table: Table, ends: Mapping[tuple[int, int], int]) -> None:
    """A date or a thread's name in a cell merged down several rows holds for each of them.

    `ends` gives the last row of each, by its first row and its column.
    """
    columns = [at for at, name in enumerate(table.header) if read_name(name).column in _SHARED_WHEN_MERGED]
    for at in columns if ends else ():
        value, until = "", 0
        for number, cells in table.lines:
            cells.extend([""] * (at + 1 - len(cells)))
            if (number, at) in ends:
                value, until = cells[at], ends[number, at]
            elif number <= until:
                cells[at] = value
