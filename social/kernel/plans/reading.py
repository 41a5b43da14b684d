"""A file's rows, cleaned, and grouped into posts and threads."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.networks import DEFAULT, named
from social.contract.plans import MAX_BYTES, Column, ColumnChoices, ColumnView, DateOrder, RowError
from social.kernel.plans import dates, delimited, exported, mapping, published, threads
from social.kernel.plans.cells import is_divider
from social.kernel.plans.columns import NumberedCells
from social.kernel.plans.rows import RowReader, thread_name
from social.kernel.plans.tables import ANY_NETWORK, Row, Table, too_large

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)


@dataclass
class Plan:
    posts: list[list[Row]] = field(default_factory=list)  # a thread has several rows
    errors: list[RowError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_export: bool = False
    columns: list[ColumnView] = field(default_factory=list)
    order_named: tuple[DateOrder, str] | None = None  # by a column's name, with the pattern that it gives


def read_table(data: bytes) -> Table:
    if len(data) > MAX_BYTES:
        raise too_large()
    if not data.strip():
        raise invalid("The file is empty. Save the plan again, with column names and a row for each post.")
    if data.startswith((_ZIP, _OLD_OFFICE)):
        from social.kernel.plans import workbook

        return workbook.read(data) if data.startswith(_ZIP) else workbook.read_apart(data)
    return delimited.read(data)


def plan_of(table: Table, chosen: ColumnChoices, networks: Sequence[str] = (DEFAULT.name,)) -> Plan:
    """Only its rows for `networks`. A fault of the whole file is raised. Those of rows are in the plan."""
    is_export = exported.MARKS.issubset(table.header)
    has_dividers = len(table.header) > 1 and not is_export
    dividers = {number for number, cells in table.lines if has_dividers and is_divider(cells)}
    lines = [line for line in table.lines if line[0] not in dividers]
    if not lines:
        raise _no_posts()
    if not is_export:
        published.refuse_if_published(table)
    reserved = {*exported.COLUMNS, *exported.HISTORY} if is_export else set()
    layout = mapping.lay_out(replace(table, lines=lines), chosen, reserved, networks)
    if dividers:
        numbers = ", ".join(map(str, sorted(dividers)[:60]))
        layout.notes.append(f"Rows that only divide the plan were left out: {numbers}.")
    reader = RowReader(layout, table.header, is_export=is_export)
    plan = Plan(errors=table.errors + delimited.cut_texts(table, layout), is_export=is_export)
    wanted = _wanted(lines, reader, layout, plan, networks)
    lines = [line for line in lines if line[0] in wanted]
    broken = {error.row for error in plan.errors}
    mapping.ask_about_the_rest(layout, [line for line in lines if line[0] not in broken])
    plan.columns, plan.notes = layout.views(), table.notes + layout.notes
    plan.order_named = next(filter(None, (dates.order_in(s.title) for s in layout.of(*mapping.WHEN))), None)
    names = {reader.thread(cells) for number, cells in lines if number not in broken} - {""}
    rows = []
    for number, cells in lines:
        if number in broken:  # its cells may have slipped, so any of them may be its thread's name
            thread = next(filter(names.__contains__, map(thread_name, cells)), "")
            rows.append(Row(number, {}, thread=thread, is_broken=True))
        elif row := _row(reader, number, cells, plan):
            if number == table.lines[-1][0] and _is_total(row):
                plan.notes.append(f"Row {number} is a total, so it was left out.")
            else:
                rows.append(replace(row, networks=wanted[number]) if wanted[number] else row)
    plan.posts = threads.grouped(rows, plan.errors, plan.notes)
    if not plan.posts and not plan.errors:
        raise _no_posts()
    if any(source.name.plain.startswith("hashtag") for source in layout.of(Column.TAGS)):
        plan.notes.append(
            "Hashtags were kept as tags, which are not posted. To post them, put them in the text."
        )
    if more := layout.of(Column.NEXT_PART):
        plan.notes.append(f"{', '.join(quoted(each.title) for each in more)} continue each row as a thread.")
    return plan


def _wanted(
    lines: list[NumberedCells], reader: RowReader, layout: mapping.Layout, plan: Plan, networks: Sequence[str]
) -> dict[int, tuple[str, ...] | None]:
    """The rows to keep, by number, each with those of the networks that it says it is for."""
    kept: dict[int, tuple[str, ...] | None] = {}
    others, broken = Counter[str](), {error.row for error in plan.errors}
    of_thread: dict[str, set[str] | None] = {}
    platforms = layout.of(Column.PLATFORM)
    for number, cells in lines:
        try:
            said = set(networks) if number in broken else reader.networks(cells)
        except PostdeskError as error:
            plan.errors.append(RowError(number, error.message))
            said = set(networks)
        if thread := reader.thread(cells):  # a row that does not say goes where its thread goes
            said = of_thread[thread] = of_thread.get(thread) if said is None else said
        if said is None:
            kept[number] = None
        elif ours := tuple(name for name in (ANY_NETWORK, *networks) if name in said):
            kept[number] = ours
        else:
            others[platforms[0].cell(cells).strip() if platforms else ""] += 1
    listed = ", ".join(quoted(name) for name, _ in others.most_common(8) if name)
    which = f" ({listed})" if listed else ""
    if not kept:
        labels = " or ".join(named(name).label for name in networks)
        raise layout.stop(
            f"No row is for {labels}: all are for other networks{which}. Mark those that are for {labels}."
        )
    if count := others.total():
        rows = "1 row is for another network" if count == 1 else f"{count:,} rows are for other networks"
        layout.notes.append(f"{rows}{which}, and {'was' if count == 1 else 'were'} left out.")
    return kept


def _row(reader: RowReader, number: int, cells: list[str], plan: Plan) -> Row | None:
    try:
        row = reader.read(number, cells)
    except PostdeskError as error:
        plan.errors.append(RowError(number, error.message))
        return Row(number, {}, thread=reader.thread(cells), is_broken=True)
    with suppress(PostdeskError):  # 0.1.0 refused it, so it made no draft of it
        row = row and replace(row, former=reader.read_as_first_release(number, cells))
    return row


def _is_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(row.text)) and not (row.date or row.time or row.account or row.media)


def _no_posts() -> PostdeskError:
    return invalid("The file has column names but no posts. Add a row for each post.")
