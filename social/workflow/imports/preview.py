"""What a file would add, and what is wrong with it. Nothing here saves a draft or downloads media."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content, Media, MediaKind, PartContent
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.networks import DEFAULT
from social.contract.plans import Choices, DateOrder, RowError
from social.contract.times import iso_local
from social.kernel.plans import dates, exported
from social.kernel.plans.reading import plan_of, read_table
from social.kernel.plans.tables import ANY_NETWORK, Row
from social.kernel.times import localise, next_slot
from social.kernel.validation import normalise
from social.models import Account
from social.workflow.accounts import lookup
from social.workflow.drafts import siblings, timing
from social.workflow.drafts.preflight import checked
from social.workflow.imports import destinations, earlier, mappings
from social.workflow.imports.report import Entry, Progress, Report, no_progress, some
from social.workflow.media import library

# Plans often stagger a thread's rows by a minute each. Further apart, they are not one thread.
_THREAD_SPAN = timedelta(hours=1)


def check(
    actor: Actor,
    data: bytes,
    handle: str = "",
    order: DateOrder | None = None,
    progress: Progress = no_progress,
    *,
    may_ask_x: bool = False,
    choices: Choices | None = None,
) -> Report:
    """`handle` is the account of rows that name none. A fault of the whole file is raised.

    With `may_ask_x`, X is asked whose the environment's keys are, if a handle cannot be placed otherwise.
    """
    actor.require(Right.WRITE)
    progress("Reading the file", 0, 0)
    choices, table = choices or Choices(), read_table(data)
    columns = mappings.remembered(table) if choices.columns is None else choices.columns
    peers = lookup.peers_by_network(actor, handle)
    plan = plan_of(table, columns, list(peers) or [DEFAULT.name])
    # Its parent's id means nothing in another database, and alone it would be a post of its own.
    if following := [post[0].number for post in plan.posts if exported.is_follow_up(post[0].extras)]:
        plan.posts = [post for post in plan.posts if not exported.is_follow_up(post[0].extras)]
        plan.notes.append(f"Follow-ups were left out: {some(following)}. Add each on its parent's page.")
    threads = [[row.number for row in post] for post in plan.posts if len(post) > 1]
    report = Report(errors=plan.errors, notes=plan.notes, columns=plan.columns, table=table, threads=threads)
    if columns and choices.columns is None:
        chosen = (f"{quoted(c.name)} as {c.read_as or 'left out'}" for c in plan.columns if c.is_chosen)
        report.notes.append(f"Choices remembered for these columns: {', '.join(chosen)}.")
    proof = dates.evident_order(row.date or row.time for post in plan.posts for row in post)
    if proof and not order:
        order = proof[0]
        report.notes.append(f"Dates were read {order}, since {quoted(proof[1])} can mean nothing else.")
    elif plan.order_named and not order:
        order, pattern = plan.order_named
        report.notes.append(f"Dates were read {order}, as {quoted(pattern)} in their column's name says.")
    reader = _Reader(actor, order, report, may_ask_x, choices, peers)
    if handle or any(map(_needs_own_account, plan.posts)):
        reader.accounts[""] = reader.account_named(handle)
    for done, rows in enumerate(plan.posts):
        progress("Checking rows", done, len(plan.posts))
        reader.add(rows)
    earlier.mark_existing(report.entries)
    earlier.mark_similar(actor, report, choices.similar)
    _check_times(report, is_export=plan.is_export)
    _give_slots(report)
    if wordless := [entry.rows[0] for entry in report.new if not entry.content.parts[0].text]:
        report.notes.append(f"Rows with media and no text: {some(wordless)}.")
    if reader.staggered:
        report.notes.append("A thread goes out in one go, so the times of its later rows were left out.")
    if reader.repeats:
        report.notes.append(f"Rows that repeat an earlier row were left out: {some(reader.repeats)}.")
    if grouped := [members[0].rows[0] for members in destinations.together(report.new)]:
        report.notes.append(f"Rows for several accounts, whose drafts are reviewed as one: {some(grouped)}.")
    report.errors = sorted(dict.fromkeys(report.errors), key=lambda error: error.row)
    return report


def _needs_own_account(rows: list[Row]) -> bool:
    if any(row.account or row.is_broken for row in rows):
        return False
    return any(row.networks is None or {ANY_NETWORK, DEFAULT.name} & set(row.networks) for row in rows)


@dataclass
class _Reader:
    actor: Actor
    order: DateOrder | None
    report: Report
    may_ask_x: bool
    choices: Choices
    peers: dict[str, list[Account]]
    accounts: dict[str, Account | PostdeskError] = field(default_factory=dict)
    seen: set[tuple[int, str]] = field(default_factory=set)
    groups: dict[str, tuple[int, set[int]]] = field(default_factory=dict)  # by key, with their accounts' ids
    repeats: list[int] = field(default_factory=list)
    staggered: bool = False
    has_old_imports: bool = field(default_factory=earlier.any_from_first_release)

    def add(self, rows: list[Row]) -> None:
        """One post or thread, for each of its accounts or for none."""
        if any(row.is_broken for row in rows) or not (by_account := self._accounts_of(rows)):
            return
        lead = next(iter(by_account))  # one moment for all, whatever their zones
        found = [self._entry(own, account, lead, len(by_account)) for account, own in by_account.items()]
        if not all(found):
            return
        entries = []
        for entry in filter(None, found):
            if (entry.account.pk, entry.key) in self.seen:
                self.repeats += {entry.rows[0]} - set(self.repeats[-1:])
            else:
                self.seen.add((entry.account.pk, entry.key))
                entries.append(entry)
        self.report.entries += entries
        if len(by_account) > 1 or rows[0].networks:
            self._group(entries)

    def _group(self, entries: list[Entry]) -> None:
        """Those for one time, with any earlier row that has the same words and time for another network."""
        for when in dict.fromkeys((entry.planned_for, entry.slot_from) for entry in entries):
            members = [entry for entry in entries if (entry.planned_for, entry.slot_from) == when]
            accounts = {entry.account.pk for entry in members}
            group = self.groups.get(members[0].key)
            if group is None or group[1] & accounts:
                group = members[0].rows[0], set()
            group[1].update(accounts)
            for entry in members:
                entry.group_key, self.groups[entry.key] = group[0], group

    def _entry(self, rows: list[Row], account: Account, lead: Account, among: int) -> Entry | None:
        errors_before = len(self.report.errors)
        when = self._time_of(rows, lead)
        parts = tuple(self._parts(rows, account, among))
        if len(self.report.errors) > errors_before:
            return None
        try:
            with siblings.naming(account, among=among):
                content = exported.content_of(rows[0].extras, parts)
                if content != Content(parts[:1]):  # or all of it has been checked already
                    content = checked(account, content)
        except PostdeskError as error:
            self._refuse(rows[0], error)
            return None
        numbers = [row.number for row in rows for _ in range(1 + len(row.next_parts))]
        key = earlier.key_of(content, when)
        entry = Entry(numbers, account, content, when if isinstance(when, datetime) else None, key)
        entry.slot_from = None if isinstance(when, datetime) else when
        entry.tags = tuple(dict.fromkeys(tag for row in rows for tag in row.tags))
        if self.has_old_imports:
            self._recall_first_release(entry, rows)
        return entry

    def _recall_first_release(self, entry: Entry, rows: list[Row]) -> None:
        former = [row.former for row in rows if row.former]
        if len(former) < len(rows) or not any(row.text or row.media for row in former):
            return
        content = normalise(Content(tuple(PartContent(row.text, _media(row)) for row in former)))
        timed = next((row for row in former if row.date or row.time), None)
        with suppress(PostdeskError):  # so it was refused then
            zone = _zone_of(timed or former[0], former[0], entry.account)
            at = dates.read_moment(timed.date, timed.time, zone, self.order) if timed else None
            entry.first_release_key = earlier.key_of(content, at and at.replace(microsecond=0))
            entry.text_was_misread = not rows[0].text.startswith(former[0].text)

    def account_named(self, handle: str) -> Account:
        real = [account for account in lookup.usable_by(self.actor) if not account.is_sandbox]
        if not handle and len(defaults := lookup.defaults_among(real)) > 1:
            handles = ", ".join(map(str, defaults))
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

    def _accounts_of(self, rows: list[Row]) -> dict[Account, list[Row]]:
        """Each account's own rows, with its network's texts. Empty after an error."""
        places = destinations.Destinations(self._find, self.peers)
        found: dict[Account, list[Row]] = {}
        # A row that does not say goes wherever the rest of its thread goes.
        said = tuple(dict.fromkeys(name for row in rows for name in row.networks or ()))
        row = rows[0]
        try:
            firsts: dict[str, list[Account]] = {}  # a thread may have rows and accounts for each network
            for row in (each for each in rows if each.account):
                accounts = [self._named(handle) for handle in destinations.handles_of(row)]
                for name in dict.fromkeys(each.net.name if said else ANY_NETWORK for each in accounts):
                    alike = [each for each in accounts if name in (ANY_NETWORK, each.net.name)]
                    if (first := firsts.setdefault(name, alike)) != alike:
                        fix = "Use that account, or another thread name."
                        raise invalid(f"Its thread began on {', '.join(map(str, first))}. {fix}")
            named = [account for first in firsts.values() for account in first]
            for row in rows:
                for account in places.of(row.networks or said, named):
                    text = row.texts.get(account.net.name, row.text) if said else row.text
                    found.setdefault(account, []).append(row if text == row.text else replace(row, text=text))
            destinations.require_used(named, found)
        except PostdeskError as error:
            self._refuse(row, error)
            return {}
        return found

    def _named(self, handle: str) -> Account:
        if isinstance(found := self._find(handle), PostdeskError):
            raise found.with_traceback(None)
        return found

    def _find(self, handle: str) -> Account | PostdeskError:
        if handle not in self.accounts:
            try:
                self.accounts[handle] = self.account_named(handle)
            except PostdeskError as error:
                self.accounts[handle] = error
        return self.accounts[handle]

    def _time_of(self, rows: list[Row], account: Account) -> date | None:
        """A moment, or the day from which on it takes a slot."""
        first: datetime | None = None
        day = None
        for row in rows:
            # A later row that only repeats the thread's day adds nothing.
            if not (row.date or row.time) or (
                row is not rows[0] and not row.time and row.date == rows[0].date
            ):
                continue
            try:
                moment = self._moment(row, _zone_of(row, rows[0], account))
            except PostdeskError as error:
                self._refuse(row, error)
                continue
            if not isinstance(moment, datetime):
                day = day or moment
                continue
            first = first or moment
            self.staggered |= moment != first
            if abs(moment - first) > _THREAD_SPAN:
                fix = "Empty this row's time, or give it another thread name."
                self._refuse(
                    row, invalid(f"Its thread goes out at {iso_local(first, account.time_zone)}. {fix}")
                )
        return first or day

    def _moment(self, row: Row, zone: ZoneInfo) -> date:
        try:
            return dates.read_moment(row.date, row.time, zone, self.order).replace(microsecond=0)
        except dates.NoTimeOfDay as lacking:
            if self.choices.use_slots:
                return lacking.day
            if self.choices.default_time is None:
                raise
            return localise(datetime.combine(lacking.day, self.choices.default_time), zone)

    def _parts(self, rows: list[Row], account: Account, among: int) -> Iterator[PartContent]:
        for row in rows:
            try:
                first = PartContent(row.text, (*_stored_media(row), *_media(row)), row.poll)
                with siblings.naming(account, among=among):
                    parts = checked(account, Content((first, *map(PartContent, row.next_parts)))).parts
                yield from parts
            except PostdeskError as error:
                self._refuse(row, error)

    def _refuse(self, row: Row, error: PostdeskError) -> None:
        needs = isinstance(error, dates.AmbiguousDate), isinstance(error, dates.NoTimeOfDay)
        self.report.errors.append(RowError(row.number, error.message, *needs))


def _zone_of(row: Row, first: Row, account: Account) -> ZoneInfo:
    named = row.time_zone or first.time_zone
    return dates.read_zone(named) if named else account.zone


def _stored_media(row: Row) -> Iterator[Media]:
    for sha256, alt_text in exported.files_of(row.extras):
        if (file := library.find(sha256)) is None:
            raise invalid(
                f"Its file {quoted(sha256[:12])} is not in the media library. "
                "Add the file under Media, or empty media_hashes to do without it."
            )
        yield Media(sha256, MediaKind(file.kind), alt_text)


def _media(row: Row) -> tuple[Media, ...]:
    return tuple(Media(url, MediaKind.IMAGE, alt_text) for url, alt_text in row.media)


def _check_times(report: Report, *, is_export: bool) -> None:
    """A row imported before may be in the past by now, and so may any row of an export."""
    now, passed = timezone.now(), []
    for entry in report.to_save:
        if entry.planned_for is None or entry.planned_for >= now:
            entry.scheduled_for = entry.planned_for
        elif is_export:
            passed.append(entry.rows[0])
        else:
            when = iso_local(entry.planned_for, entry.account.time_zone)
            message = f"{when} is in the past ({entry.account.time_zone}). Give a later time, or none."
            report.errors.append(RowError(entry.rows[0], message))
    if passed:
        report.notes.append(f"Rows whose time has passed arrive without one: {some(passed)}.")


def _give_slots(report: Report) -> None:
    """Each takes the first free slot on its day or after it. Earlier days choose first."""
    leads = _slot_takers(report)
    waiting = [
        (each.slot_from, each)
        for each in report.to_save
        if each.slot_from and leads.get(each.group_key, each) is each
    ]
    for account in {entry.account for _, entry in waiting}:
        weekly = [(slot.weekday, slot.time) for slot in account.slots.all()]
        taken = timing.taken_times(account, None)
        taken |= {
            each.scheduled_for for each in report.to_save if each.scheduled_for and each.account == account
        }
        taken -= {
            each.earlier.scheduled_for for each in report.updated if each.earlier and each.account == account
        }
        after = timezone.now()
        for day, entry in sorted(
            (each for each in waiting if each[1].account == account), key=lambda each: each[0]
        ):
            if day < timezone.localdate(timezone=account.zone):
                problem = f"{day} is in the past. Give a later day, or none."
            elif not weekly:
                problem = f"{account} has no weekly slots. Add some on its page, or choose a time of day."
            else:
                start = datetime.combine(day, time(), account.zone) - timedelta(seconds=1)
                entry.scheduled_for = next_slot(weekly, account.zone, max(after, start), taken)
                after = entry.scheduled_for or after
                problem = "" if entry.scheduled_for else f"{account} has no free slot. Choose a time of day."
            if problem:
                report.errors.append(RowError(entry.rows[0], problem, needs_time=True))
    for entry in report.to_save:
        entry.scheduled_for = leads.get(entry.group_key, entry).scheduled_for


def _slot_takers(report: Report) -> dict[int, Entry]:
    """A group goes out in one slot: that of the first of its accounts that has any."""
    groups = [members for members in destinations.together(report.to_save) if members[0].slot_from]
    slotted = {
        each for each in {entry.account for members in groups for entry in members} if each.slots.exists()
    }
    return {
        members[0].group_key: min(members, key=lambda entry: entry.account not in slotted)
        for members in groups
    }
