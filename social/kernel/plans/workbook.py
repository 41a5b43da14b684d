"""Workbooks. Every cell becomes the text that a CSV file would hold."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, repeat
from typing import Any

from openpyxl import load_workbook
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from social.contract.errors import PostdeskError, invalid
from social.contract.plans import MAX_BYTES, MAX_COLUMNS, Column
from social.kernel import isolated
from social.kernel.plans import other_workbooks, published
from social.kernel.plans.cells import ADDRESSES, is_web_address, kind_of
from social.kernel.plans.columns import HEADER_SEARCH, NumberedCells
from social.kernel.plans.names import read_name
from social.kernel.plans.tables import (
    UNCALCULATED,
    Table,
    as_text,
    best_sheet,
    fill_merged,
    has_content,
    too_large,
)

_SECONDS_APART, _MEGABYTES_APART = 60, 512
_ARCHIVE = re.compile(r"(?:^|/)data/tweets?\.js$")
_LAST_ROW = 1_048_576
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_HYPERLINK = re.compile(rb"<(?:\w+:)?hyperlink [^<>]*>")
_LINKED_CELL = re.compile(rb' ref="([A-Z]{1,3})([0-9]{1,7})')
_RELATION = re.compile(rb':id="(\w+)"')
_OF_ADDRESSES = (Column.LINK, Column.MEDIA_URL)
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})"')


def read(data: bytes) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if any(map(_ARCHIVE.search, archive.namelist())):
                raise published.archive()
            if "content.xml" in archive.namelist():
                return read_apart(data)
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


def read_apart(data: bytes) -> Table:
    """For xls and ods."""
    try:
        return isolated.run(other_workbooks.read, data, seconds=_SECONDS_APART, megabytes=_MEGABYTES_APART)
    except isolated.Failed as failure:
        if failure.cause is isolated.Cause.ERROR:
            raise invalid(
                "The file is damaged, or is no xls or ods workbook. Save it as xlsx or CSV."
            ) from None
        raise invalid(
            f"The workbook needs more than {_MEGABYTES_APART} MB or {_SECONDS_APART} seconds to open. "
            "Remove cells far outside the plan, or save it as xlsx or CSV."
        ) from None


def _read(data: bytes, archive: zipfile.ZipFile) -> Table:
    sheets = {
        each.title: each for each in _open(data, values=True).worksheets if each.sheet_state == "visible"
    }
    name, header, notes = best_sheet(
        {name: list(islice(_lines(sheet), HEADER_SEARCH)) for name, sheet in sheets.items()}
    )
    sheet = sheets[name]
    # A sheet read as a stream tells neither of merged cells nor of formulas that were never calculated.
    xml = archive.read(sheet._worksheet_path)
    formulas = _open(data, values=False)[sheet.title] if _FORMULA.search(xml) else None
    table = Table.below(header, _lines(sheet, formulas), notes)
    if table.header:  # a column with no name is still a column
        widest = max((len(cells) for _, cells in table.lines), default=0)
        table.header += [""] * (widest - len(table.header))
    if b"hyperlink " in xml:
        _show_links(table, xml, archive, sheet._worksheet_path)
    ends = {
        (int(first), column_index_from_string(letters.decode()) - 1): int(last)
        for letters, first, last in _MERGED_DOWN.findall(xml)
    }
    fill_merged(table, ends)
    return table


def _show_links(table: Table, xml: bytes, archive: zipfile.ZipFile, path: str) -> None:
    """In a column of links or media, a word such as "View" stands for the address behind it."""
    if (relations := get_rels_path(path)) not in archive.namelist():
        return
    targets = {each.Id: each.Target for each in get_dependents(archive, relations)}
    wanted = {at for at, name in enumerate(table.header) if read_name(name).column in _OF_ADDRESSES}
    lines = dict(table.lines)
    for tag in _HYPERLINK.findall(xml):
        place, relation = _LINKED_CELL.search(tag), _RELATION.search(tag)
        if place and relation and is_web_address(target := targets.get(relation[1].decode(), "")):
            at, cells = column_index_from_string(place[1].decode()) - 1, lines.get(int(place[2]), [])
            if at in wanted and at < len(cells) and cells[at] and kind_of(cells[at]) not in ADDRESSES:
                cells[at] = target


def _open(data: bytes, *, values: bool) -> Any:
    return load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs write wrong ones
    return islice(sheet.iter_rows(max_col=MAX_COLUMNS), _LAST_ROW)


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
    if isinstance(value, datetime) and "h" not in cell.number_format.lower():
        return as_text(value).removesuffix(" 00:00:00")
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    return as_text(value)
