"""Turns the cells of one line into the post that they describe."""

import re
from collections.abc import Sequence
from dataclasses import replace

from social.contract.content import DEFAULT_POLL_MINUTES, Poll
from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.networks import DEFAULT, NETWORKS
from social.contract.plans import Column
from social.kernel.characters import compose
from social.kernel.formulas import unguard
from social.kernel.links import link_identity, link_spans
from social.kernel.plans import cells as lists
from social.kernel.plans import exported, first_release, mapping
from social.kernel.plans.tables import ANY_NETWORK, UNCALCULATED, Row
from social.kernel.validation import unify_line_ends

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!)")
# Text copied from a web page is full of these. French punctuation has them on purpose.
_STRAY_NO_BREAK_SPACE = re.compile(r"(?<!«)\xa0(?![:;!?»%€])")
_WORDS = (Column.TEXT, Column.NETWORK_TEXT, Column.ALT_TEXT, Column.NEXT_PART, Column.POLL_OPTIONS)
_AS_WRITTEN = (Column.MEDIA_URL, Column.LINK, Column.TAGS)


class RowReader:
    def __init__(self, layout: mapping.Layout, header: Sequence[str], *, is_export: bool) -> None:
        self._sources = {column: layout.of(column) for column in Column}
        self._sources[Column.TEXT] = mapping.texts(layout)
        self._for_others = [each for each in layout.sources if each.name.for_others and not each.is_chosen]
        self._zone, self._exact = layout.zone, is_export
        self._extras = {name: at for at, name in enumerate(header) if is_export and name in exported.COLUMNS}
        self._former = {} if is_export else first_release.positions(header)

    def networks(self, cells: Sequence[str]) -> set[str] | None:
        """Those that the row is for. None if it does not say."""
        if platform := self._one(Column.PLATFORM, cells):
            return lists.networks_named(platform)
        for_x, ticks = self._is_for_x(cells), self._sources[Column.FOR_NETWORK]
        found = set(self._own_texts(cells)).difference(*(each.networks for each in ticks))
        for source in ticks:
            if lists.is_ticked(source.cell(cells), source.title):
                found |= source.networks
        if (
            for_x is None
            and ticks
            and (any(each.cell(cells).strip() for each in ticks) or not self.thread(cells))
        ):
            return found
        if for_x is None:
            return found | {ANY_NETWORK} if found else None
        return found | ({DEFAULT.name} if for_x else set())

    def _is_for_x(self, cells: Sequence[str]) -> bool | None:
        elsewhere = [each for each in self._for_others if each.cell(cells).strip()]
        for source in self._sources[Column.FOR_X]:
            if source.cell(cells).strip() or elsewhere or not self.thread(cells):
                return lists.is_ticked(source.cell(cells))
        # With a column of text for each network, an empty one for X says that it is not for X.
        if any(each.is_prose for each in elsewhere) and not self._text(cells):
            return False
        return None

    def thread(self, cells: Sequence[str]) -> str:
        sources = self._sources[Column.THREAD]
        return thread_name(sources[0].cell(cells)) if sources else ""

    def read(self, number: int, cells: Sequence[str]) -> Row | None:
        """None for a row with nothing in any column of ours."""
        when, date = self._one(Column.SCHEDULED_FOR, cells), self._one(Column.DATE, cells)
        if when and date and not when.startswith(date):
            raise invalid("It has both scheduled_for and date. Empty one of them.")
        extras = {
            name: unify_line_ends(unguard(cells[at])) for name, at in self._extras.items() if at < len(cells)
        }
        row = Row(
            number,
            extras if any(extras.values()) else {},
            text=_with_links(self._text(cells), self._all(Column.LINK, cells)),
            date=when or date,
            time=self._one(Column.TIME, cells),
            time_zone=self._one(Column.TIME_ZONE, cells),
            account=self._one(Column.ACCOUNT, cells),
            thread=thread_name(self._one(Column.THREAD, cells)),
            media=self._media(cells),
            poll=exported.poll_of(extras) or self._poll(cells),
            tags=lists.tags(self._all(Column.TAGS, cells)),
            next_parts=tuple(filter(None, self._all(Column.NEXT_PART, cells))),
        )
        if texts := self._texts(cells):
            links = self._all(Column.LINK, cells)
            row = replace(row, texts={name: _with_links(text, links) for name, text in texts.items()})
        if row == Row(number, {}):
            return None
        return replace(row, time_zone=row.time_zone or self._zone)

    def read_as_first_release(self, number: int, cells: Sequence[str]) -> Row:
        values = {
            column: self._clean(column, cells[at]) for column, at in self._former.items() if at < len(cells)
        }
        return Row(
            number,
            {},
            text=values.get(Column.TEXT, ""),
            date=values.get(Column.SCHEDULED_FOR) or values.get(Column.DATE, ""),
            time=values.get(Column.TIME, ""),
            time_zone=values.get(Column.TIME_ZONE, ""),
            media=first_release.media(values.get(Column.MEDIA_URL, ""), values.get(Column.ALT_TEXT, "")),
        )

    def _all(self, column: Column, cells: Sequence[str]) -> list[str]:
        return [self._clean(column, source.cell(cells)) for source in self._sources[column]]

    def _one(self, column: Column, cells: Sequence[str]) -> str:
        return next(filter(None, self._all(column, cells)), "")

    def _text(self, cells: Sequence[str]) -> str:
        """In a column of words for X alone, n/a says that there are none."""
        for source in self._sources[Column.TEXT]:
            text = self._clean(Column.TEXT, source.cell(cells))
            if text and not (source.name.for_x and text.casefold() in lists.BLANKS):
                return text
        return ""

    def _own_texts(self, cells: Sequence[str]) -> dict[str, str]:
        found = zip(self._sources[Column.NETWORK_TEXT], self._all(Column.NETWORK_TEXT, cells), strict=True)
        filled = [(source, text) for source, text in found if text and text.casefold() not in lists.BLANKS]
        return {name: text for source, text in filled for name in source.networks}

    def _texts(self, cells: Sequence[str]) -> dict[str, str]:
        """For the other networks. One with no words of its own takes the general ones before X's."""
        general = self._sources[Column.TEXT][1:]
        text = self._clean(Column.TEXT, general[0].cell(cells)) if general else ""
        return dict.fromkeys(NETWORKS.keys() - {DEFAULT.name} if text else (), text) | self._own_texts(cells)

    def _clean(self, column: Column, cell: str) -> str:
        if column in _WORDS and self._exact:
            return unify_line_ends(unguard(cell))
        cell = cell.strip()
        if cell == UNCALCULATED:
            raise invalid(
                f"Its {column} is a formula with no result. Open the file in a spreadsheet and save it."
            )
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise invalid(
                f"Its {column} is the spreadsheet error {cell}. Correct the formula, or type the value."
            )
        if column in _WORDS:
            return compose(_STRAY_NO_BREAK_SPACE.sub(" ", unify_line_ends(unguard(cell))))
        value = unguard(cell) if column in _AS_WRITTEN else compose(unguard(cell), "NFKC")
        is_literal = column is Column.ACCOUNT or (column is Column.TAGS and self._exact)
        return "" if value.casefold() in lists.NOTHING and not is_literal else value

    def _media(self, cells: Sequence[str]) -> tuple[tuple[str, str], ...]:
        files = [lists.addresses(cell) for cell in self._all(Column.MEDIA_URL, cells)]
        for url in (url for urls in files for url in urls):
            if not lists.is_web_address(url):
                raise invalid(
                    f"The media_url {quoted(url)} is not a web address. Give one that starts with https://."
                )
        alts, describers = self._all(Column.ALT_TEXT, cells), self._sources[Column.ALT_TEXT]
        if not any(alts) or (len(alts) == 1 and describers[0].name.number is None):
            return _described([url for urls in files for url in urls], "".join(alts))
        # Alt text 2 belongs to picture 2, even where picture 1 is empty.
        by_place = dict(zip(_places(describers), alts, strict=True))
        places = _places(self._sources[Column.MEDIA_URL])
        if len(files) == 1 and len(files[0]) > 1:
            files, places = [[url] for url in files[0]], list(range(1, len(files[0]) + 1))
        pairs = [(urls, by_place.pop(place, "")) for urls, place in zip(files, places, strict=True)]
        pairs += [([], alt) for alt in by_place.values()]
        return tuple(each for urls, alt in pairs for each in _described(urls, alt))

    def _poll(self, cells: Sequence[str]) -> Poll | None:
        options = self._all(Column.POLL_OPTIONS, cells)
        if len(options) == 1:
            options = [] if options[0].casefold() in lists.NOTHING else lists.poll_options(options[0])
        if not any(options):
            return None
        minutes = DEFAULT_POLL_MINUTES
        if lasts := self._one(Column.POLL_MINUTES, cells):
            minutes = lists.poll_minutes(lasts, self._sources[Column.POLL_MINUTES][0].title)
        return Poll(tuple(filter(None, options)), minutes)


