"""Our records as X's paths, queries and bodies. Whatever is not set is left out."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from social.contract.faults import Fault, ProviderError
from social.contract.records import Call, NewPost, Paging
from social.contract.times import iso_utc
from social.provider.values import Json

_USER_FIELDS = "description,protected,public_metrics,verified"
USER_QUERY = {"user.fields": _USER_FIELDS}
OWN_USER_QUERY = {"user.fields": f"{_USER_FIELDS},subscription_type"}
POST_QUERY = {
    "tweet.fields": (
        "attachments,author_id,conversation_id,created_at,entities,note_tweet,public_metrics,referenced_tweets"
    )
}
# X may bill each expanded author, so this is only for reads whose authors are not known beforehand.
POST_AND_AUTHOR_QUERY = {**POST_QUERY, "expansions": "author_id", **USER_QUERY}

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
# No segment is empty, starts with a dot or holds an escape, so no server can read it as another path.
_PATH = re.compile(r"/2(?!/oauth)(/[\w-][\w.~:,-]*)+", re.ASCII | re.IGNORECASE)


def checked_call(call: Call, extra_query: dict[str, str] | None = None) -> Call:
    if call.method.upper() not in _METHODS:
        raise ProviderError(Fault.INVALID, f"Use one of these methods: {', '.join(_METHODS)}.")
    if not _PATH.fullmatch(call.path):
        raise ProviderError(
            Fault.INVALID,
            "Give a plain path under /2/, such as /2/users/me: no host, query, dot segment, "
            "percent escape or OAuth endpoint.",
        )
    return replace(call, query={**call.query, **(extra_query or {})})


def with_polls(query: dict[str, str]) -> dict[str, str]:
    expansions = ",".join(filter(None, (query.get("expansions"), "attachments.poll_ids")))
    return query | {"expansions": expansions, "poll.fields": "duration_minutes,options"}


def post_body(post: NewPost) -> Json:
    poll = post.poll
    return _only_set(
        text=post.text,
        media=post.media_ids and {"media_ids": list(post.media_ids)},
        poll=poll and {"options": list(poll.options), "duration_minutes": poll.minutes},
        reply=post.reply_to and {"in_reply_to_tweet_id": post.reply_to},
        quote_tweet_id=post.quote_of,
        reply_settings=post.reply_settings,
        made_with_ai=post.made_with_ai,
        paid_partnership=post.paid_partnership,
    )


def timeline_query(paging: Paging, exclude: str = "") -> dict[str, str]:
    return _only_set(
        max_results=str(paging.max_results),
        pagination_token=paging.token,
        since_id=paging.since_id,
        start_time=_time(paging.start_time),
        end_time=_time(paging.end_time),
        exclude=exclude,
    )


def search_query(query: str, paging: Paging) -> dict[str, str]:
    return _only_set(
        query=query,
        max_results=str(paging.max_results),
        next_token=paging.token,
        since_id=paging.since_id,
        # Search refuses both together; on timelines X itself lets since_id win.
        start_time="" if paging.since_id else _time(paging.start_time),
        end_time=_time(paging.end_time),
    )


def _time(moment: datetime | None) -> str:
    return iso_utc(moment) if moment else ""


def _only_set(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value}
