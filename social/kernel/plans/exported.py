"""The cells that only our own exports have. They hold all of a draft's content besides its texts."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from social.contract.content import DEFAULT_POLL_MINUTES, Content, PartContent, Poll
from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.networks import DEFAULT, Network

Cells = Mapping[str, str]

# A file with these columns is an export. Its text is exact, so nothing in it is tidied.
MARKS = {"id", "state", "tweet_id"}
# What became of a draft. An import does not restore it.
HISTORY = (*MARKS, "author", "approved_by", "created_at", "published_at", "deleted_at", "url")
_FLAGS = ("sensitive", "made_with_ai", "paid_partnership")
_OPTIONS = ("content_warning", "visibility", "language")
COLUMNS = (
    *("reply_to", "quote_tweet_id", "reply_settings", *_FLAGS),
    *("poll_options", "poll_minutes", "media_hashes", "media_alt_texts"),
    *_OPTIONS,
    *("after_draft_id", "repost_after_minutes"),
)


def cells_of(content: Content, part: PartContent, net: Network = DEFAULT) -> dict[str, str]:
    return {
        # As links, since a spreadsheet rounds a number of 19 digits.
        "reply_to": _link(content.reply_to, net),
        "quote_tweet_id": _link(content.quote_of, net),
        "reply_settings": content.reply_settings,
        **{name: "yes" if getattr(content, name) else "" for name in _FLAGS},
        **{name: getattr(content, name) for name in _OPTIONS},
        "after_draft_id": str(content.after_draft_id or ""),
        "repost_after_minutes": str(content.repost_after_minutes or ""),
        "poll_options": _packed(part.poll.options if part.poll else ()),
        "poll_minutes": str(part.poll.minutes) if part.poll else "",
        "media_hashes": _packed([each.sha256 for each in part.media]),
        "media_alt_texts": _packed([each.alt_text for each in part.media]),
    }


def _link(target: str, net: Network) -> str:
    link = net.post_url("", target) if target.isdigit() else ""
    return link if link.startswith("http") else target


def content_of(cells: Cells, parts: tuple[PartContent, ...]) -> Content:
    flags: dict[str, Any] = {name: _flag(cells, name) for name in _FLAGS}
    return Content(
        parts,
        reply_to=cells.get("reply_to", "").strip(),
        quote_of=cells.get("quote_tweet_id", "").strip(),
        reply_settings=cells.get("reply_settings", "").strip(),
        content_warning=cells.get("content_warning", ""),
        visibility=cells.get("visibility", "").strip(),
        language=cells.get("language", "").strip(),
        repost_after_minutes=_number(cells, "repost_after_minutes", 0),
        **flags,
    )


def is_follow_up(cells: Cells) -> bool:
    return bool(cells.get("after_draft_id", "").strip())


def poll_of(cells: Cells) -> Poll | None:
    options = _unpacked(cells.get("poll_options", ""))
    return Poll(tuple(options), _number(cells, "poll_minutes", DEFAULT_POLL_MINUTES)) if options else None


def _number(cells: Cells, name: str, default: int) -> int:
    value = cells.get(name, "").strip()
    try:
        return int(value or default)
    except ValueError:
        raise invalid(f"Its {name} is {quoted(value)}. Give a whole number.") from None


def files_of(cells: Cells) -> list[tuple[str, str]]:
    """The hash and alt text of each."""
    hashes, alts = cells.get("media_hashes", "").split(), _unpacked(cells.get("media_alt_texts", ""))
    if hashes and len(alts) > len(hashes):
        raise invalid("It has more media_alt_texts than media_hashes. Give one line for each file.")
    return list(zip(hashes, alts + [""] * len(hashes), strict=False))


def _flag(cells: Cells, name: str) -> bool:
    value = cells.get(name, "").strip().casefold()
    if value not in ("yes", "no", ""):
        raise invalid(f"Its {name} is {quoted(value)}. Write yes or no.")
    return value == "yes"


def _packed(items: Sequence[str]) -> str:
    """A line for each, or a JSON array where lines would be misread."""
    if any("\n" in item or item.startswith("[") for item in items):
        return json.dumps(items, ensure_ascii=False)
    return "\n".join(items)


def _unpacked(cell: str) -> list[str]:
    if cell.startswith('["'):
        with suppress(ValueError, RecursionError):
            return [str(item) for item in json.loads(cell)]
    return cell.split("\n") if cell else []
