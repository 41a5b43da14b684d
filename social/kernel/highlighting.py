"""Cuts a text into the runs that a preview shows differently. Together they are the text, unchanged."""

from dataclasses import dataclass
from itertools import groupby

from social.contract.networks import DEFAULT, Network
from social.kernel.networks import rules
from social.kernel.warnings import unseen_places


@dataclass(frozen=True)
class Run:
    text: str
    linked: bool = False  # a link, mention or tag
    unseen: bool = False  # characters that draw nothing
    over: bool = False  # past the length limit
    shown: str = ""  # what readers see instead, where the network gets a link shortened


def runs(text: str, limit: int | None, net: Network = DEFAULT) -> list[Run]:
    """With no `limit` it is plain text, such as a poll option, in which nothing is linked."""
    linked = bytearray(len(text))
    over = None
    if limit is not None:
        over = rules(net).overflow_index(text, limit)
        for start, end in rules(net).linked_spans(text):
            linked[start:end] = b"\x01" * (end - start)
    unseen = set(unseen_places(text))

    def look(index: int) -> tuple[bool, bool, bool]:
        return bool(linked[index]), index in unseen, over is not None and index >= over

    shortened = {} if limit is None else rules(net).shortened_links(text)
    found = []
    for style, indexes in groupby(range(len(text)), look):
        places = list(indexes)
        start, end = places[0], places[-1] + 1
        found.append(Run(text[start:end], *style, shown=shortened.get((start, end), "")))
    return found
