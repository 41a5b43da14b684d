"""Pairs the rows of a corrected plan with the drafts that their earlier wording made."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

# The share of letter triples that two texts must have in common.
_AT_THE_SAME_TIME, _AT_ANOTHER_TIME = 0.5, 0.8
# Only posts with the same time, start or end are compared, and few of those, so large plans stay quick.
_EDGE, _MOST_COMPARED, _LONGEST = 12, 10, 600


@dataclass(frozen=True)
class Post:
    text: str
    at: datetime | None

    @cached_property
    def words(self) -> str:
        return " ".join(re.sub(r"https?://\S+", "", self.text[:_LONGEST]).casefold().split()) or self.text


_WAYS: tuple[Callable[[Post], Hashable], ...] = (
    lambda post: (post.words, post.at),
    lambda post: post.at,
    lambda post: post.words,
    lambda post: post.words[:_EDGE],
    lambda post: post.words[-_EDGE:],
)


def pair(rows: Sequence[Post], drafts: Sequence[Post]) -> dict[int, int]:
    """A draft's index by its row's. Each draft has one row at most, and the closest matches go first."""
    pairs: dict[int, int] = {}
    for way in _WAYS:
        taken, groups = set(pairs.values()), defaultdict(list)
        for index in reversed(range(len(drafts))):
            if index not in taken and (key := way(drafts[index])):
                groups[key].append(index)
        for number, row in enumerate(rows):
            if number in pairs or not (group := groups.get(way(row))):
                continue
            margins = {index: _margin(row, drafts[index]) for index in group[: -_MOST_COMPARED - 1 : -1]}
            best = max(margins, key=margins.__getitem__)
            if margins[best] >= 0:
                pairs[number] = best
                group[-_MOST_COMPARED:] = [index for index in group[-_MOST_COMPARED:] if index != best]
    return pairs


def _margin(row: Post, draft: Post) -> float:
    one, other = _triples(row.words), _triples(draft.words)
    shared = 2 * len(one & other) / (len(one) + len(other))
    return shared - (_AT_THE_SAME_TIME if row.at and row.at == draft.at else _AT_ANOTHER_TIME)


@lru_cache(maxsize=64)
def _triples(words: str) -> frozenset[str]:
    return frozenset(f"  {words} "[at : at + 3] for at in range(len(words) + 1))
