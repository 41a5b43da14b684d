"""What a caller probably meant by a name that does not exist."""

import re
from collections.abc import Collection
from difflib import get_close_matches

_NEAR = 0.8  # any lower, and `delete_draft` is near `create_draft`
_SHORTEST_START = 3
_TOOL_PREFIX = re.compile(r"^(?:twitter|x_v2|x)_")

_REPLY = ("reply_to", "in_reply_to_id", "in_reply_to", "in_reply_to_tweet_id", "reply_to_tweet_id")
_QUOTE = ("quote_tweet_id", "quoted_tweet_id", "quote", "quote_of", "quote_id")
_THREAD = ("tweets", "thread", "parts", "posts", "texts")
_TEXT = ("text", "content", "message", "status", "tweet")
_WHEN = ("scheduled_for", "when", "time", "publish_at", "scheduled_at")
# What our other tools, and other servers, call an argument. The first group that has a match decides.
_SYNONYMS = (
    _REPLY,
    _QUOTE,
    _THREAD,
    _TEXT,
    (*_TEXT, "tweets"),
    _WHEN,
    ("drafts", "items", "posts"),
    ("tags", "tag", "labels", "label"),
    ("query", "q", "search"),
    ("updated_since", "since"),
    ("start", "from", "start_date", "date"),
    ("media_ids", "thread_media_ids", "images", "image", "media", "attachments", "photos", "video"),
    ("media_url", "url", "file_path", "data_base64"),
    ("account", "handle", "username"),
    ("draft_id", "tweet_id", "request_id", "id"),
    ("user_id", "target_user_id"),
    ("limit", "max_results", "count"),
    ("cursor", "pagination_token", "next_cursor", "next_token"),
)
_MEDIA_TOOLS = ("add_media", "x_upload_media", "twitter_upload_media")
_ELSEWHERE = {
    _REPLY: "To reply, use x_reply_to_tweet with `in_reply_to_id`, or create_draft with `reply_to`.",
    _QUOTE: "To quote, use x_quote_tweet with `quoted_tweet_id`, or create_draft with `quote_tweet_id`.",
    _THREAD: "For a thread, use x_post_thread or create_draft, with `tweets`.",
    _WHEN: "To post later, use create_draft with `scheduled_for`.",
    ("dry_run",): "For a dry run, use x_post_tweet_dry_run or x_post_thread_dry_run.",
}


def nearest_tool(name: str, known: Collection[str]) -> str | None:
    bare = {_TOOL_PREFIX.sub("", each): each for each in known}
    spelled = _spelled(name)
    return bare.get(_TOOL_PREFIX.sub("", spelled)) or _nearest(spelled, known)


def nearest_argument(name: str, known: Collection[str]) -> str | None:
    spelled = _spelled(name)
    synonyms = (each for group in _SYNONYMS if spelled in group for each in known if each in group)
    starts = (each for each in known if len(spelled) >= _SHORTEST_START and each.startswith(f"{spelled}_"))
    return next(synonyms, None) or _nearest(spelled, known) or next(starts, None)


def other_tool(name: str, known: Collection[str]) -> str | None:
    """Where to go for what this posting tool cannot do under any name."""
    if "idempotency_key" not in known:
        return None
    if "drafts" in known:  # its items can do all the rest
        return "For a dry run, use create_draft with `dry_run`." if _spelled(name) == "dry_run" else None
    lacking = (names for names in _ELSEWHERE if set(names).isdisjoint(known))
    return next((_ELSEWHERE[names] for names in lacking if _spelled(name) in names), None)


def media_tools(known: Collection[str]) -> str:
    """To follow the news that a media id is unknown."""
    names = [name for name in _MEDIA_TOOLS if name in known]
    return f" That is done with {' or '.join(names)}." if names else ""


def _spelled(name: str) -> str:
    """In lower case with underscores, as ours are."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name[:80]).lower()


def _nearest(name: str, known: Collection[str]) -> str | None:
    return next(iter(get_close_matches(name, known, n=1, cutoff=_NEAR)), None)
