"""What every kind of file is read into."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from social.contract.errors import PostdeskError, invalid
from social.contract.plans import MAX_MEGABYTES, MAX_ROWS, RowError
from social.kernel.plans.columns import NumberedCells

# Stands for a formula whose result is not in the file.
UNCALCULATED = "#UNCALCULATED!"


@dataclass
class Table:
    header: list[str]
    lines: list[NumberedCells]
    notes: list[str] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)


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
    media_url: str = ""
    alt_text: str = ""


def has_content(line: NumberedCells) -> bool:
    return any(cell.strip() for cell in line[1])


def lines_below(header: NumberedCells, lines: Iterable[NumberedCells]) -> list[NumberedCells]:
    """Stops reading at the first row past the limit. Column names that come again are left out."""
    below = []
    for line in lines:
        repeated = line[1] == header[1] and sum(map(bool, line[1])) > 1
        if line[0] > header[0] and not repeated:
            below.append(line)
            if len(below) > MAX_ROWS:
                raise invalid(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
    return below


def too_large(how: str = "") -> PostdeskError:
    return invalid(f"The file is over {MAX_MEGABYTES} MB{how}. Split it into smaller files.")