def thread_name(cell: str) -> str:
    name = " ".join(compose(unguard(cell.strip()), "NFKC").casefold().split())
    return "" if name in lists.NOTHING else name


def _places(sources: list[mapping.Source]) -> list[int]:
    """By the numbers in their names if those tell them apart, and otherwise from left to right."""
    numbers = [1 if source.name.number is None else source.name.number for source in sources]
    return numbers if len(set(numbers)) == len(numbers) else list(range(1, len(sources) + 1))


def _described(urls: list[str], alt_text: str) -> tuple[tuple[str, str], ...]:
    if alt_text and not urls:
        raise invalid("It has alt_text but no media_url. Add the file's address, or remove the alt text.")
    has_bars = "\n" not in alt_text and alt_text.count("|") == len(urls) - 1
    separator = "||" if "||" in alt_text else "|" if has_bars else "\n"
    alts = alt_text.split(separator) if len(urls) > 1 else [alt_text]
    if any(alt.strip() for alt in alts[len(urls) :]):
        raise invalid(f"It has {len(urls)} files. Give alt_text one line for each.")
    return tuple((url, alt.strip()) for url, alt in zip(urls, alts + [""] * len(urls), strict=False))


def _with_links(text: str, cells: list[str]) -> str:
    for link in (link for cell in cells for link in lists.addresses(cell)):
        if not lists.is_link(link):
            raise invalid(
                f"The link {quoted(link)} is not a web address. Give one that starts with https://."
            )
        present = {link_identity(text[start:end]) for start, end in link_spans(text)}
        words = {form for word in text.split() for form in (word, word.strip("().,;:!?"))}
        if link_identity(link) not in present and link not in words:
            text = f"{text} {link}".lstrip(" ")
    return text
