"""Decides what each column is read as, from its name, its cells and the user's choices."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import Column, ColumnChoices, ColumnView, NeedsMapping
from social.kernel.formulas import unguard
from social.kernel.plans import dates
from social.kernel.plans.cells import (
    ADDRESSES,
    NOTHING,
    OTHER_NETWORKS,
    TIMES,
    X_NAMES,
    Kind,
    is_flag,
    is_sentence,
    is_ticked,
    kind_of,
    words_of,
)
from social.kernel.plans.columns import NumberedCells
from social.kernel.plans.names import (
    HINTED,
    Name,
    is_text_of_network,
    networks_ticked,
    other_networks_in,
    read_name,
)
from social.kernel.plans.tables import Table

WHEN = (Column.SCHEDULED_FOR, Column.DATE, Column.TIME)
_REPEATABLE = (
    *(Column.LINK, Column.MEDIA_URL, Column.ALT_TEXT),
    *(Column.TAGS, Column.POLL_OPTIONS, Column.NEXT_PART),
    *(Column.FOR_NETWORK, Column.NETWORK_TEXT),
)
_NEVER_TEXT = (Kind.COUNTER, Kind.FORMAT, Kind.FLAG, Kind.NETWORK, Kind.FILE, *TIMES)
_LOOSEST_TEXT_NAME = 3  # "post" and "content" often head a title or a brief
_OF_A_POST = re.compile("tweet|post|caption|copy")
_SAMPLE = 100
_HALF_OF_DAY = re.compile(r"[ap]\.? ?m\.?", re.IGNORECASE)
_TWO_NUMBERS = re.compile(r"\d\d?[./]\d\d?")  # 3/14 or 9.30
_HANDLE = re.compile(r"@\w+|[^\W_]+_\w+")
_HOUR = re.compile(r"[012]?\d(?:[.,]?[0-5]\d)?")
# A spreadsheet's serial number, or Unix time in seconds or milliseconds, from about 2023 to 2036.
_COUNTED_TIME = re.compile(r"4[5-9]\d{3}(?:[.,]\d+)?|(?:1[7-9]|20)\d{8}(?:\d{3})?")
_ADDRESS = re.compile(r"https?://\S|\bwww\.\w", re.IGNORECASE)


@dataclass(eq=False)
class Source:
    """One column of the file."""

    at: int
    title: str
    name: Name
    cells: list[str]  # those that are filled
    read_as: Column | None = None
    is_chosen: bool = False
    question: str = ""

    @cached_property
    def sample(self) -> list[str]:
        return self.cells[:: len(self.cells) // _SAMPLE + 1]

    @cached_property
    def kinds(self) -> Counter[Kind]:
        return Counter(map(kind_of, self.sample))

    def share(self, *kinds: Kind) -> float:
        return sum(self.kinds[kind] for kind in kinds) / max(len(self.sample), 1)

    def cell(self, cells: Sequence[str]) -> str:
        return cells[self.at] if self.at < len(cells) else ""

    @property
    def is_prose(self) -> bool:
        return self.share(Kind.PROSE) >= 0.3

    @property
    def sentences(self) -> float:
        return sum(map(is_sentence, self.sample)) / max(len(self.sample), 1)

    @property
    def length(self) -> float:
        return fmean(map(len, self.sample or [""]))

    @property
    def ticks_for(self) -> set[str]:
        """The networks of a column of yes and no."""
        networks = networks_ticked(self.title)
        return networks if networks and self.cells and all(map(is_flag, self.sample)) else set()

    @cached_property
    def networks(self) -> set[str]:
        """Those in its name that Postdesk posts to, besides X."""
        return other_networks_in(self.title)

    @property
    def has_addresses(self) -> bool:
        return bool(self.share(*ADDRESSES)) or any(map(_ADDRESS.search, self.cells))


@dataclass
class Layout:
    sources: list[Source]
    notes: list[str] = field(default_factory=list)
    zone: str = ""  # the one that a column's name gives

    def of(self, *columns: Column) -> list[Source]:
        return [source for source in self.sources if source.read_as in columns]

    def views(self) -> list[ColumnView]:
        return [
            ColumnView(
                f"#{each.at + 1}",
                each.title,
                tuple(each.cells[:3]),
                each.read_as,
                each.is_chosen,
                each.question,
            )
            for each in self.sources
            if each.cells or each.is_chosen
        ]

    def stop(self, message: str) -> NeedsMapping:
        return NeedsMapping(message, self.views())


def lay_out(
    table: Table, chosen: ColumnChoices, reserved: set[str], networks: Collection[str] = ()
) -> Layout:
    """`reserved` names columns that are read elsewhere. Raises `NeedsMapping` if the text is in doubt.

    A column for a network other than X is read only if that is among `networks`.
    """
    layout = Layout([each for each in _sources(table) if each.title not in reserved])
    for key, column in chosen.items():
        source = _named(layout.sources, key)
        source.read_as, source.is_chosen = column, True
    for column in set(Column).difference(_REPEATABLE):
        if len(both := layout.of(column)) > 1:
            raise layout.stop(f"{_titles(both)} are both set to {column}. Choose one of them.")
    for source in layout.of(Column.FOR_NETWORK, Column.NETWORK_TEXT):
        if not source.networks:
            raise layout.stop(
                f"The column {quoted(source.title)} names no network. Name it as in “Bluesky text”."
            )
    taken = {source.read_as for source in layout.sources} - set(_REPEATABLE)
    if taken & {Column.SCHEDULED_FOR, Column.DATE}:
        taken |= {Column.SCHEDULED_FOR, Column.DATE}
    for source in layout.sources:
        if not source.is_chosen:
            guess = _by_name(source) if table.header else _by_cells(source)
            if guess is None and not source.networks.isdisjoint(networks):
                guess = _of_network(source)
            source.read_as = None if guess in taken else guess
    for column in set(Column).difference(_REPEATABLE):
        _keep_surest(layout.of(column), column)
    _drop_unfounded(layout)
    if not layout.of(Column.TEXT):
        _find_text(layout, has_header=bool(table.header))
    _heed_zone(layout)
    return layout


def ask_about_the_rest(layout: Layout, lines: list[NumberedCells]) -> None:
    """Stops for a column that is left out although, in these rows, it holds times, links or media."""
    unused = []
    for source in layout.sources:
        if source.read_as or not (cells := _filled(source.at, lines)):
            continue
        unused.append(source)
        if not source.is_chosen and not source.question and (held := _worth_keeping(source, cells, layout)):
            source.question = f"The column {quoted(source.title)} holds {held}, which would be left out."
        if not source.is_chosen and _may_choose_rows(source, layout):
            source.question = f"The column {quoted(source.title)} may say which network each row is for."
    if questions := dict.fromkeys(source.question for source in layout.sources if source.question):
        raise layout.stop(" ".join(list(questions)[:10]))
    if unused:
        layout.notes.append(
            f"Columns that are not imported: {', '.join(quoted(s.title) for s in unused[:30])}."
        )


def _sources(table: Table) -> list[Source]:
    width = len(table.header) or max((len(cells) for _, cells in table.lines), default=0)
    names = [name.strip() for name in table.header] or [""] * width
    return [
        Source(at, name or f"Column {_letter(at)}", read_name(name), _filled(at, table.lines))
        for at, name in enumerate(names)
    ]


def _filled(at: int, lines: list[NumberedCells]) -> list[str]:
    cells = (unguard(cells[at].strip()) for _, cells in lines if at < len(cells))
    return [cell for cell in cells if cell and (cell.casefold() not in NOTHING or cell.isalpha())]


def _letter(at: int) -> str:
    return (_letter(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


def _titles(sources: Sequence[Source]) -> str:
    return "The columns " + " and ".join(quoted(source.title) for source in sources[:2])


def _named(sources: list[Source], key: str) -> Source:
    wanted, name = key.strip().casefold(), read_name(key)
    for found in (
        [each for each in sources if wanted in (each.title.casefold(), f"#{each.at + 1}")],
        [each for each in sources if name.plain and each.name == name],
        [each for each in sources if wanted in (_letter(each.at).lower(), str(each.at + 1))],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            raise invalid(
                f"Several columns are named {quoted(key)}. Give its letter, as {_letter(found[0].at)}."
            )
    known = ", ".join(quoted(source.title) for source in sources[:30])
    raise invalid(f"There is no column {quoted(key)}. The file has: {known}.")


def _by_name(source: Source) -> Column | None:
    """What its name suggests, if its cells agree. The text is chosen later, from among all columns."""
    name, share = source.name, source.share
    if not source.cells:  # an empty column of ticks says that no row is for X
        return Column.FOR_X if name.column is Column.FOR_X else None
    if networks := source.ticks_for:
        return Column.FOR_X if networks & X_NAMES else None
    if name.column is Column.FOR_X:
        return Column.FOR_X if share(Kind.FLAG, Kind.COUNTER, Kind.NETWORK) >= 0.5 else None
    if name.column is Column.ACCOUNT and all(map(_HANDLE.fullmatch, source.sample)):
        return Column.ACCOUNT  # though bakery_x has a network's name in it
    if name.column in (None, Column.ACCOUNT, Column.MEDIA_URL) and share(Kind.NETWORK) > 0.5:
        ticks = all(cell.casefold() == "x" for cell in source.cells)
        return None if name.is_aside or name.for_others or ticks else Column.PLATFORM
    if name.plain == "tag" and (share(Kind.DAY, Kind.COUNTER) > 0.5 or dates.is_weekday(source.cells[0])):
        return Column.DATE if share(Kind.DAY) else None  # German for day
    match name.column:
        case Column.SCHEDULED_FOR | Column.DATE | Column.TIME:
            if share(Kind.CLOCK) > 0.5:
                return Column.TIME
            if name.is_sure:
                is_tick = share(Kind.FLAG) == 1 or (name.rank and all(map(dates.is_weekday, source.sample)))
                return None if is_tick else name.column
            return name.column if share(Kind.DAY) >= 0.5 else None
        case Column.LINK if name.plain.startswith("url") and share(Kind.MEDIA) > 0.5:
            return Column.MEDIA_URL
        case Column.LINK | Column.MEDIA_URL:
            certain = name.column is Column.MEDIA_URL and name.rank == 0
            return name.column if certain or source.has_addresses else None
        case Column.PLATFORM:
            return name.column if name.rank == 0 or share(Kind.NETWORK) else None
        case Column.POLL_OPTIONS:
            is_other = share(Kind.FLAG) == 1 or (not name.is_sure and source.sentences > 0.5)
            return None if is_other and not name.number and name.rank else name.column
        case Column.NEXT_PART:
            return name.column if share(*_NEVER_TEXT) < 0.5 else None
    return None if name.column is Column.TEXT else name.column


def _of_network(source: Source) -> Column | None:
    if source.ticks_for:
        return Column.FOR_NETWORK
    is_text = source.name.for_others and source.is_prose and is_text_of_network(source.title)
    return Column.NETWORK_TEXT if is_text else None


def _by_cells(source: Source) -> Column | None:
    shares = {
        Column.DATE: source.share(Kind.DAY),
        Column.TIME: source.share(Kind.CLOCK),
        Column.MEDIA_URL: source.share(Kind.MEDIA),
        Column.LINK: 0 if source.share(Kind.MEDIA) else source.share(Kind.LINK),
        Column.PLATFORM: source.share(Kind.NETWORK),
    }
    return next((column for column, share in shares.items() if share > 0.5), None)


def _keep_surest(rivals: list[Source], column: Column) -> None:
    ranks = {each: HINTED if each.name.column is not column else each.name.rank for each in rivals}
    best = [source for source in rivals if ranks[source] == min(ranks.values())]
    for source in rivals:
        if best != [source]:
            source.read_as = None
        if len(best) > 1 and source in best:
            source.question = f"{_titles(best)} could both be {column}."


def _drop_unfounded(layout: Layout) -> None:
    """A Duration is a poll's only beside its options. An image's description may be a brief for making it."""
    files = max((len(source.cells) for source in layout.of(Column.MEDIA_URL)), default=0)
    for source in layout.of(Column.POLL_MINUTES, Column.ALT_TEXT):
        if source.read_as is Column.ALT_TEXT:
            unfounded = source.name.is_sure and source.name.rank > 0 and len(source.cells) > files
        else:
            unfounded = not source.name.is_sure and not layout.of(Column.POLL_OPTIONS)
        if unfounded and not source.is_chosen:
            source.read_as = None


def _find_text(layout: Layout, *, has_header: bool) -> None:
    free = [each for each in layout.sources if not each.read_as and not each.is_chosen]
    prose = [each for each in free if each.is_prose and not (each.name.is_aside or each.name.for_others)]
    named = [
        each
        for each in free
        if each.name.column in (Column.TEXT, Column.FOR_X)
        and (each.name.rank == 0 or each.share(*_NEVER_TEXT) < 0.8)
    ]
    sure = [each for each in named if each.name.is_sure]
    short = [each for each in sure if each.cells and (each.name.rank < _LOOSEST_TEXT_NAME or not prose)]
    is_plan = bool(layout.of(*WHEN, Column.PLATFORM))
    # A Description or a Body is a post only in a file that is a plan by its other columns.
    hinted = [each for each in named if each.is_prose and (is_plan or _OF_A_POST.search(each.name.plain))]
    found = [each for each in sure if each.is_prose] or short or hinted
    if not found and len(prose) == 1 and not sure:
        is_list = not has_header and len(layout.sources) == 1 and all(map(is_sentence, prose[0].sample))
        found = prose if is_plan or is_list else []
    if not found and not prose:
        found = sure[:1]  # a plan of pictures alone
    filled = [each for each in free if each.cells]
    if not found and not has_header and is_plan and len(filled) == 1 and filled[0].share(Kind.LABEL) == 1:
        found = filled  # short posts, and nothing else that could be the text
    if not found:
        for source in prose:
            source.question = "It may be the text."
        raise layout.stop(
            "No column is named text, and the cells leave doubt about which it is. "
            "Choose it, or put a row of column names above the posts, such as: text, scheduled_for."
        )
    for_x = [each for each in found if each.name.for_x]
    general = [each for each in found if not each.name.for_x]
    text = _surest_text(layout, for_x or general)
    if rival := next((each for each in prose if _outweighs(each, text)), None):
        raise _either(layout, text, rival)
    text.read_as = Column.TEXT
    if for_x and len(general) == 1 and general[0].name.is_sure:
        general[0].read_as = Column.TEXT  # for rows with no words of their own for X
    if has_header and (len(found) > 1 or not found[0].name.is_sure):
        titles = ", or else ".join(quoted(each.title) for each in texts(layout))
        layout.notes.append(f"The text was taken from {titles}.")


def texts(layout: Layout) -> list[Source]:
    """The first that is filled holds a row's text."""
    return sorted(layout.of(Column.TEXT), key=lambda source: not source.name.for_x)


