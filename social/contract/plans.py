"""The limits and choices of an import, and what it tells the person who runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import time
from enum import StrEnum

from social.contract.errors import Code, PostdeskError

MAX_ROWS = 20_000
MAX_COLUMNS = 200
MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_BATCH = 50  # drafts that an agent saves in one call
MAX_TAGS = 30
MAX_TAG_LENGTH = 100


class Column(StrEnum):
    """What a column of a plan can be read as."""

    TEXT = "text"
    SCHEDULED_FOR = "scheduled_for"
    DATE = "date"
    TIME = "time"
    TIME_ZONE = "time_zone"
    LINK = "link"
    MEDIA_URL = "media_url"
    ALT_TEXT = "alt_text"
    TAGS = "tags"
    ACCOUNT = "account"
    PLATFORM = "platform"
    FOR_X = "for_x"
    # These two are for the network that the column's name gives.
    FOR_NETWORK = "for_network"
    NETWORK_TEXT = "network_text"
    THREAD = "thread"
    NEXT_PART = "next_part"
    POLL_OPTIONS = "poll_options"
    POLL_MINUTES = "poll_minutes"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Similar(StrEnum):
    """What becomes of a row that looks like an earlier draft."""

    UPDATE = "update"
    SKIP = "skip"
    ADD = "add"


# By a column's name, its letter or its number as in "#3". None leaves the column out.
ColumnChoices = Mapping[str, Column | None]


@dataclass(frozen=True)
class Choices:
    columns: ColumnChoices | None = None  # None takes those remembered for the same columns
    default_time: time | None = None  # for rows with only a date
    use_slots: bool = False  # for the same rows
    similar: Similar | None = None
    good_rows_only: bool = False


@dataclass(frozen=True)
class ColumnView:
    """A column of the file, as the person who maps it sees it."""

    key: str
    name: str
    samples: tuple[str, ...]
    read_as: Column | None
    is_chosen: bool
    question: str = ""  # why the import waits for a choice


class NeedsMapping(PostdeskError):
    """The file was read, but a person must say what some of its columns are."""

    def __init__(self, message: str, columns: Sequence[ColumnView]) -> None:
        super().__init__(Code.INVALID_INPUT, message)
        self.columns = columns


@dataclass(frozen=True)
class RowError:
    row: int  # as a spreadsheet numbers it
    message: str
    needs_date_order: bool = False
    needs_time: bool = False
