"""X's JSON as our records, in either of its vocabularies (`tweet` and `post`)."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from social.contract.faults import Fault
from social.contract.records import Miss, Page, Post, Processing, Uploaded, User
from social.provider.checks import is_id
from social.provider.values import Json, as_count, as_list, as_object, as_objects, as_text, as_time
from social.provider.x.answer import Answer
from social.provider.x.problems import classify, read_problem
from social.provider.x.text import media_in_links, written_text

T = TypeVar("T")

_METRIC_NAMES = {"repost_count": "retweet_count", "post_count": "tweet_count"}
_PROCESSING = {"succeeded": Processing.SUCCEEDED, "failed": Processing.FAILED}


def read_posts(answer: Answer) -> Page[Post]:
    polls = as_objects(as_object(answer.body.get("includes")).get("polls"))
    return read_page(answer, lambda data: read_post(data, polls))


def read_post(data: Json, polls: Sequence[Json] = ()) -> Post:
    references = as_objects(data.get("referenced_tweets") or data.get("referenced_posts"))
    targets = {as_text(reference.get("type")): as_text(reference.get("id")) for reference in references}
    attachments = as_object(data.get("attachments"))
    poll = next((each for each in polls if each.get("id") in as_list(attachments.get("poll_ids"))), {})
    options = sorted(as_objects(poll.get("options")), key=lambda each: as_count(each.get("position")) or 0)
    in_links = media_in_links(data)
    keys = tuple(filter(None, map(as_text, as_list(attachments.get("media_keys"))))) or tuple(in_links)
    all_linked = attachments.get("media_source_tweet_id") and in_links and all(in_links.values())
    return Post(
        id=data["id"],
        text=written_text(data),
        created_at=as_time(data.get("created_at")),
        author_id=as_text(data.get("author_id")),
        conversation_id=as_text(data.get("conversation_id")),
        reply_to=targets.get("replied_to", ""),
        quote_of=targets.get("quoted", ""),
        repost_of=targets.get("retweeted") or targets.get("reposted", ""),
        media_keys=keys,
        has_poll=bool(attachments.get("poll_ids")),
        metrics=_metrics(data),
        edit_ids=tuple(
            filter(is_id, as_list(data.get("edit_history_tweet_ids") or data.get("edit_history_post_ids")))
        ),
        poll_options=tuple(as_text(option.get("label")) for option in options),
        poll_minutes=as_count(poll.get("duration_minutes")),
        linked_media_keys=tuple(key for key in keys if all_linked or in_links.get(key)),
    )


def read_user(data: Json) -> User:
    return User(
        id=data["id"],
        username=as_text(data.get("username")),
        name=as_text(data.get("name")),
        description=as_text(data.get("description")),
        protected=data.get("protected") is True,
        verified=data.get("verified") is True,
        subscription_type=as_text(data.get("subscription_type")),
        metrics=_metrics(data),
    )


def one_item(answer: Answer) -> Json:
    data = as_object(answer.checked_body().get("data"))
    if not is_id(data.get("id")):
        raise answer.unreadable()
    return data


def one_user(answer: Answer) -> User:
    user = read_user(one_item(answer))
    if not user.username:
        raise answer.unreadable()
    return user


def read_page(answer: Answer, read_item: Callable[[Json], T]) -> Page[T]:
    body = answer.checked_body()
    data, meta = body.get("data"), as_object(body.get("meta"))
    if data is None and meta and not meta.get("result_count"):
        data = []
    items = [as_object(item) for item in (data if isinstance(data, list) else [data])]
    # A garbled page must not pass for a short one: the reader would conclude that a post is not there.
    if not all(is_id(item.get("id")) for item in items):
        raise answer.unreadable()
    includes = as_object(body.get("includes"))
    users, posts = (
        as_objects(includes.get("users")),
        as_objects(includes.get("posts") or includes.get("tweets")),
    )
    return Page(
        items=tuple(map(read_item, items)),
        next_token=as_text(meta.get("next_token")),
        users=tuple(read_user(user) for user in users if is_id(user.get("id"))),
        misses=read_misses(answer),
        included_post_ids=tuple(post["id"] for post in posts if is_id(post.get("id"))),
    )


def read_misses(answer: Answer) -> tuple[Miss, ...]:
    misses = []
    for entry in as_objects(answer.body.get("errors")):
        problem = read_problem(entry)
        resource_id = answer.redact(as_text(entry.get("resource_id") or entry.get("value")))
        misses.append(Miss(resource_id, answer.redact(problem.words), "resource-not-found" in problem.labels))
    return tuple(misses)


def all_items_missed(answer: Answer) -> bool:
    """Whether the answer holds only errors, and they are about the items rather than the call."""
    fault = classify(answer.status, read_problem(answer.body))
    return answer.holds_only_errors and fault in (Fault.NOT_FOUND, Fault.TARGET_NOT_VISIBLE)


def read_upload(answer: Answer, *, unless_told: Processing = Processing.SUCCEEDED) -> Uploaded:
    data = one_item(answer)
    info = as_object(data.get("processing_info"))
    error = as_object(info.get("error"))
    reasons = filter(None, (as_text(error.get("name")), as_text(error.get("message"))))
    return Uploaded(
        media_id=data["id"],
        media_key=as_text(data.get("media_key")),
        expires_after_secs=as_count(data.get("expires_after_secs")),
        processing=_PROCESSING.get(as_text(info.get("state")), Processing.PENDING) if info else unless_told,
        check_after_secs=as_count(info.get("check_after_secs")) or 0,
        progress_percent=as_count(info.get("progress_percent")),
        error=answer.redact(": ".join(reasons)),
    )


def _metrics(data: Json) -> dict[str, int]:
    return {
        _METRIC_NAMES.get(name, as_text(name)): count
        for group in ("non_public_metrics", "public_metrics")
        for name, value in as_object(data.get(group)).items()
        if (count := as_count(value)) is not None
    }
