"""Hashes of content. They are stored, so what goes into them must never change by accident."""

import hashlib
import json
from dataclasses import fields

from social.contract.content import Content, PartContent
from social.kernel.characters import compose


def approval_hash(account_id: int, content: Content) -> str:
    """What an approval binds to: the account and everything that would be sent."""
    # Options at their default are left out, so that adding one keeps stored approvals valid.
    options = {
        field.name: getattr(content, field.name)
        for field in fields(content)
        if field.name != "parts" and getattr(content, field.name) != field.default
    }
    parts = [_approved_part(part) for part in content.parts]
    return _digest({"account": account_id, "parts": parts, "options": options})


def _approved_part(part: PartContent) -> dict[str, object]:
    approved: dict[str, object] = {"text": part.text}
    if part.media:
        approved["media"] = [{"sha256": item.sha256, "alt_text": item.alt_text} for item in part.media]
    if part.poll:
        approved["poll"] = {"options": part.poll.options, "minutes": part.poll.minutes}
    return approved


def repeat_hash(content: Content) -> str:
    """Equal for two posts that a reader would take for the same one."""
    parts = [
        {
            "text": compose(part.text).strip(),
            "media": [item.sha256 for item in part.media],
            "poll": [compose(option).strip() for option in part.poll.options] if part.poll else [],
        }
        for part in content.parts
    ]
    return _digest({"parts": parts, "reply_to": content.reply_to, "quote_of": content.quote_of})


def text_hash(text: str) -> str:
    # Refused texts are hashed for the audit log too, and they may hold lone surrogates.
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
