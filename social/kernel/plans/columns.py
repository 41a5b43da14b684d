"""Finds the row of column names, or finds that there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from social.kernel.plans.cells import ADDRESSES, TIMES, Kind, is_sentence, kind_of
from social.kernel.plans.names import read_name

# How many rows of titles and notes may come before the column names.
HEADER_SEARCH = 50
_DATA = (*TIMES, *ADDRESSES)
_WIDEST_WEIGHED = 120

# A row's number and its cells.
NumberedCells = tuple[int, list[str]]


@dataclass(frozen=True)
class Header:
    number: int  # the posts are below this row
    names: list[str]  # empty if the file has none
    evidence: tuple[float, int, int]  # the more, the likelier that this separator or sheet is the right one


def find_header(lines: Sequence[NumberedCells]) -> Header:
    """From a file's first rows: the first of those that name the most columns."""
    weighed = [Header(number, cells, (_score(cells), 0, len(_filled(cells)))) for number, cells in lines]
    best = max(weighed, key=lambda header: header.evidence[0], default=None)
    if best and best.evidence[0] >= 1:
        return best
    kinds = [
        [kind_of(cell) if cell.strip() else None for cell in cells[:_WIDEST_WEIGHED]] for _, cells in lines
    ]
    data = [{at for at, kind in enumerate(row) if kind in _DATA} for row in kinds]
    evidence = (0, sum(map(len, data)), 0)
    if not any(data):
        # With no date or address to go by, only a short first cell above prose looks like a name.
        named = bool(lines) and Kind.PROSE not in kinds[0]
        return Header(*lines[0], evidence) if named else Header(0, [], evidence)
    titles = len(list(takewhile(lambda line: len(_filled(line[1])) == 1 and line[1][0].strip(), lines)))
    if titles and kinds[-1][0] is Kind.PROSE and is_sentence(lines[0][1][0]):
        titles = 0  # a post with no time
    first = titles if titles < len(lines) and not any(data[:titles]) else 0
    number, cells = lines[first]
    # Names that we do not know still stand out: they are words, above dates or addresses.
    above = [cells[at].strip() for at in set().union(*data) if at < len(cells)]
    if not data[first] and any(above) and not any(map(is_sentence, cells)):
        return Header(number, cells, evidence)
    return Header(number - 1, [], evidence)


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _score(cells: Sequence[str]) -> float:
    """A row with a date, an address or a sentence in it is a post, though another cell says "Post"."""
    names = {cell: read_name(cell) for cell in _filled(cells[:_WIDEST_WEIGHED])}
    sure = {name.column for name in names.values() if name.is_sure and name.number is None}
    others = [cell for cell, name in names.items() if not name.is_sure]
    data = sum(kind_of(cell) in _DATA for cell in others)
    data += sum(is_sentence(cell) and not names[cell].is_aside for cell in others)
    if data and len(sure) < 2 + data:
        return 0
    hints = {name.plain for name in names.values() if name.column or name.is_aside}
    return len(sure) + min(len(hints) - len(sure), 3) * 0.34
