"""Our records out of a server's JSON, which may hold anything. No address in it is kept or followed."""

import re

from social.contract.content import PUBLIC
from social.contract.networks.mastodon import UNNAMED_POST
from social.contract.records import Post, User
from social.provider.mastodon.client import Answer
from social.provider.mastodon.markup import plain_text
from social.provider.values import LARGEST_COUNT, Json, as_count, as_object, as_objects, as_text, as_time

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_ACCT = re.compile(r"[\w.-]{1,64}(?:@[\w.:-]{1,200})?")
_YEARS = range(1970, 9000)  # so that no sum of times overflows
_POST_METRICS = {
    "retweet_count": "reblogs_count",
    "reply_count": "replies_count",
    "like_count": "favourites_count",
    "quote_count": "quotes_count",
}
_USER_METRICS = {
    "followers_count": "followers_count",
    "following_count": "following_count",
    "tweet_count": "statuses_count",
}


def is_id(value: object) -> bool:
    """Safe in a path."""
    return isinstance(value, str) and _ID.fullmatch(value) is not None


def id_of(answer: Answer, item: Json) -> str:
    if not is_id(item.get("id")):
        raise answer.unreadable()
    return str(item["id"])


def read_user(answer: Answer, account: Json, domain: str) -> User:
    """A user of this server comes without its `domain`."""
    acct = as_text(account.get("acct")) or as_text(account.get("username"))
    if not _ACCT.fullmatch(acct):
        raise answer.unreadable()
    return User(
        id=id_of(answer, account),
        username=acct if "@" in acct else f"{acct}@{domain}",
        name=as_text(account.get("display_name")),
        description=plain_text(as_text(account.get("note")), {}),
        protected=account.get("locked") is True,
        metrics=_metrics(account, _USER_METRICS),
    )


def read_post(answer: Answer, status: Json) -> Post:
    boosted, poll = as_object(status.get("reblog")), as_object(status.get("poll"))
    created_at, closes_at = as_time(status.get("created_at")), as_time(poll.get("expires_at"))
    if created_at and created_at.year not in _YEARS:
        raise answer.unreadable()
    visibility = as_text(status.get("visibility"))
    return Post(
        id=id_of(answer, status),
        text=_text(boosted or status),
        created_at=created_at,
        author_id=id_of(answer, as_object(status.get("account"))),
        reply_to=_optional_id(status.get("in_reply_to_id")),
        quote_of=_quoted(as_object(status.get("quote"))),
        repost_of=id_of(answer, boosted) if boosted else "",
        media_keys=tuple(
            f"media_{_optional_id(each.get('id'))}"
            for each in as_objects((boosted or status).get("media_attachments"))
        ),
        has_poll=bool(poll),
        metrics=_metrics(status, _POST_METRICS),
        poll_options=tuple(as_text(option.get("title")) for option in as_objects(poll.get("options"))),
        poll_minutes=round((closes_at - created_at).total_seconds() / 60)
        if closes_at and created_at
        else None,
        content_warning=as_text(status.get("spoiler_text")),
        visibility="" if visibility == PUBLIC else visibility or "unknown",
    )


def _text(status: Json) -> str:
    mentions = {
        as_text(each.get("url")): as_text(each.get("acct")) for each in as_objects(status.get("mentions"))
    }
    return plain_text(as_text(status.get("content")), mentions)


def _quoted(quote: Json) -> str:
    if not quote:
        return ""
    named = (
        as_object(quote.get("quoted_status")).get("id") or quote.get("quoted_status_id") or quote.get("id")
    )
    return _optional_id(named) or UNNAMED_POST


def _optional_id(value: object) -> str:
    return str(value) if is_id(value) else ""


def _metrics(item: Json, names: dict[str, str]) -> dict[str, int]:
    counts = {ours: as_count(item.get(theirs)) for ours, theirs in names.items()}
    return {name: count for name, count in counts.items() if count is not None and count <= LARGEST_COUNT}
