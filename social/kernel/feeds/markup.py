"""A stranger's HTML as one line of plain text."""

import re
from html import unescape

from social.kernel.visible import visible

# No pattern here can be made to read the same text twice, whatever is left unclosed.
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"""<[/!?]?([a-z][\w:-]*+)(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^<>])*+(?:>|\Z|(?=<))""", re.I)
_ENTITY = re.compile(r"&(?:#\d{1,8}|#x[\da-f]{1,8}|[a-z]\w{1,31});", re.IGNORECASE)
_BREAK = re.compile(r"br|p|div|li|[oud]l|d[dt]|h[1-6r]|t[dhr]|table|blockquote|pre|fig\w+|section", re.I)
_NOT_CHARACTERS = re.compile("[\ufffe\uffff]")


def text_of(html: str) -> str:
    """Tags go first, so that an escaped one stays in the text."""
    bare = _TAG.sub(lambda tag: " " if _BREAK.fullmatch(tag[1]) else "", _UNSEEN.sub("", html))
    return one_line(decoded(bare))


def decoded(text: str) -> str:
    """Only whole entities: the “&copy” in a link's “?a=1&copy=2” is none."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def one_line(text: str) -> str:
    return " ".join(visible(_NOT_CHARACTERS.sub("", text)).split())
