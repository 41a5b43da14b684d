"""CSV and TSV, whichever separator they use."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

import chardet

from social.contract.errors import PostdeskError, invalid
from social.contract.plans import MAX_BYTES, Column, RowError
from social.kernel.plans import published
from social.kernel.plans.columns import HEADER_SEARCH, Header, NumberedCells, find_header
from social.kernel.plans.mapping import Layout
from social.kernel.plans.tables import Table, has_content

# For a file of one column, where a comma is part of the text.
_NO_SEPARATOR = "\x1f"
_SEPARATORS = (_NO_SEPARATOR, ",", ";", "\t", "|")
_HEAD = 200_000
_FENCE = "```"
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets save as plain "CSV". Each further one makes the guess worse for short files.
_CODE_PAGES = {
    "cp1252": "Windows-1252",
    "mac-roman": "Mac Roman",
    "cp932": "Shift-JIS",
    "cp1251": "Windows-1251",
}
_SAVE_AS_UTF8 = "Save it as “CSV UTF-8” or as xlsx."


class _Unreadable(PostdeskError):
    def __init__(self, row: int) -> None:
        error = invalid(
            f"Row {row} has a quotation mark that is not closed, or text after a closing one. Put the whole "
            'cell in quotation marks and double those inside it, as in """Hello"", she said".'
        )
        super().__init__(error.code, error.message)


def read(data: bytes) -> Table:
    text, notes = _decode(data)
    text = _without_fence(text.rstrip("\x1a"))
    if published.is_archive(text):
        raise published.archive()
    if _JSON.match(text):
        raise invalid("This is JSON, not a table. Save the plan as CSV or xlsx, with a row for each post.")
    headers = {each: _header(text[:_HEAD], each) for each in _SEPARATORS}
    separator = max(headers, key=lambda each: headers[each].evidence)
    header = headers[separator]
    try:
        table = Table.below(header, _lines(text, separator), notes)
    except _Unreadable:
        # Tab-separated text often has no quoting at all, so its quotation marks are just text.
        if separator not in ("\t", _NO_SEPARATOR) or re.search(r'""|^[^"\n]*"[^"\n]*$', text, re.MULTILINE):
            raise
        table = Table.below(header, _lines(text, separator, quoted=False), notes)
    spilled = (
        f"It has more cells than there are columns. Put text that holds {separator!r} in quotation marks."
    )
    if width := len(table.header):
        table.errors = [RowError(n, spilled) for n, cells in table.lines if has_content((n, cells[width:]))]
    table.separator = separator
    if separator in ",;":
        table.spaced = set(_spaced(text, separator, header, table.lines))
    return table


def cut_texts(table: Table, layout: Layout) -> list[RowError]:
    """Rows such as `Hello, world`, where the next column would take " world" without complaint."""
    takes_anything = (None, Column.THREAD, Column.TAGS, Column.PLATFORM)
    following = {source.at - 1 for source in layout.sources if source.read_as in takes_anything}
    places = following & {source.at for source in layout.of(Column.TEXT)}
    rows = {number for number, at in table.spaced if at in places} - {error.row for error in table.errors}
    cut = (
        f"Its text seems to go on after {table.separator!r}, into the next column. Put it in quotation marks."
    )
    return [RowError(number, cut) for number in sorted(rows)]


def _decode(data: bytes) -> tuple[str, list[str]]:
    """The text, and a note if its encoding is a guess."""
    # chardet would take a title such as "BMW" for a bitmap, and the end-of-file mark of DOS for binary data.
    sample, candidates = data.removeprefix(b"BM").removesuffix(b"\x1a"), [*_UNICODE, *_CODE_PAGES]
    guess = chardet.detect(sample, max_bytes=MAX_BYTES, include_encodings=candidates, compat_names=False)
    encoding = guess["encoding"]
    if encoding is None:
        raise invalid(f"This is not a text file. {_SAVE_AS_UTF8}")
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise invalid(
            f"Line {line} has a damaged character, or one in another encoding. {_SAVE_AS_UTF8}"
        ) from None
    if encoding in _UNICODE or text.isascii():
        return text, []
    return text, [
        f"The file was read as {_CODE_PAGES[encoding]}, which is a guess. "
        "If accents or other characters look wrong, save it as “CSV UTF-8” or as xlsx and import that."
    ]


def _spaced(
    text: str, separator: str, header: Header, lines: list[NumberedCells]
) -> Iterator[tuple[int, int]]:
    """The cells followed by a space after the separator, where the column names have none."""
    trimmed = dict(lines)
    habit: set[int] = set()
    with suppress(csv.Error):
        for number, cells in enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=separator), 1):
            for at, (first, second) in enumerate(pairwise(cells)):
                if second[:1] != " " or not second.strip():
                    continue
                if number == header.number:
                    habit.add(at)
                lines_up = len(cells) == len(header.names) > at + 2  # so it is only a stray space
                is_unquoted = trimmed.get(number, [])[at : at + 2] == [first, second.lstrip(" ")]
                if is_unquoted and not lines_up and at not in habit:
                    yield number, at


def _without_fence(text: str) -> str:
    """A table copied from a chat comes in a code fence. The opening line passes for a title."""
    return text.rstrip().removesuffix(_FENCE) if text.lstrip().startswith(_FENCE) else text


def _header(text: str, separator: str) -> Header:
    first: list[NumberedCells] = []
    with suppress(_Unreadable):
        first.extend(islice(_lines(text, separator, strict=False), HEADER_SEARCH))
    return find_header(first)


def _lines(text: str, separator: str, *, quoted: bool = True, strict: bool = True) -> Iterator[NumberedCells]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if has_content((number, cells)):
                yield number, cells
    except csv.Error as error:
        if "field limit" in str(error) and strict:
            raise invalid(
                f"Row {number + 1} has a cell far longer than any post. "
                "Shorten it, or close its quotation mark."
            ) from None
        raise _Unreadable(number + 1) from None
