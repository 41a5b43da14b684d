"""What a file would add, and what is wrong with it. Nothing here saves a draft or downloads media."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content, Media, MediaKind, PartContent
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import DateOrder, RowError
from social.contract.times import iso_local, iso_utc
from social.kernel.fingerprint import repeat_hash
from social.kernel.plans import dates, exported
from social.kernel.plans.reading import read_plan
from social.kernel.plans.tables import Row
from social.models import Account, Draft
from social.workflow.accounts import lookup
from social.workflow.drafts.preflight import checked
from social.workflow.media import library

# What is being done, how far it is, and out of how much.
Progress = Callable[[str, int, int], None]

# Plans often stagger a thread's rows by a minute each. Further apart, they are not one thread.
_THREAD_SPAN = timedelta(hours=1)
_BATCH = 500


def no_progress(step: str, done: int, total: int) -> None:
    """For a caller that shows none."""


@dataclass
class Entry:
    """One post or thread. Until its media is fetched, `content` holds each URL in place of a file's hash."""

    rows: list[int]
    account: Account
    content: Content
    planned_for: datetime | None
    key: str
    scheduled_for: datetime | None = None
    exists: bool = False
    draft_id: int | None = None


@dataclass
class Report:
    entries: list[Entry] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def new(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.exists]

    @property
    def skipped(self) -> int:
        return sum(entry.exists for entry in self.entries)

    @property
    def needs_date_order(self) -> bool:
        return any(error.needs_date_order for error in self.errors)


def check(
    actor: Actor,
    data: bytes,
    handle: str = "",
    order: DateOrder | None = None,
    progress: Progress = no_progress,
    *,
    may_ask_x: bool = False,
) -> Report:
    """`handle` is the account of rows that name none. A fault of the whole file is raised.

    With `may_ask_x`, X is asked whose the environment's keys are, if a handle cannot be placed otherwise.
    """
    actor.require(Right.WRITE)
    progress("Reading the file", 0, 0)
    plan = read_plan(data)
    report = Report(errors=plan.errors, notes=plan.notes)
    proof = dates.evident_order(row.date or row.time for post in plan.posts for row in post)
    if proof and not order:
        order = proof[0]
        report.notes.append(f"Dates were read {order}, since {quoted(proof[1])} can mean nothing else.")
    reader = _Reader(actor, order, report, may_ask_x)
    if handle or any(not any(row.account for row in post) for post in plan.posts):
        reader.accounts[""] = reader.account_named(handle)
    for done, rows in enumerate(plan.posts):
        progress("Checking rows", done, len(plan.posts))
        reader.add(rows)
    mark_existing(report.entries)
    _check_times(report, is_export=plan.is_export)
    if reader.staggered:
        report.notes.append("A thread goes out in one go, so the times of its later rows were left out.")
    if reader.repeats:
        report.notes.append(f"Rows that repeat an earlier row were left out: {_some(reader.repeats)}.")
    report.errors.sort(key=lambda error: error.row)
    return report


def mark_existing(entries: list[Entry]) -> None:
    """Those imported before, whatever became of them, and those that a draft with the same time equals."""
    for start in range(0, len(entries), _BATCH):
        batch = entries[start : start + _BATCH]
        hashes = [repeat_hash(entry.content) for entry in batch]
        keyed = Draft.objects.filter(
            account__in={entry.account.pk for entry in batch},
            import_key__gt="",  # lets the partial index serve
            import_key__in=[entry.key for entry in batch],
        )
        imported = set(keyed.values_list("account_id", "import_key"))
        alike = Draft.objects.filter(repeat_hash__in=hashes)
        written = {
            (account_id, digest, at and at.replace(microsecond=0))
            for account_id, digest, at in alike.values_list("account_id", "repeat_hash", "scheduled_for")
        }
        for entry, digest in zip(batch, hashes, strict=True):
            account_id = entry.account.pk
            entry.exists = (account_id, entry.key) in imported or (
                account_id,
                digest,
                entry.planned_for,
            ) in written


