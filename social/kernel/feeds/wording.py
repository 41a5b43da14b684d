"""The post that a template makes of an item."""

import re
from bisect import bisect_left
from collections.abc import Callable

from social.contract.errors import invalid
from social.contract.feeds import MAX_TEMPLATE, Item
from social.contract.ids import quoted
from social.kernel.length import cut_test
from social.kernel.validation import unify_line_ends

_FIELDS = ("{title}", "{link}", "{summary}")
_FIELD = re.compile(r"\{\s*\w[^{}\s]*\s*\}")
_LONGEST_WORD = 30  # past that it is a script without spaces, which may be cut anywhere


def checked(template: str) -> str:
    template = unify_line_ends(template).strip()
    if len(template) > MAX_TEMPLATE:
        raise invalid(f"The template has {len(template):,} characters. Shorten it to {MAX_TEMPLATE:,}.")
    used, choice = _FIELD.findall(template), "{title}, {link} or {summary}"
    if unknown := [each for each in used if each not in _FIELDS]:
        raise invalid(f"The template has {quoted(unknown[0])}, which is no field. Use {choice}.")
    if not used:
        raise invalid(f"The template would make the same post of every item. Put in {choice}.")
    return template


def post_for(template: str, item: Item, fits: Callable[[str], bool]) -> str:
    """With as much of the summary as fits. A title or a link is never cut, so it may still be too long."""

    def filled(summary: str) -> str:
        # An item without a title, as microblogs have them, is known by its text.
        title = item.title or ("" if "{summary}" in template else summary)
        values = dict(zip(_FIELDS, (title, item.link, summary), strict=True))
        return _tidy(_FIELD.sub(lambda field: values[field[0]], template))  # one pass: a value is not read

    whole = filled(item.summary)
    if whole == filled("") or fits(whole):
        return whole
    cuts = _cuts(item.summary)
    first_over = bisect_left(cuts, True, key=lambda end: not fits(filled(_shortened(item.summary, end))))
    return filled(_shortened(item.summary, cuts[first_over - 1]) if first_over else "")


def _cuts(text: str) -> list[int]:
    """Between words, and never inside a link or a character."""
    is_whole = cut_test(text)
    cuts: list[int] = []
    for word in re.finditer(r"\S+", text):
        if len(word[0]) > _LONGEST_WORD and "://" not in word[0]:
            cuts += filter(is_whole, range(word.start() + 1, word.end()))
        cuts.append(word.end())
    return cuts[:-1]


def _shortened(text: str, end: int) -> str:
    kept = text[:end].rstrip(" .,;:…")
    return kept + (" …" if "/" in kept.rpartition(" ")[2] else "…")  # or it would become part of a link


def _tidy(text: str) -> str:
    """Closes the gap that an empty field leaves."""
    lines = (re.sub(" +", " ", line).strip(" ") for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
