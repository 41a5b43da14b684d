"""What a web page says of itself for a link's preview. The page is a stranger's, so little of it is read."""

import re
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from urllib.parse import urljoin

import chardet

from social.provider import download

_MAX_PAGE_BYTES = 512 * 1024
_META = re.compile(r"<meta\s((?:[^<>\"']++|\"[^\"]{0,5000}+\"|'[^']{0,5000}+'){1,40}+)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"(?<![\w-])([\w-]++)\s*+=\s*+(?:\"([^\"]*+)\"|'([^']*+)'|(\S++))")
_TITLE = re.compile(r"<title(?:\s[^<>]*+)?>([^<]*+)", re.IGNORECASE)
_MOST_TAGS = 500


@dataclass(frozen=True)
class Preview:
    title: str
    description: str
    image_url: str


def fetch(url: str, *, allow_private: bool, seconds: float) -> Preview | None:
    """None for what is no page, or has no title. Raises `PostdeskError` if it cannot be fetched."""
    page = download.start_of(url, _MAX_PAGE_BYTES, allow_private=allow_private, deadline_seconds=seconds)
    if "html" not in page.content_type.lower():
        return None
    encoding = chardet.detect(page.body, compat_names=False, prefer_superset=True)["encoding"]
    return read(page.body.decode(encoding, errors="replace"), page.url) if encoding else None


def read(html: str, url: str) -> Preview | None:
    said: dict[str, str] = {}
    for tag in _META.findall(html)[:_MOST_TAGS]:
        attributes = {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(tag)}
        if content := _text(attributes.get("content", "")):
            said.setdefault((attributes.get("property") or attributes.get("name", "")).lower(), content)

    def first(name: str) -> str:
        return said.get(f"og:{name}") or said.get(f"twitter:{name}") or said.get(name, "")

    heading = _TITLE.search(html)
    title, image_url = first("title") or (_text(heading[1]) if heading else ""), ""
    with suppress(ValueError):
        image_url = first("image") and urljoin(url, first("image"))
    return Preview(title, first("description"), image_url) if title else None


def _text(markup: str) -> str:
    with suppress(ValueError):  # a character reference of thousands of digits
        return " ".join(unescape(markup).split())
    return ""
