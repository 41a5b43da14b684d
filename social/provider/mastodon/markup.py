"""The text of a post, from the HTML that a server shows of it."""

from collections.abc import Mapping
from html.parser import HTMLParser

_LONGEST = 500_000
_BLOCKS = ("p", "blockquote", "pre", "ul", "ol")


def plain_text(markup: str, mentions: Mapping[str, str]) -> str:
    """Near to what was typed. `mentions` gives back the whole name for each profile's address."""
    reader = _Reader(mentions)
    reader.feed(markup[:_LONGEST].replace("<![", "&lt;!["))  # the parser raises on an unknown section
    reader.close()
    return "".join(reader.pieces).strip()


class _Reader(HTMLParser):
    def __init__(self, mentions: Mapping[str, str]) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._mentions = mentions
        self._silent_until = ""  # the end of this tag

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._silent_until:
            return
        given = dict(attrs)
        classes = (given.get("class") or "").split()
        if "quote-inline" in classes:  # a link to the quoted post, for apps that know no quotes
            self._silent_until = tag
        elif "mention" in classes and (name := self._mentions.get(given.get("href") or "")):
            self.pieces.append(f"@{name}")
            self._silent_until = tag
        elif tag in ("br", "li"):
            self.pieces.append("\n")
        elif tag in _BLOCKS:
            self.pieces.append("\n\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._silent_until:
            self._silent_until = ""

    def handle_data(self, data: str) -> None:
        if not self._silent_until:
            self.pieces.append(data)
