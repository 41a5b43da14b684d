"""A text with its links, mentions and tags marked, for a network that finds none by itself."""

from dataclasses import dataclass
from enum import StrEnum


class FacetKind(StrEnum):
    LINK = "link"
    MENTION = "mention"
    TAG = "tag"


@dataclass(frozen=True)
class Facet:
    start: int  # in UTF-8 bytes
    end: int
    kind: FacetKind
    value: str


@dataclass(frozen=True)
class RichText:
    text: str
    facets: tuple[Facet, ...] = ()
