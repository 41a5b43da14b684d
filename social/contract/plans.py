"""The limits and choices of an import, and what it tells the person who runs it."""

from dataclasses import dataclass
from enum import StrEnum

MAX_ROWS = 20_000
MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class RowError:
    row: int  # as a spreadsheet numbers it
    message: str
    needs_date_order: bool = False
