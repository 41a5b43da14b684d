"""Excel workbooks. Every cell becomes the text that a CSV file would hold."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice, repeat
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import MAX_BYTES
from social.kernel.plans.columns import (
    HEADER_SEARCH,
    Column,
    NumberedCells,
    column_named,
    find_header,
    header_score,
    no_header,
)
from social.kernel.plans.tables import UNCALCULATED, Table, has_content, lines_below, too_large

_MAX_COLUMNS = 100
_LAST_ROW = 1_048_576
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})"')
_HALF_A_SECOND = timedelta(milliseconds=500)


def read(data: bytes) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise too_large(" once unpacked")
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            return _read(data, archive)
    except PostdeskError:
        raise
    except Exception as error:  # openpyxl fails in a dozen ways on a damaged file
        raise invalid(
            "The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV."
        ) from error


def _read(data: bytes, archive: zipfile.ZipFile) -> Table:
    plans = [
        (sheet, header)
        for sheet in _open(data, values=True).worksheets
        if sheet.sheet_state == "visible" and (header := find_header(islice(_lines(sheet), HEADER_SEARCH)))
    ]
    if not plans:
        raise no_header()
    sheet, header = max(plans, key=lambda plan: header_score(plan[1][1]))
    # A sheet read as a stream tells neither of merged cells nor of formulas that were never calculated.
    xml = archive.read(sheet._worksheet_path)
    formulas = _open(data, values=False)[sheet.title] if _FORMULA.search(xml) else None
    table = Table(header[1], lines_below(header, _lines(sheet, formulas)))
    _fill_merged(table, xml)
    if others := [quoted(other.title) for other, _ in plans if other is not sheet]:
        table.notes.append(
            f"Only the sheet {quoted(sheet.title)} was read. "
            f"To import {', '.join(others)}, save each as a file of its own."
        )
    return table


def _open(data: bytes, *, values: bool) -> Any:
    return load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs write wrong ones
    return islice(sheet.iter_rows(max_col=_MAX_COLUMNS), _LAST_ROW)


def _lines(sheet: Any, formulas: Any = None) -> Iterator[NumberedCells]:
    previous = None
    written = _rows(formulas) if formulas else repeat(())
    for number, (row, sources) in enumerate(zip(_rows(sheet), written, strict=False), 1):
        if row is previous:  # one object stands for all the rows of a gap
            continue
        previous = row
        cells = ["" if cell.value is None else _text(cell) for cell in row]
        for at, source in enumerate(sources):
            if source.data_type == "f" and row[at].value is None and row[at].data_type == "n":
                cells[at] = UNCALCULATED
        while cells and not cells[-1]:
            cells.pop()
        if has_content((number, cells)):
            yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return str(unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        moment = (value + _HALF_A_SECOND).replace(microsecond=0)
        date_only = moment.time() == time() and "h" not in cell.number_format.lower()
        return str(moment.date() if date_only else moment)
    if isinstance(value, int | float) and cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _fill_merged(table: Table, xml: bytes) -> None:
    """A date or a thread's name in a cell merged down several rows holds for each of them."""
    shared = set(Column) - {Column.TEXT, Column.MEDIA_URL, Column.ALT_TEXT}
    columns = {at for at, name in enumerate(table.header) if column_named(name) in shared}
    ends = {
        (int(first), column_index_from_string(letters.decode()) - 1): int(last)
        for letters, first, last in _MERGED_DOWN.findall(xml)
    }
    for at in columns if ends else ():
        value, until = "", 0
        for number, cells in table.lines:
            cells.extend([""] * (at + 1 - len(cells)))
            if (number, at) in ends:
                value, until = cells[at], ends[number, at]
            elif number <= until:
                cells[at] = value
