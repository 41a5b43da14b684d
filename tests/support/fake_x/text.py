"""What X does to a post's text: counting it, and rewriting it for readers."""

import hashlib
import html
import re
import unicodedata

LINK_LENGTH = 23
SHORT_POST = 280
LONG_POST = 25_000
COMMON_TLDS = "com|org|net|edu|gov|info|io|co|ai|app|dev|me|ly|tv|xyz|blog|news|uk|de|fr|jp|ca|us|eu"
LINK = re.compile(
    rf"(?<![A-Za-z0-9@$#./_-])(?:https?://[\w-]+(?:\.[\w-]+)+|(?:[a-z0-9-]{{1,63}}\.)+(?:{COMMON_TLDS})"
    r"(?![a-z0-9@-]))(?::\d+)?(?:/(?:[!#-;=?-~\u00c0-\u052f]*[A-Za-z0-9/=#_+\u00c0-\u052f-])?"
    r"|\?[!#-;=?-~]*[A-Za-z0-9/=#_&-])?",
    re.IGNORECASE,
)
MENTION = re.compile(r"(?<![\w@/])@([A-Za-z0-9_]{1,15})\b")
HASHTAG = re.compile(r"(?<![\w&/])#(\w*[^\W\d]\w*)")
CASHTAG = re.compile(r"(?<!\S)\$([A-Za-z]{1,6})\b")
_PICTURE = (
    "(?:[\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]|[\xa9\xae](?=\ufe0f))"
    "[\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
)
EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|{_PICTURE}(?:\u200d{_PICTURE})*")
HEAVY = re.compile("[^\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")


def weighted_length(text):
    """A simple count: it knows only the common bare domains."""
    text = EMOJI.sub("ee", LINK.sub("l" * LINK_LENGTH, unicodedata.normalize("NFC", text)))
    return len(text) + len(HEAVY.findall(text))


def mentioned(text):
    return [name.lower() for name in MENTION.findall(text)]


def link_entity(post_id, address, **extra):
    expanded = address if re.match("https?://", address, re.IGNORECASE) else f"http://{address}"
    shown = re.sub(r"^\w+://(www\.)?", "", expanded)
    return {
        "url": "https://t.co/" + hashlib.sha256(f"{post_id} {address} {extra}".encode()).hexdigest()[:10],
        "expanded_url": expanded,
        "display_url": shown if len(shown) <= 27 else shown[:26] + "…",
        **extra,
    }


def shorten_links(post_id, text):
    """The text with t.co links, and an entity for each."""
    links = []

    def shorten(match):
        links.append(link_entity(post_id, match[0]))
        return links[-1]["url"]

    return LINK.sub(shorten, text), links


def cut_short(text):
    """The start of a long post, never ending inside a link."""
    start = text[: SHORT_POST - 1]
    for link in LINK.finditer(text):
        if link.start() < len(start) < link.end():
            start = start[: link.start()]
    while weighted_length(start) > SHORT_POST - 2:
        start = start[:-1].removesuffix("\u200d")
    return start.rstrip() + "…"


def escape(text):
    return html.escape(text, quote=False)


def entities(text, links):
    """X's entities for a finished text. Offsets count the escaped text."""
    urls, position = [], 0
    for link in links:
        if (start := text.find(link["url"], position)) >= 0:
            position = start + len(link["url"])
            urls.append({"start": start, "end": position, **link})
    found = {"urls": urls}
    for kind, pattern, key in [
        ("mentions", MENTION, "username"),
        ("hashtags", HASHTAG, "tag"),
        ("cashtags", CASHTAG, "tag"),
    ]:
        found[kind] = [{"start": m.start(), "end": m.end(), key: m[1]} for m in pattern.finditer(text)]
    return {kind: items for kind, items in found.items() if items}