def _surest_text(layout: Layout, found: list[Source]) -> Source:
    first, *rest = sorted(found, key=lambda source: source.name.rank)
    if rest:
        close = first.name.rank + 1 == rest[0].name.rank == _LOOSEST_TEXT_NAME
        if first.name.rank == rest[0].name.rank or (close and rest[0].length > first.length):
            raise _either(layout, first, rest[0])
    return first


def _outweighs(other: Source, text: Source) -> bool:
    """As whole sentences under Body do the working titles under Post or Tweet."""
    is_loose = text.name.rank >= _LOOSEST_TEXT_NAME or (text.name.rank > 0 and not text.is_prose)
    fuller = other.sentences > 0.5 and not text.sentences and other.length > 1.5 * text.length
    return is_loose and fuller and other.name.column is Column.TEXT and not text.name.for_x


def _either(layout: Layout, one: Source, other: Source) -> NeedsMapping:
    one.question = other.question = "It may be the text."
    return layout.stop(f"{_titles([one, other])} could both be text. Choose one.")


def _heed_zone(layout: Layout) -> None:
    for source in layout.of(*WHEN):
        if named := dates.zone_in(source.title, hints_only=source.name.rank < HINTED):
            try:
                layout.zone = dates.read_zone(named).key
                layout.notes.append(f"Times were read in {named}, as {quoted(source.title)} says.")
            except PostdeskError:
                if not source.is_chosen and not layout.of(Column.TIME_ZONE):
                    source.question = (
                        f"The column {quoted(source.title)} names a time zone that may mean several. "
                        "Map it to read it in the account's zone, "
                        "or give the zone in a time_zone column, as America/New_York."
                    )


