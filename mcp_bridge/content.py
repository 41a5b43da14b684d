"""The arguments that say what a post is, and the `Content` that they make."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mcp_bridge.tool import Argument, Call, Kind
from social.contract.content import (
    DEFAULT_POLL_MINUTES,
    MAX_PARTS,
    REPLY_SETTINGS,
    VISIBILITY_LABELS,
    Content,
    Media,
    MediaKind,
    PartContent,
    Poll,
)
from social.contract.errors import invalid
from social.contract.follow_ups import TERMS, with_terms
from social.models import Account

TEXT = Argument("text", required=True)
MEDIA_IDS = Argument("media_ids", Kind.IDS, "From an upload tool.", maximum=4)
POLL_OPTIONS = Argument("poll_options", Kind.STRINGS, minimum=2, maximum=4)
POLL_MINUTES = Argument("poll_duration_minutes", Kind.INTEGER, minimum=5, maximum=10_080)
REPLY_TO = Argument("reply_to", Kind.ID, "Post id or URL.")
QUOTE = Argument("quote_tweet_id", Kind.ID, "Post id or URL.")
IDEMPOTENCY_KEY = Argument("idempotency_key", description="Unique; makes a retry safe.")
OPTIONS = (
    Argument("sensitive", Kind.BOOLEAN, "Always reviewed."),
    Argument("reply_settings", description=" or ".join(REPLY_SETTINGS)),
    Argument("made_with_ai", Kind.BOOLEAN),
    Argument("paid_partnership", Kind.BOOLEAN),
    Argument("content_warning"),
    Argument("visibility", description=" or ".join(VISIBILITY_LABELS)),
    Argument("language", description="Such as en."),
)

_FIELDS = {option.name: option.name for option in OPTIONS} | {
    "reply_to": "reply_to",
    "in_reply_to_id": "reply_to",
    "quote_tweet_id": "quote_of",
    "quoted_tweet_id": "quote_of",
}
_NOTHING = Content(())


def as_attempted(given: Mapping[str, Any]) -> Content:
    """What the journal notes of a refused post, from arguments that may be of any type."""
    texts = given.get("tweets") or [given.get("text")]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        return _NOTHING
    media = (Media("", MediaKind.IMAGE),) if given.get(MEDIA_IDS.name) else ()
    reply_to = given.get("reply_to") or given.get("in_reply_to_id") or ""
    return Content(tuple(PartContent(text, media) for text in texts), reply_to=str(reply_to))


def _origins(earlier: Sequence[str], texts: Sequence[str]) -> list[int | None]:
    """For each text, the index of the earlier part whose media and poll it keeps."""
    if not earlier:
        return [None] * len(texts)
    free, new = dict(enumerate(map(_as_stored, earlier))), list(map(_as_stored, texts))
    origins: dict[int, int] = {}

    def take(index: int, candidates: Iterable[int]) -> None:
        origin = next((each for each in candidates if each in free), None)
        if index not in origins and origin is not None:
            origins[index] = origin
            del free[origin]

    for index, text in enumerate(new):  # first, so that equal texts do not swap their media
        take(index, [index] if len(new) == len(earlier) and free.get(index) == text else [])
    for index, text in enumerate(new):
        take(index, [each for each in free if free[each] == text])
    for index in range(len(new)):  # a text that was edited stands where its earlier one stood
        follows = origins.get(index - 1, index - 1) + 1
        take(index, (index, follows) if len(new) == len(earlier) else (follows,))
    return [origins.get(index) for index in range(len(new))]


def _as_stored(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()


class ContentReader:
    """Lays the arguments that were given over earlier content, or over nothing."""

    def __init__(self, call: Call, account: Account, *, dry_run: bool = False) -> None:
        self.call, self.account, self.dry_run = call, account, dry_run
        self.unknown_media_ids: list[str] = []  # any other call is refused for these

    def read(self, base: Content = _NOTHING, *, media_lists: str = "thread_media_ids") -> Content:
        """`media_lists` names the argument that has one list of ids for each part."""
        call = self.call
        parts = self._with_poll(self._with_media(self._with_texts(base.parts), media_lists))
        fields = {field: call[name] for name, field in _FIELDS.items() if name in call}
        terms = {name: call[name] for name in TERMS if name in call}
        return with_terms(replace(base, parts=tuple(parts), **fields), **terms)

    def _with_texts(self, earlier: Sequence[PartContent]) -> list[PartContent]:
        call = self.call
        if "text" in call and "tweets" in call:
            raise invalid("Pass `text` for one post or `tweets` for a thread, not both.")
        if "text" in call and len(earlier) > 1:
            raise invalid(f"This is a thread of {len(earlier)} posts. Pass all of its texts as `tweets`.")
        if "text" not in call and "tweets" not in call:
            if not earlier:
                raise invalid("Pass `text` for one post or `tweets` for a thread.")
            return list(earlier)
        texts = [call["text"]] if "text" in call else call["tweets"]
        if not 0 < len(texts) <= MAX_PARTS:
            raise invalid(f"A thread has 1 to {MAX_PARTS} posts, and `tweets` has {len(texts):,}.")
        return [
            PartContent(text) if origin is None else replace(earlier[origin], text=text)
            for text, origin in zip(texts, _origins([part.text for part in earlier], texts), strict=True)
        ]

    def _with_media(self, parts: list[PartContent], media_lists: str) -> list[PartContent]:
        call, lists = self.call, self.call[media_lists]
        if media_lists != MEDIA_IDS.name and MEDIA_IDS.name in call:
            if call[MEDIA_IDS.name] and (len(parts) > 1 or lists):
                raise invalid(
                    "`media_ids` is for one post. Give a thread's media as `thread_media_ids` alone, "
                    'with one list for each post, such as [["123"], []].'
                )
            lists = lists or [call[MEDIA_IDS.name]]
        if lists is None:
            return parts
        if len(lists) > len(parts):
            raise invalid(
                f"`{media_lists}` has {len(lists)} lists for {len(parts)} posts. Give one list for each post."
            )
        lists = [*lists, *[[]] * (len(parts) - len(lists))]
        return [replace(part, media=self._media(ids)) for part, ids in zip(parts, lists, strict=True)]

    def _media(self, media_ids: list[str]) -> tuple[Media, ...]:
        if not media_ids:
            return ()
        from social.workflow.media import references

        media, unknown = references.resolve(self.call.actor, self.account, media_ids, dry_run=self.dry_run)
        self.unknown_media_ids += unknown
        # Stand-ins, so that a dry run still judges the post as one that has media.
        return (*media, *(Media("", MediaKind.IMAGE, media_id=media_id) for media_id in unknown))

    def _with_poll(self, parts: list[PartContent]) -> list[PartContent]:
        options, minutes = self.call[POLL_OPTIONS.name], self.call[POLL_MINUTES.name]
        if options is None and minutes is None:
            return parts
        index = next((index for index, part in enumerate(parts) if part.poll), 0)
        earlier = parts[index].poll or Poll((), DEFAULT_POLL_MINUTES)
        poll = Poll(earlier.options if options is None else tuple(options), minutes or earlier.minutes)
        if minutes and not poll.options:
            raise invalid("`poll_duration_minutes` needs a poll. Pass `poll_options`, or leave it out.")
        parts[index] = replace(parts[index], poll=poll if poll.options else None)
        return parts
