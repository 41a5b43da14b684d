"""A draft's terms: which draft it follows, how long after and on what condition, and when it is reposted."""

from dataclasses import replace
from typing import Any

from social.contract.content import Content
from social.contract.errors import invalid

# They are fields of the content, so an approval binds to them.
TERMS = ("after_draft_id", "delay_minutes", "min_likes", "repost_after_minutes")
MAX_MINUTES = 365 * 1440
MAX_LIKES = 100_000_000
_MOST = dict(zip(TERMS, (2**31 - 1, MAX_MINUTES, MAX_LIKES, MAX_MINUTES), strict=True))


def terms_of(source: object) -> dict[str, Any]:
    """Of content, or of a draft."""
    return {name: getattr(source, name) for name in TERMS}


def with_terms(content: Content, **given: int | None) -> Content:
    """None leaves a term as it is, and 0 clears it. The delay and the likes go with the parent."""
    terms: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if terms.get("after_draft_id") == 0:
        terms = {"delay_minutes": 0, "min_likes": 0} | terms | {"after_draft_id": None}
    return replace(content, **terms)


def without_terms(content: Content) -> Content:
    return with_terms(content, after_draft_id=0, repost_after_minutes=0)


def check_terms(content: Content) -> None:
    for name, value in terms_of(content).items():
        unset = name == "after_draft_id" and value is None
        if not (unset or (type(value) is int and 0 <= value <= _MOST[name])):
            raise invalid(f"{name} must be a whole number from 0 to {_MOST[name]:,}.")
    if not content.after_draft_id and (content.delay_minutes or content.min_likes):
        raise invalid("delay_minutes and min_likes are for a follow-up. Name its parent as after_draft_id.")
    if content.after_draft_id and content.reply_to:
        raise invalid(
            f"A follow-up replies to the last post of draft {content.after_draft_id}, and to nothing else. "
            "Remove the post to reply to, or after_draft_id."
        )
    if content.repost_after_minutes and content.visibility == "direct":
        raise invalid("A direct post cannot be reposted. Remove the repost, or change the visibility.")


def span_in_words(minutes: int) -> str:
    """Such as “1 day 2 hours”."""
    counts = {"day": minutes // 1440, "hour": minutes % 1440 // 60, "minute": minutes % 60}
    return " ".join(f"{count} {unit}{'s' * (count > 1)}" for unit, count in counts.items() if count)


def likes_in_words(count: int) -> str:
    return f"{count:,} like{'s' * (count != 1)}"
