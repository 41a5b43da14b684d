"""What differs between two versions of a draft."""

import re
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal

from social.contract.content import Content

# Words, but single characters in scripts that are written without spaces.
_UNSPACED = "\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+|\s+")
# Matching is quadratic at best, so a longer stretch of changes shows as replaced whole.
_MOST_WORDS = 400
_OPTIONS = {
    "reply_to": "Replies to",
    "quote_of": "Quotes",
    "sensitive": "Sensitive",
    "reply_settings": "Who can reply",
    "made_with_ai": "Made with AI",
    "paid_partnership": "Paid partnership",
    "content_warning": "Content warning",
    "visibility": "Visibility",
    "language": "Language",
    "after_draft_id": "Follows draft",
    "delay_minutes": "Delay in minutes",
    "min_likes": "Likes needed",
    "repost_after_minutes": "Repost after minutes",
}

Piece = tuple[Literal["same", "removed", "added"], str]


@dataclass(frozen=True)
class Difference:
    label: str
    pieces: list[Piece]


def between(before: Content, after: Content) -> list[Difference]:
    return since_approval(asdict(before), after)


def since_approval(approved: dict[str, Any] | None, content: Content) -> list[Difference]:
    """`approved` is content as a draft stores it, such as its `approved_content`."""
    if not approved:
        return []
    now = asdict(content)
    pairs = []
    in_thread = max(len(approved["parts"]), len(content.parts)) > 1
    for number, parts in enumerate(zip_longest(approved["parts"], now["parts"]), 1):
        old, new = map(_in_words, parts)
        pairs += [
            (
                f"Part {number}: {name}" if in_thread else name.capitalize(),
                old.get(name, ""),
                new.get(name, ""),
            )
            for name in old | new
        ]
    pairs += [
        (label, _option(approved.get(name, "")), _option(now[name])) for name, label in _OPTIONS.items()
    ]
    return [Difference(label, word_diff(before, after)) for label, before, after in pairs if before != after]


def word_diff(before: str, after: str) -> list[Piece]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start, end = "".join(old[:head]), "".join(old[len(old) - tail :])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    pieces: list[Piece] = [("same", start)]
    if len(old) + len(new) > _MOST_WORDS:
        pieces += [("removed", "".join(old)), ("added", "".join(new))]
    else:
        for tag, i1, i2, j1, j2 in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
            was, becomes = "".join(old[i1:i2]), "".join(new[j1:j2])
            pieces += [("same", was)] if tag == "equal" else [("removed", was), ("added", becomes)]
    pieces.append(("same", end))
    return [piece for piece in pieces if piece[1]]


def _shared(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _in_words(part: dict[str, Any] | None) -> dict[str, str]:
    if part is None:
        return {}
    poll = part["poll"]
    return {
        "text": part["text"],
        "media": "\n".join(f"{m['kind']} {m['sha256'][:12]} {m['alt_text']}".strip() for m in part["media"]),
        "poll": f"{' / '.join(poll['options'])} ({poll['minutes']} minutes)" if poll else "",
        "link card": " ".join((part.get("card") or {}).values()).strip(),
        "mentions": "\n".join(f"@{each['handle']} {each['user_id']}" for each in part.get("mentions", ())),
    }


def _option(value: str | int | None) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value or "")
