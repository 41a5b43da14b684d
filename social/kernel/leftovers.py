"""Finds the markup and template text that a program left in a post. X shows all of it as typed.

Each pattern is anchored, bounded, or stops at the next character that could start it, so time is linear.
"""

import re
from collections.abc import Iterator
from html.entities import html5

from social.contract.ids import quoted
from social.kernel.links import link_spans, tag_spans

_JSON = re.compile(
    r"""\{\s*+\\?["'][\w -]{1,40}\\?["']\s*+:"""
    r"""|\A\s*+\[\s*+(?P<quote>["'])(?:\\.|(?!(?P=quote))[^\\])*+(?P=quote)\s*+(?:,\s*+["']|\]\s*+\Z)"""
)
_FENCE = re.compile(r"```|\A\s*+~~~\w*+\n(?s:.*)\n~~~\s*+\Z")
_DUNDER = r"(?:init|main|name|all|file|dict|str|repr|call|new|slots|future|pycache|proto|tests)__"
_TWO_LETTERS = r"[^\W\d_]{2}"  # a word has them, and a face such as *o* does not
_EMPHASIS = re.compile(
    # Chinese and Japanese put no space around bold words, so only ASCII counts as touching.
    r"(?<![A-Za-z0-9*])(?P<stars>\*{2,3})(?=[^*\n]*?[^\W_])[^\s*][^*\n]*+(?<!\s)(?P=stars)(?![A-Za-z0-9*])"
    rf"|(?<![\w*(（\\/])\*(?=\w)(?=[^*\n]*?{_TWO_LETTERS})[^*\n]++(?<!\s)\*(?![\w*])"
    rf"|(?<![\w(（\\/])(?P<bars>__?)(?!{_DUNDER})(?=[^\W_])(?=[^_\n]*?{_TWO_LETTERS})"
    r"[^_\n]++(?<!\s)(?P=bars)(?!\w)"
    r"|(?<![\w~])~~\w[^~\n]*+(?<!\s)~~(?![\w~])"
)
_MARKDOWN_LINK = re.compile(r"\[[^\[\]\n]*+\]\((?:https?://|mailto:|/|[\w-]++\.[A-Za-z]{2})[^()\[\n]*+\)")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};|(?P<name>[A-Za-z0-9]{2,31};))")
_ESCAPE = re.compile(r"\\(?:u[0-9A-Fa-f]{4}|u\{[0-9A-Fa-f]{1,6}\}|U[0-9A-Fa-f]{8})")
_FIELD = rf"{_TWO_LETTERS}[\w.-]{{0,40}}+(?: [\w.-]{{1,20}}+){{0,3}}"
_BLANK = (
    r"(?i:(?:insert|your)[ _][\w ]{1,40}|(?:\w{1,20}[ _]){1,2}(?:name|here|url)|placeholder)"
    r"|[A-Z]{2,20}(?:_[A-Z]{2,20}){1,4}"
)
_PLACEHOLDER = re.compile(
    rf"\{{\{{ ?{_FIELD} ?\}}\}}|\$?\{{{_FIELD}(?::[\w.,%]{{1,10}})?\}}|\{{0\}}|%\(\w{{1,40}}\)[sd]"
    rf"|\[(?:{_BLANK}|(?i:name|link|url|date|company|product|todo))\](?!\()|<(?:{_BLANK})>"
)


def leftovers(text: str) -> Iterator[str]:
    """One sentence for each kind that the text has, without its subject."""
    if _JSON.search(text):
        yield "looks like JSON, which is posted as typed. Give only the words of the post."
    if _FENCE.search(text):
        yield "is fenced as code, and the fence is shown as typed. Remove it."
    if found := _emphasis(text):
        yield f"holds Markdown emphasis ({quoted(found)}), which is shown as typed. Remove the marks."
    if link := _MARKDOWN_LINK.search(text):
        yield f"holds a Markdown link ({quoted(link[0])}), which is shown as typed. Give the bare address."
    if found := _entity(text):
        yield f"holds an HTML entity ({found}), which is posted as typed. Write the character itself."
    if escape := _ESCAPE.search(text):
        yield f"holds a Unicode escape ({escape[0]}), which is posted as typed. Write the character itself."
    if blank := _PLACEHOLDER.search(text):
        yield f"seems to hold an unfilled placeholder ({quoted(blank[0])}). Fill it in or remove it."


def _emphasis(text: str) -> str:
    if not _EMPHASIS.search(text):
        return ""
    # The marks inside a link, a handle or a tag are part of it.
    masked = list(text)
    for start, end in (*link_spans(text), *tag_spans(text)):
        masked[start:end] = "x" * (end - start)
    found = _EMPHASIS.search("".join(masked))
    return text[found.start() : found.end()] if found else ""


def _entity(text: str) -> str:
    known = (found[0] for found in _ENTITY.finditer(text) if not found["name"] or found["name"] in html5)
    return next(known, "")