def _may_choose_rows(source: Source, layout: Layout) -> bool:
    """As a Format column does that says "Instagram reel", or marks for Facebook with no ticks for X."""
    if layout.of(Column.PLATFORM, Column.FOR_X, Column.FOR_NETWORK):
        return False
    if source.ticks_for:
        return any(map(is_ticked, source.sample))
    if networks_ticked(source.title) & OTHER_NETWORKS and source.share(Kind.LABEL, Kind.FORMAT) > 0.5:
        return not any(each.name.for_x for each in texts(layout))
    networks = (cell for cell in source.sample if kind_of(cell) is Kind.NETWORK)
    return source.share(Kind.NETWORK) >= 0.3 and any(
        OTHER_NETWORKS & set(words_of(cell)) for cell in networks
    )


def _worth_keeping(source: Source, cells: list[str], layout: Layout) -> str:
    distinct = list(dict.fromkeys(cells))
    is_hour = source.name.column is Column.TIME and not layout.of(Column.TIME)
    if all(map(_HALF_OF_DAY.fullmatch, distinct)) or (is_hour and all(map(_HOUR.fullmatch, distinct))):
        return "times"
    if source.name.column in WHEN and all(map(_TWO_NUMBERS.fullmatch, distinct)):
        return "times"
    if not layout.of(*WHEN) and all(map(_COUNTED_TIME.fullmatch, distinct)):
        return "times"
    # A single time among thousands of rows counts, but only short cells with a digit can be one.
    short = [
        cell for cell in distinct if len(cell) < 80 and not cell.isdecimal() and re.search(r"[\d.]", cell)
    ]
    kinds = set(map(kind_of, short[:: len(short) // (10 * _SAMPLE) + 1]))
    if kinds & set(TIMES) or dates.are_partial(distinct[:_SAMPLE]):
        return "times"
    if kinds & {Kind.MEDIA, Kind.FILE}:
        return "media"
    return "links" if Kind.LINK in kinds or any(map(_ADDRESS.search, distinct)) else ""
