"""Finds the row of column names, and what each column holds."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.kernel.characters import compose

# How many rows of titles and notes may come before the column names.
HEADER_SEARCH = 50
_LONGEST_NAME = 100

# A row's number and its cells.
NumberedCells = tuple[int, list[str]]


class Column(StrEnum):
    TEXT = "text"
    SCHEDULED_FOR = "scheduled_for"
    DATE = "date"
    TIME = "time"
    TIME_ZONE = "time_zone"
    ACCOUNT = "account"
    THREAD = "thread"
    MEDIA_URL = "media_url"
    ALT_TEXT = "alt_text"


_OTHER_NAMES = {
    Column.TEXT: "tweet post content tweettext posttext",
    Column.SCHEDULED_FOR: "scheduledat scheduled publishat datetime dateandtime",
    Column.DATE: "scheduleddate publishdate postdate postingdate",
    Column.TIME: "scheduledtime publishtime posttime postingtime",
    Column.TIME_ZONE: "zone tz",
    Column.ACCOUNT: "handle",
    Column.THREAD: "threadid",
    Column.MEDIA_URL: "mediaurls imageurl",
    Column.ALT_TEXT: "alt",
}
_COLUMNS = {
    name: column
    for column, names in _OTHER_NAMES.items()
    for name in (column.replace("_", ""), *names.split())
}
_REMARK = re.compile(r"\(.*\)|\[.*\]")
_ZONE = re.compile(
    r"\b(?:(?i:utc|gmt|eastern|central|mountain|pacific|africa|america|asia|australia|europe)|[A-Z]{1,3}T)\b"
)


def column_named(cell: str) -> Column | None:
    return _COLUMNS.get(_plain(cell))


def find_header(lines: Iterable[NumberedCells]) -> NumberedCells | None:
    """The first of the rows that name the most columns. A title such as "Content" names only one."""
    return max(
        (line for line in lines if header_score(line[1])),
        key=lambda line: header_score(line[1]),
        default=None,
    )


def header_score(cells: Sequence[str]) -> int:
    named = set(map(column_named, cells)) - {None}
    return len(named) if Column.TEXT in named else 0


def no_header() -> PostdeskError:
    return invalid(
        "No column is named text (or tweet, post or content). "
        "Put a row of column names above the posts, such as: text, scheduled_for."
    )


def positions(header: Sequence[str]) -> dict[Column, int]:
    found = {}
    for column in Column:
        named = [at for at, cell in enumerate(header) if column_named(cell) is column]
        exact = [at for at in named if _plain(header[at]) == _plain(column)]
        named = exact or named
        if len(named) > 1:
            first, second = (quoted(header[at]) for at in named[:2])
            raise invalid(f"The columns {first} and {second} could both be {column}. Rename or remove one.")
        if named:
            found[column] = named[0]
            _refuse_zone(column, header[named[0]])
    return found


def _refuse_zone(column: Column, name: str) -> None:
    remark = _REMARK.search(name)
    if column in (Column.SCHEDULED_FOR, Column.DATE, Column.TIME) and remark and _ZONE.search(remark[0]):
        raise invalid(
            f"The column {quoted(name)} names a time zone, but times are read in the account's zone. "
            f"Call it {column}, and give any other zone in a time_zone column, as America/New_York."
        )


def _plain(name: str) -> str:
    if len(name) > _LONGEST_NAME:
        return ""
    return re.sub(r"[\W_]", "", _REMARK.sub("", compose(name, "NFKC"))).casefold()
