"""Length as Mastodon counts it, and the links, mentions and tags that it finds in a text."""

import regex

from social.kernel.hosts import labels_fit, top_level_end
from social.kernel.memo import remembered

# What a server allows unless it says otherwise.
USUAL_LENGTH = 500
USUAL_LINK_LENGTH = 23

_MAX_URL = 4096
_MAX_HOST = 253
_GRAPHEME = regex.compile(r"\X")
_FLAG = regex.compile(r"\p{Regional_Indicator}{2}")

# Only an address with a scheme becomes a link.
_SCHEME_AND_HOST = regex.compile(
    r"(?<![A-Za-z0-9@＠$#＃])(?i:https?|gemini|gopher|ipfs|ipns|dweb|dat|ssb)://"
    rf"(?P<host>[\w.-]{{1,{_MAX_HOST}}}+)"
)
_IN_PATH = r"[^\s<>()?]"
_BRACKETS = rf"\((?!\)){_IN_PATH}*+(?:\({_IN_PATH}++\){_IN_PATH}*+)?\)"
_AFTER_HOST = regex.compile(
    rf"(?::[0-9]++)?(?P<path>/(?:{_IN_PATH}++|{_BRACKETS})*+)?"
    r"(?P<query>\?[^\s\x00-\x1f\x7f-\x9f\"<>\\`{}]*+)?"
)
# Punctuation that closes the sentence, and not the link.
_AFTER_PATH = "!*\"'「」;:=,.$%[]~&|@"
_AFTER_QUERY = "!?*'();:+$%[].,~|@^"

_MENTION = regex.compile(
    r"(?<![\w=/])@(?P<name>[A-Za-z0-9_]++(?:[.-]++[A-Za-z0-9_]++)*+)"
    r"(?P<server>@\w++(?:[.-]++\w++)*+)?+(?![@＠\p{Latin}]|://)"
)
_TAG = regex.compile(r"(?<![\w=/)])[#＃](?=[\d_]*+\p{Alphabetic})\w++(?:[·・\u200c]\w++)*+")


def graphemes(text: str) -> int:
    return len(text) if text.isascii() and "\r" not in text else len(_GRAPHEME.findall(_without_flags(text)))


def length(text: str, content_warning: str = "", link_length: int = USUAL_LINK_LENGTH) -> int:
    """A link counts `link_length` and a mention only its name. The warning counts as it stands."""
    pieces, done = [content_warning], 0
    for start, end, counted in _concessions(text, link_length):
        pieces += [text[done:start], "x" * counted]
        done = end
    return graphemes("".join([*pieces, text[done:]]))


def overflow_index(text: str, limit: int, link_length: int = USUAL_LINK_LENGTH) -> int | None:
    """Where the part that does not fit begins, never inside a link or a mention. None if it all fits."""
    done, plain = 0, _without_flags(text)
    for start, end, counted in [*_concessions(text, link_length), (len(text), len(text), 0)]:
        for grapheme in _GRAPHEME.finditer(plain, done, start):
            limit -= 1
            if limit < 0:
                return grapheme.start()
        limit -= counted
        if limit < 0 < counted:
            return start
        done = end
    return None


@remembered
def link_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each link."""
    spans = []
    position = 0
    while "://" in text and (found := _SCHEME_AND_HOST.search(text, position)):
        position = found.start("host")
        if host_end := _host_end(text, *found.span("host")):
            position = _link_end(text, host_end)
            if position - found.start() <= _MAX_URL:
                spans.append((found.start(), position))
    return spans


def mention_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _MENTION.finditer(_without_links(text))]


def tag_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _TAG.finditer(_without_links(text))]


def find_mentions(text: str) -> list[str]:
    """`name` or `name@server`, in lower case, each once, in order."""
    return list(dict.fromkeys(text[start + 1 : end].lower() for start, end in mention_spans(text)))


def _concessions(text: str, link_length: int) -> list[tuple[int, int, int]]:
    """(start, end, what it counts) of each link and mention, in order."""
    links = [(start, end, link_length) for start, end in link_spans(text)]
    mentions = _MENTION.finditer(_without_links(text)) if "@" in text else ()
    return sorted(links + [(*found.span(), 1 + len(found["name"])) for found in mentions])


def _without_flags(text: str) -> str:
    """Another grapheme of two characters for each, as the library takes quadratic time on a run of flags."""
    return _FLAG.sub("x\u0301", text)


def _without_links(text: str) -> str:
    """Every other character keeps its place."""
    pieces, done = [], 0
    for start, end in link_spans(text):
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def _host_end(text: str, start: int, end: int) -> int:
    """The end of the longest host with a known top-level domain. 0 if there is none."""
    while (dot := text.rfind(".", start + 1, end)) > 0:
        if host_end := top_level_end(text, dot + 1):
            host = text[start:host_end]
            return host_end if all(host.split(".")) and labels_fit(host) else 0
        end = dot
    return 0


def _link_end(text: str, host_end: int) -> int:
    rest = _AFTER_HOST.match(text, host_end)
    assert rest is not None  # every part of the pattern may be empty
    path, query = rest["path"] or "", rest["query"] or ""
    if kept := query.rstrip(_AFTER_QUERY):
        return rest.start("query") + len(kept)
    return rest.end() - len(query) - len(path) + len(path.rstrip(_AFTER_PATH))