@dataclass
class _Reader:
    actor: Actor
    order: DateOrder | None
    report: Report
    may_ask_x: bool
    accounts: dict[str, Account | PostdeskError] = field(default_factory=dict)
    seen: set[tuple[int, str]] = field(default_factory=set)
    repeats: list[int] = field(default_factory=list)
    staggered: bool = False

    def add(self, rows: list[Row]) -> None:
        errors_before = len(self.report.errors)
        if (account := self._account_of(rows)) is None:
            return
        planned_for = self._time_of(rows, account)
        parts = tuple(self._parts(rows, account))
        if len(self.report.errors) > errors_before:
            return
        try:
            content = exported.content_of(rows[0].extras, parts)
            if content != Content(parts[:1]):  # or all of it has been checked already
                content = checked(account, content)
        except PostdeskError as error:
            self._refuse(rows[0], error)
            return
        key = _key(content, planned_for)
        if (account.pk, key) in self.seen:
            self.repeats.append(rows[0].number)
        else:
            self.seen.add((account.pk, key))
            self.report.entries.append(
                Entry([row.number for row in rows], account, content, planned_for, key)
            )

    def account_named(self, handle: str) -> Account:
        real = [account for account in lookup.usable_by(self.actor) if not account.is_sandbox]
        if not handle and len(real) > 1:
            handles = ", ".join(map(str, real))
            raise invalid(f"Some rows name no account. Choose one for them (--account), from: {handles}.")
        try:
            return lookup.find(self.actor, handle)
        except PostdeskError:
            nameless = next((account for account in real if not account.handle), None)
            if nameless is None or not handle:
                raise
        if self.may_ask_x:
            return lookup.resolve(self.actor, handle)
        self.report.notes.append(
            f"{quoted(handle)} is taken to be the account of the environment's keys. The import will ask X."
        )
        return nameless

    def _account_of(self, rows: list[Row]) -> Account | None:
        named = [row for row in rows if row.account] or rows[:1]
        first = self._find(named[0].account)
        for row in named:
            found = self._find(row.account)
            if isinstance(found, Account) and found != first:
                found = invalid(f"Its thread began on {first}. Use that account, or another thread name.")
            if isinstance(found, PostdeskError):
                self._refuse(row, found)
                return None
        return first if isinstance(first, Account) else None

    def _find(self, handle: str) -> Account | PostdeskError:
        if handle not in self.accounts:
            try:
                self.accounts[handle] = self.account_named(handle)
            except PostdeskError as error:
                self.accounts[handle] = error
        return self.accounts[handle]

    def _time_of(self, rows: list[Row], account: Account) -> datetime | None:
        first = None
        for row in rows:
            # A later row that only repeats the thread's day adds nothing.
            if not (row.date or row.time) or (
                row is not rows[0] and not row.time and row.date == rows[0].date
            ):
                continue
            try:
                named = row.time_zone or rows[0].time_zone
                zone = dates.read_zone(named) if named else account.zone
                moment = dates.read_moment(row.date, row.time, zone, self.order).replace(microsecond=0)
            except PostdeskError as error:
                self._refuse(row, error)
                continue
            first = first or moment
            self.staggered |= moment != first
            if abs(moment - first) > _THREAD_SPAN:
                fix = "Empty this row's time, or give it another thread name."
                self._refuse(
                    row, invalid(f"Its thread goes out at {iso_local(first, account.time_zone)}. {fix}")
                )
        return first

    def _parts(self, rows: list[Row], account: Account) -> Iterator[PartContent]:
        for row in rows:
            try:
                part = PartContent(
                    row.text, (*_stored_media(row), *_media(row)), exported.poll_of(row.extras)
                )
                yield checked(account, Content((part,))).parts[0]
            except PostdeskError as error:
                self._refuse(row, error)

    def _refuse(self, row: Row, error: PostdeskError) -> None:
        self.report.errors.append(RowError(row.number, error.message, isinstance(error, dates.AmbiguousDate)))


def _stored_media(row: Row) -> Iterator[Media]:
    for sha256, alt_text in exported.files_of(row.extras):
        if (file := library.find(sha256)) is None:
            raise invalid(
                f"Its file {quoted(sha256[:12])} is not in the media library. "
                "Add the file under Media, or empty media_hashes to do without it."
            )
        yield Media(sha256, MediaKind(file.kind), alt_text)


def _media(row: Row) -> tuple[Media, ...]:
    urls = [url.rstrip(",;") for url in row.media_url.split()]
    if row.alt_text and not urls:
        raise invalid("It has alt_text but no media_url. Add the file's address, or remove the alt text.")
    for url in urls:
        if not is_web_address(url):
            raise invalid(
                f"The media_url {quoted(url)} is not a web address. Give one that starts with https://."
            )
    alts = row.alt_text.split("\n") if len(urls) > 1 and row.alt_text else [row.alt_text] * len(urls)
    if len(alts) != len(urls):
        raise invalid(f"It has {len(urls)} files. Give alt_text one line for each.")
    return tuple(Media(url, MediaKind.IMAGE, alt) for url, alt in zip(urls, alts, strict=True))


def is_web_address(url: str) -> bool:
    try:
        address = urlsplit(url)
    except ValueError:
        return False
    return address.scheme in ("http", "https") and bool(address.hostname) and url.isprintable()


def _key(content: Content, planned_for: datetime | None) -> str:
    """It is stored, and depends on nothing that saving the file another way would change."""
    parts = [[part.text, [[each.sha256, each.alt_text] for each in part.media]] for part in content.parts]
    essence = [parts, planned_for and iso_utc(planned_for)]
    if content.reply_to or content.quote_of or any(part.poll for part in content.parts):
        essence.append(repeat_hash(content))
    return hashlib.sha256(json.dumps(essence).encode()).hexdigest()


def _check_times(report: Report, *, is_export: bool) -> None:
    """A row imported before may be in the past by now, and so may any row of an export."""
    now, passed = timezone.now(), []
    for entry in report.new:
        if entry.planned_for is None or entry.planned_for >= now:
            entry.scheduled_for = entry.planned_for
        elif is_export:
            passed.append(entry.rows[0])
        else:
            when = iso_local(entry.planned_for, entry.account.time_zone)
            message = f"{when} is in the past ({entry.account.time_zone}). Give a later time, or none."
            report.errors.append(RowError(entry.rows[0], message))
    if passed:
        report.notes.append(f"Rows whose time has passed arrive without one: {_some(passed)}.")


def _some(rows: list[int], most: int = 10) -> str:
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return ", ".join(map(str, rows[:most])) + more
