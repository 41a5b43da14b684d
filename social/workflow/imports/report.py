"""What an import found, and what it does with each post."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime

from social.contract.content import Content
from social.contract.plans import ColumnView, RowError
from social.kernel.plans.tables import Table
from social.models import Account

# What is being done, how far it is, and out of how much.
Progress = Callable[[str, int, int], None]


def no_progress(step: str, done: int, total: int) -> None:
    """For a caller that shows none."""


@dataclass(frozen=True)
class Earlier:
    """The draft that a row looks like."""

    draft_id: int
    state: str
    text: str
    scheduled_for: datetime | None
    content_hash: str
    can_update: bool
    is_same_row: bool  # the row has not changed, but is read differently now


@dataclass
class Entry:
    """One post or thread. Until its media is fetched, `content` holds each URL in place of a file's hash."""

    rows: list[int]  # that of each part
    account: Account
    content: Content
    planned_for: datetime | None
    key: str
    scheduled_for: datetime | None = None
    exists: bool = False
    draft_id: int | None = None
    tags: tuple[str, ...] = ()
    slot_from: date | None = None  # it takes the first free slot from this day on
    first_release_key: str = ""
    text_was_misread: bool = False  # 0.1.0 took another column for its text
    earlier: Earlier | None = None
    updates: bool = False  # it replaces `earlier`, and makes no draft
    group_key: int = 0  # shared by those that were written for several accounts
    group: str = ""  # the group that its draft is saved in


@dataclass
class Report:
    entries: list[Entry] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: list[ColumnView] = field(default_factory=list)
    table: Table = field(default_factory=lambda: Table([], []))
    threads: list[list[int]] = field(default_factory=list)  # the rows of each
    is_saved: bool = False

    @property
    def good(self) -> list[Entry]:
        refused = {error.row for error in self.errors}
        return [entry for entry in self.entries if refused.isdisjoint(entry.rows)]

    @property
    def to_save(self) -> list[Entry]:
        return [entry for entry in self.good if not entry.exists]

    @property
    def new(self) -> list[Entry]:
        return [entry for entry in self.to_save if not entry.updates]

    @property
    def updated(self) -> list[Entry]:
        return [entry for entry in self.to_save if entry.updates]

    @property
    def similar(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.earlier]

    @property
    def skipped(self) -> int:
        return sum(entry.exists for entry in self.entries)

    @property
    def needs_date_order(self) -> bool:
        return any(error.needs_date_order for error in self.errors)

    def refused_rows(self) -> bytes:
        """As a CSV file. One error holds back its whole thread."""
        errors = {error.row: error.message for error in reversed(self.errors)}
        for rows in self.threads:
            if not errors.keys().isdisjoint(rows):
                errors |= {row: errors.get(row, "Another row of its thread has an error.") for row in rows}
        return self.table.excerpt(errors)


def some(items: list[int] | list[str], most: int = 10) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
