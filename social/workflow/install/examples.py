"""A sandbox account with drafts, a past week and a week to come, for a first look without X keys."""

from datetime import datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from social.contract.content import Content, PartContent, Poll
from social.contract.states import State
from social.kernel.fingerprint import approval_hash
from social.models import Account, Part, Result
from social.workflow.accounts import creation
from social.workflow.core import audit
from social.workflow.core.alerts import EXAMPLES
from social.workflow.drafts import review, writing
from social.workflow.gateway import environment, providers

_OTHER_KEYS = ("TWITTER_BEARER_TOKEN", "TWITTER_CLIENT_ID", "TWITTER_CLIENT_SECRET")

_DRAFTS = (
    Content.of("Example: a first post. Edit it, then publish it now or schedule it. Nothing here reaches X."),
    Content.of(
        "Example: a thread. Each part goes out as a reply to the one before it.",
        "If a part fails, the thread resumes from that part. None is sent twice.",
    ),
    Content((PartContent("Example: a poll. When do you read X?", poll=Poll(("Morning", "Evening"))),)),
)
# It is marked sensitive, so it waits for a reviewer in either review mode.
_FOR_REVIEW = Content(
    (PartContent("Example: a post that waits for review. Approve it, or reject it with a note."),),
    sensitive=True,
)
# One a day, up to yesterday: the hour, the text, and its made-up impressions, likes and reposts.
_PAST = (
    (9, "Example: a published post. Its figures are made up.", 1240, 31, 6),
    (13, "Example: Results adds up the figures of each day.", 2180, 64, 15),
    (17, "Example: the chart by hour shows when posts do best.", 860, 19, 2),
    (9, "Example: open a post to see its history.", 1530, 42, 9),
    (13, "Example: the best post of the week.", 3420, 118, 37),
    (19, "Example: delete this post to see how that works.", 640, 12, 1),
    (11, "Example: fetching results here costs only pretend money.", 1810, 53, 11),
)
# One a day, from tomorrow.
_TO_COME = (
    (9, "Example: a scheduled post. It goes out to the sandbox only."),
    (13, "Example: drag this post to another day on the calendar."),
    (17, "Example: editing a scheduled post withdraws its approval."),
    (9, "Example: cancel this post, and it stays on the list of drafts."),
    (13, "Example: weekly slots on the account's page choose times for you."),
    (11, "Example: a post that misses its time is held for you to decide."),
    (15, "Example: import a spreadsheet to plan a month at once."),
)


@transaction.atomic
def create_if_unconfigured() -> None:
    """Only with no key of any kind and no account."""
    if any(getattr(settings, name) for name in environment.KEY_NAMES + _OTHER_KEYS):
        return
    if Account.objects.exists():
        return
    account = creation.create_sandbox(EXAMPLES)
    for content in _DRAFTS:
        writing.create(EXAMPLES, account, content)
    writing.create(EXAMPLES, account, _FOR_REVIEW, submit=True)
    for day, (hour, text, *figures) in enumerate(_PAST, -len(_PAST)):
        _add_published(account, text, _moment(account, day, hour), *figures)
    for day, (hour, text) in enumerate(_TO_COME, 1):
        at = _moment(account, day, hour)
        _add_approved(account, text, at, state=State.SCHEDULED, wake_at=at)


def _moment(account: Account, day: int, hour: int) -> datetime:
    today = timezone.localdate(timezone=account.zone)
    return datetime.combine(today + timedelta(day), time(hour), account.zone)


def _add_approved(account: Account, text: str, at: datetime, **fields: Any) -> Part:
    content = Content.of(text)
    fields |= review.approval_fields(approval_hash(account.pk, content), content, EXAMPLES)
    draft, [part] = writing.insert(EXAMPLES, account, content, scheduled_for=at, due_at=at, **fields)
    audit.record(EXAMPLES, "create", draft, note="An example.", parameters=audit.post_parameters(content))
    return part


def _add_published(account: Account, text: str, at: datetime, views: int, likes: int, reposts: int) -> None:
    part = _add_approved(account, text, at, state=State.PUBLISHED, begun=True, published_at=at)
    part.tweet_id = providers.sandbox_provider(account).add_past_post(text, at, views, likes, reposts)
    part.published_at = at
    part.save()
    Result.objects.create(
        part=part, impressions=views, likes=likes, reposts=reposts, fetched_at=at + timedelta(hours=1)
    )
