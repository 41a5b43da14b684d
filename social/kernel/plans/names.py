"""What a column's name says by itself."""

import re
from dataclasses import dataclass
from functools import lru_cache

from social.contract.plans import Column
from social.kernel.plans import vocabulary
from social.kernel.plans.cells import OTHER_NETWORKS, X_NAMES, networks_among, words_of

HINTED = 9  # the rank of a name that only has a telling word in it

_LONGEST = 150
_KNOWN: dict[str, tuple[Column | None, int]] = {
    name: (column, 1) for template in vocabulary.TEMPLATES.values() for name, column in template.items()
} | {
    name: (column, rank)
    for column, groups in vocabulary.NAMES.items()
    for rank, group in enumerate(groups)
    for name in group.split()
}
_WORDS = {column: set(words.split()) for column, words in vocabulary.WORDS.items()}
_ASIDES = set(vocabulary.ASIDES.split())
_NETWORKS = X_NAMES | OTHER_NETWORKS
_OF_TICKS = _NETWORKS.union(vocabulary.TICK_WORDS.split())
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_DASH = re.compile(r"\s[-–—]\s|:\s|\n")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Name:
    plain: str = ""
    column: Column | None = None
    rank: int = HINTED  # 0 is the surest
    number: int | None = None  # the 2 of "Picture Url 2"
    is_aside: bool = False
    for_x: bool = False
    for_others: bool = False

    @property
    def is_sure(self) -> bool:
        return self.column is not None and self.rank < HINTED


def networks_ticked(cell: str) -> set[str]:
    """The networks in a name that says no more than where a row goes: "Post to Twitter", "Platform: X"."""
    for spelling in (cell, _CAMEL.sub(" ", cell)):
        if (words := set(words_of(spelling))) <= _OF_TICKS:
            return words & _NETWORKS
    return set()


def other_networks_in(cell: str) -> set[str]:
    """Those that Postdesk posts to, besides X."""
    return networks_among({*words_of(cell), *words_of(_CAMEL.sub(" ", cell))} - X_NAMES)


def is_text_of_network(cell: str) -> bool:
    """As "Bluesky", "Mastodon text" and "Caption (Bluesky)" are, and "Bluesky notes" is not."""
    rest = [word for word in words_of(_CAMEL.sub(" ", cell)) if word not in _NETWORKS]
    return not rest or read_name(" ".join(rest)).column is Column.TEXT


@lru_cache(maxsize=1024)
def read_name(cell: str) -> Name:
    if len(cell) > _LONGEST:
        return Name()
    head, *after = _DASH.split(_BRACKETS.sub(" ", cell).strip())
    words = words_of(head)
    # "Caption (Instagram)" is for that network. "Link - for FB carousels" is not.
    hints = [set(words_of(hint)) for hint in (*_BRACKETS.findall(cell), *after)]
    networks = set(words).union(*(hint for hint in hints if hint <= _NETWORKS))
    plain, for_x = "".join(words), bool(networks & X_NAMES)
    if not for_x and networks & OTHER_NETWORKS and plain not in ("blogurl", "bloglink"):
        return Name(plain, for_others=True)
    if plain not in _KNOWN:
        words = [word for word in words if word not in _NETWORKS]
    numbers = [int(word) for word in words if word.isdecimal()]
    number = numbers[0] if len(numbers) == 1 and numbers[0] < 100 else None
    words = [word for word in words if number is None or not word.isdecimal()]
    if for_x and not words:
        return Name(plain, Column.FOR_X, 1, for_x=True)
    if (known := "".join(words)) in ("tweet", "thread", "threadtweet") and number and number > 1:
        return Name(known, Column.NEXT_PART, 1, number)
    if known in _KNOWN:
        column, rank = _KNOWN[known]
        return Name(known, column, rank, number, is_aside=column is None, for_x=for_x)
    parts = {*words, *words_of(_CAMEL.sub(" ", head))}
    if parts & _ASIDES or "#" in head:
        return Name(known, is_aside=True)
    hinted = next((column for column, telling in _WORDS.items() if parts & telling), None)
    return Name(known, hinted, HINTED, number, for_x=for_x)
