"""Links, mentions and cashtags as X finds them in a text, in linear time."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from social.contract.ids import X_DOMAINS
from social.kernel.characters import compose, replace_spans
from social.kernel.hosts import ascii_host, labels_fit, top_level_end
from social.kernel.memo import remembered

MAX_URL = 4096
_MOST_LISTED = 5
_MAX_SHORT_LINK_SLUG = 40

_ACCENTED = (
    r"\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0253\u0254\u0256\u0257\u0259\u025b\u0263\u0268\u026f\u0272\u0289"
    r"\u028b\u02bb\u0300-\u036f\u1e00-\u1eff"
)
_LATIN = "A-Za-z0-9" + _ACCENTED
_NEVER_IN_A_HOST = (
    r"\s\x00-\x2c./:-@\[-^`{-\x7f\u061c\u180e\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
)
_NEVER_BEFORE = r"A-Za-z0-9@＠$#＃\ufeff\ufffe\uffff"

# A match ends at the last dot that a top-level domain could follow. The look-behinds keep the search
# from starting again inside a run that it has just read, which is what makes it linear.
_HOST_START = re.compile(
    rf"(?<![{_NEVER_BEFORE}])(?:"
    rf"(?P<scheme>(?ai:https?)://)(?:(?![_-])[^{_NEVER_IN_A_HOST}]++(?<![_-])\.)+"
    rf"|(?=[{_LATIN}])(?:(?<![{_ACCENTED}_./-])|(?<=[^\s\x00-\x7f{_ACCENTED}][.-]))"
    rf"(?:(?![_-])[{_LATIN}_-]++(?<![_-])\.(?=\S))+)"
)

_PATH_END = rf"{_LATIN}\u0400-\u04ff=_#/+\-"
_PATH_MIDDLE = r"!*';:,.$%\[\]\u2013~@|&"
_PATH = f"[{_PATH_END}{_PATH_MIDDLE}]"
_BRACKETS = rf"\((?!\)){_PATH}*+(?:\({_PATH}++\){_PATH}*+)?\)"
_QUERY = r"(?:\?[A-Za-z0-9!?*'@();:&=+$/%#\[\]_.,~|-]*[A-Za-z0-9_&=#/-])?"
_AFTER_HOST = re.compile(rf"(?::[0-9]+)?(?:/(?:[{_PATH_MIDDLE}]*+(?:[{_PATH_END}]++|{_BRACKETS}))*)?{_QUERY}")
_SHORT_LINK = re.compile(rf"(?ai:https?://t\.co)/(?P<slug>[A-Za-z0-9]+){_QUERY}")
_URL_PARTS = re.compile(r"(?:[A-Za-z]+://)?(?:[^/\\?#]*@)?(?P<host>[^/\\?#:]*)(?P<rest>.*)", re.DOTALL)

_DIGIT = re.compile(r"\d")
_LINK_TO_X = re.compile(rf"(?<![a-z0-9-]){X_DOMAINS}\.*+(?::[0-9]*+)?(?P<rest>[/?#].*)", re.DOTALL)
_NUMBER = re.compile(r"(?<![a-z0-9_])(?:(?P<label>[a-z_]++)(?:/++|[=:]))?(?P<digits>[0-9]++)")
_POST_LABELS = {
    "status",
    "statuses",
    "id",
    "tweet_id",
    "status_id",
    "post_id",
    "in_reply_to",
    "conversation_id",
}
_OTHER_LABELS = {"lists", "list_id", "user", "user_id", "recipient_id", "communities", "events", "topics"}
# A number this long is taken for a post's id wherever it stands, unless it is labelled as something else.
_LONG_ID = 11
_MOST_ESCAPINGS = 3  # a link in a link's query is escaped twice

_MENTION = re.compile(
    r"(?:(?<![A-Za-z0-9_!#$%&*@＠])|(?<![A-Za-z0-9_+~.-])[Rr][Tt])"
    rf"[@＠]([A-Za-z0-9_]{{1,20}}+)(?![@＠{_ACCENTED}]|://)"
)
# Letters and their marks (accents, Hebrew, Arabic, Indic and Thai), not digits alone.
_TAG_LETTER = r"[\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0e4e\u200c\u30fb]"
_HASHTAG = re.compile(rf"(?<![\w&])[#＃](?=\d*+{_TAG_LETTER})({_TAG_LETTER}++)")
_CASHTAG = re.compile(
    r"(?<![^\s\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069])"
    r"\$([A-Za-z]{1,6}(?:[._][A-Za-z]{1,2})?)(?![^\s!-/:-@\[-`{-~])"
)


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    url: str  # as typed, so a bare domain has no scheme


def find_links(text: str) -> list[Link]:
    return [Link(start, end, text[start:end]) for start, end in link_spans(text)]


@remembered
def link_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each link."""
    spans: list[tuple[int, int]] = []
    if "." not in text:
        return spans
    position = 0
    while match := _HOST_START.search(text, position):
        start, last_label = match.span()
        scheme = match["scheme"]
        host_start = start + len(scheme) if scheme else start
        host_end = _host_end(text, host_start, last_label)
        if not host_end:
            position = host_start + 1
            continue
        end = position = host_end
        if text[end : end + 1] in ":/?" and (tail := _AFTER_HOST.match(text, end)):
            end = position = tail.end()
        host = text[host_start:host_end]
        if end - start > MAX_URL or not labels_fit(host):
            continue
        if not scheme:
            start += host.rfind("_") + 1
        elif short := _SHORT_LINK.match(text, start, end):
            if len(short["slug"]) > _MAX_SHORT_LINK_SLUG:
                continue
            end = short.end()
        spans.append((start, end))
    return spans


