"""Hashes of content. They are stored, so what goes into them must never change by accident."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import MISSING, Field, fields, is_dataclass
from typing import Any

from social.contract.content import Content, Media, PartContent, Poll
from social.kernel.characters import compose
from social.kernel.memo import remembered
from social.kernel.same_words import same_words

# Every field of the content is bound by an approval, but for these: the file's bytes decide its kind,
# and an id expires.
_NOT_APPROVED = {(Media, "kind"), (Media, "media_id")}
# A field at its default is left out, so that adding one keeps stored approvals valid. These always were in.
_EVEN_AT_DEFAULT = {(Media, "alt_text"), (Poll, "minutes")}


@remembered
def approval_hash(account_id: int, content: Content) -> str:
    """What an approval binds to: the account and everything that would be sent."""
    options = _approved(content)
    return _digest({"account": account_id, "parts": options.pop("parts"), "options": options})


def _approved(value: Any) -> Any:
    """As JSON holds it, to any depth."""
    if isinstance(value, tuple | list):
        return [_approved(item) for item in value]
    if not is_dataclass(value):
        return value

    def among(listed: Iterable[tuple[type, str]], name: str) -> bool:
        return any(isinstance(value, owner) and name == each for owner, each in listed)

    return {
        field.name: _approved(getattr(value, field.name))
        for field in fields(value)
        if not among(_NOT_APPROVED, field.name)
        and (getattr(value, field.name) != _default(field) or among(_EVEN_AT_DEFAULT, field.name))
    }


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()


@remembered
def words_hash(content: Content) -> str:
    """Equal for two drafts that a reader would take for the same one."""
    return _digest([[part_hash(part) for part in content.parts], _replied_to(content), content.quote_of])


@remembered
def texts_hash(content: Content) -> str:
    """Equal for the same words, whatever their files or target. Without words, the files decide."""
    texts = [same_words(part.text) for part in content.parts]
    return _digest(texts) if any(texts) else words_hash(content)


@remembered
def part_hash(part: PartContent) -> str:
    """Equal for two posts with the same words and files, wherever they stand."""
    options = [same_words(option) for option in part.poll.options] if part.poll else []
    return _digest([same_words(part.text), [item.sha256 for item in part.media], options])


@remembered
def repeat_hash(content: Content) -> str:
    """Equal only for the very same spelling. Imports go by it, and so do the vetoes of 0.1.0."""
    parts = [
        {
            "text": compose(part.text).strip(),
            "media": [item.sha256 for item in part.media],
            "poll": [compose(option).strip() for option in part.poll.options] if part.poll else [],
        }
        for part in content.parts
    ]
    return _digest({"parts": parts, "reply_to": _replied_to(content), "quote_of": content.quote_of})


def _replied_to(content: Content) -> str:
    """The same words under another parent are no repeat."""
    return f"draft {content.after_draft_id}" if content.after_draft_id else content.reply_to


def text_hash(text: str) -> str:
    # Refused texts are hashed for the audit log too, and they may hold lone surrogates.
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
