"""Reads xls and ods. It runs in a child process, since a tiny file can make calamine take all memory."""

import io

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from social.contract.errors import invalid
from social.contract.plans import MAX_COLUMNS, MAX_ROWS
from social.kernel.plans.columns import HEADER_SEARCH, NumberedCells
from social.kernel.plans.tables import Table, as_text, best_sheet, fill_merged, has_content


def read(data: bytes) -> Table:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise invalid("This workbook has a password. Save it without one, as xlsx or CSV.") from None
    sheets = {
        each.name: book.get_sheet_by_name(each.name)
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
    }
    name, header, notes = best_sheet({name: _lines(sheet, HEADER_SEARCH) for name, sheet in sheets.items()})
    table = Table.below(header, _lines(sheets[name], 2 * MAX_ROWS), notes)
    merged = sheets[name].merged_cell_ranges or []
    fill_merged(table, {(top + 1, left): end + 1 for (top, left), (end, right) in merged if left == right})
    return table


def _lines(sheet: CalamineSheet, most: int) -> list[NumberedCells]:
    lines = []
    for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
        cells = list(map(as_text, row[:MAX_COLUMNS]))
        if has_content((number, cells)):
            lines.append((number, cells))
            if len(lines) == most:
                break
    return lines