def _host_end(text: str, start: int, label: int) -> int:
    """The end of the longest host that begins at `start`, trying labels from `label` back. 0 if none."""
    while label > start:
        previous = text.rfind(".", start, label - 1) + 1 or start
        end = top_level_end(text, label)
        # Only subdomains may hold an underscore.
        if end and "_" not in text[previous:label]:
            return end
        label = previous
    return 0


def _host_and_rest(url: str) -> tuple[str, str]:
    match = _URL_PARTS.match(url.strip())
    assert match is not None  # every part of the pattern may be empty
    host = compose(match["host"], "NFKC").lower().replace("。", ".").rstrip(".")
    return ascii_host(host), match["rest"]


@remembered
def link_host(url: str) -> str:
    """The host of a link or bare domain: lower case, no port, international names in their xn-- form."""
    return _host_and_rest(url)[0]


def link_identity(url: str) -> str:
    """What stays the same when X rewrites a link: all but the scheme, host case and a trailing slash."""
    host, rest = _host_and_rest(url)
    path, mark, query = rest.partition("?")
    return host + path.removesuffix("/") + mark + query


def linked_post_ids(text: str) -> list[str]:
    """The ids of the posts on X that the text may lead to, each once, in order.

    It reads whole words, since a browser follows more than X marks as a link.
    """
    links = (_LINK_TO_X.search(as_followed(word)) for word in text.split() if _DIGIT.search(word))
    return list(dict.fromkeys(post_id for link in links if link for post_id in _post_ids_in(link["rest"])))


def as_followed(word: str) -> str:
    """Without the differences of spelling that a browser or X would overlook."""
    for _ in range(_MOST_ESCAPINGS):
        word = unquote(word)
    if not word.isascii():
        word = "".join(each for each in compose(word, "NFKC") if unicodedata.category(each) != "Cf")
    return word.lower().replace("。", ".").replace("\\", "/")


def _post_ids_in(after_host: str) -> Iterator[str]:
    url = urlsplit(f"//x.com{after_host}")
    # As written too, because a “..” can also remove the id that a reader is meant to see.
    for piece in (posixpath.normpath(url.path), after_host):
        for label, digits in _NUMBER.findall(piece):
            if label in _POST_LABELS or (len(digits) >= _LONG_ID and label not in _OTHER_LABELS):
                yield digits[:20]  # one digit more than any id


@remembered
def find_mentions(text: str) -> list[str]:
    """The handles that the text mentions, in lower case without the @, each once, in order."""
    return list(dict.fromkeys(handle.lower() for handle in _MENTION.findall(_without_links(text))))


def tag_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each mention, hashtag and cashtag. One may lie inside a link."""
    found = (match for pattern in (_MENTION, _HASHTAG, _CASHTAG) for match in pattern.finditer(text))
    return [(match.start(1) - 1, match.end(1)) for match in found]


def find_cashtags(text: str) -> list[str]:
    """Cashtags as typed, without the $. Repeats stay, because X counts them against its limit."""
    return _CASHTAG.findall(text)


def _without_links(text: str) -> str:
    return replace_spans(text, link_spans(text), " ")


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_LISTED
    return ", ".join(distinct[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
