"""Checks a restored database's drafts against the timeline. No account resumes before that is done."""

import logging
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.records import Post
from social.contract.states import TURNED_DOWN, WAITING_TO_GO, State
from social.kernel.matching import Sent, find_matches
from social.models import Account, Attempt, Draft, Part, RestoreCheck
from social.workflow.core import audit
from social.workflow.core.locks import after, locked_account
from social.workflow.delivery import attempts, settling, stopping
from social.workflow.drafts.moves import amend, move
from social.workflow.gateway import access
from social.workflow.restore.quarantine import ACTOR

log = logging.getLogger(__name__)

TIMELINE_REACH = 3200
_RETRY_SECONDS = 600
# Allows for clocks being apart, and for a post that is late on the timeline.
_OVERLAP = timedelta(minutes=5)
_UNCHECKABLE = (
    "It was due after the restored database was saved, and X does not show the whole timeline since then. "
    "Check the account on X, then mark it published, send it again or cancel it."
)

_Found = list[tuple[Part, Post]]


def check_due() -> None:
    """The worker's first look, so that staff see what went out before they decide. It lifts no pause."""
    due = RestoreCheck.objects.filter(look_at__lte=timezone.now(), account__archived=False)
    # Refreshing a copy's OAuth token would disconnect the original, so that waits for a person.
    due = due.exclude(account__credential__expires_at__lt=after(_RETRY_SECONDS))
    for check in due.select_related("account"):
        turn = RestoreCheck.objects.filter(pk=check.pk, look_at=check.look_at)
        if access.has_keys(check.account) and turn.update(look_at=after(_RETRY_SECONDS)):
            try:
                _check(check)
            except PostdeskError as error:
                log.warning("The timeline of %s could not be checked: %s", check.account, error.message)
                if error.code in (Code.X_UNAVAILABLE, Code.RATE_LIMITED):
                    continue
            RestoreCheck.objects.filter(pk=check.pk).update(look_at=None)


def finish(account_id: int) -> None:
    """Before an account resumes: looks again, as the original may have run until now."""
    check = RestoreCheck.objects.select_related("account").filter(pk=account_id).first()
    if check is None:
        return
    try:
        complete = _check(check)
    except PostdeskError as error:
        if error.code is not Code.PERMISSION_DENIED:
            raise PostdeskError(
                error.code,
                f"{check.account} stays paused: the database was restored, and the timeline could not be "
                f"read to see what has gone out since. {error.message} Then resume it again.",
            ) from None
        complete = False
    with locked_account(account_id) as account:
        if not complete:
            _leave_to_staff(account)
        RestoreCheck.objects.filter(pk=account_id).delete()


def _check(check: RestoreCheck) -> bool:
    """False if the timeline does not reach back far enough."""
    started, since = timezone.now(), check.since - _OVERLAP
    drafts = check.account.drafts.exclude(state__in=(State.PUBLISHED, *TURNED_DOWN))
    if not drafts.exists():
        return True
    timeline = settling.read_timeline(ACTOR, check.account, since)
    complete = len(timeline) < TIMELINE_REACH
    with locked_account(check.pk) as account:
        for draft in drafts.filter(state=State.SENDING):  # its sender belongs to the original
            stopping.reap(draft)
        posts = {post.id: post for post in settling.unowned(timeline)}
        total = len(posts)
        in_order = drafts.order_by(F("due_at").asc(nulls_last=True), "pk")
        # Whole drafts first, so that threads which open alike each get their own posts.
        for whole in (True, False):
            for draft in in_order.prefetch_related("parts__attachments").iterator(500):
                if not posts:
                    break
                found = _find(draft, list(posts.values()), since)
                if not whole or (found and found[-1][0].index == len(draft.parts.all()) - 1):
                    for part, post in found:
                        _adopt(draft, part, posts.pop(post.id))
        note = f"{total - len(posts)} posts on the timeline belonged to drafts, and are not sent again."
        audit.record(ACTOR, "check_timeline", account, note=note)
        if complete:
            RestoreCheck.objects.filter(pk=check.pk).update(since=started)
    return complete


def _find(draft: Draft, posts: list[Post], since: datetime) -> _Found:
    """The longest chain of posts that its next unsent parts make."""
    content = draft.content()
    chains: list[_Found] = [[]]
    parent = content.reply_to
    for part, wanted in zip(draft.parts.all(), content.parts, strict=True):
        if part.tweet_id:
            parent = part.tweet_id
            continue
        quote_of = "" if part.index else content.quote_of
        longer = []
        for chain in chains:
            reply_to = chain[-1][1].id if chain else parent
            sent = Sent(wanted.text, reply_to, quote_of, len(wanted.media), wanted.poll is not None, since)
            longer += [[*chain, (part, post)] for post in find_matches(sent, posts)]
        if not longer:
            break
        chains = longer
    return chains[-1]  # the timeline is newest first


def _adopt(draft: Draft, part: Part, post: Post) -> None:
    attempt = part.attempts.filter(outcome__in=Attempt.UNSETTLED).first() or Attempt.objects.create(
        account_id=draft.account_id, draft=draft, part=part, started_at=post.created_at or timezone.now()
    )
    if attempts.record_post(ACTOR, attempt, post.id, verb="adopt").state == State.PUBLISHED:
        Draft.objects.filter(pk=draft.pk).update(published_at=attempt.started_at)


def _leave_to_staff(account: Account) -> None:
    """With no evidence to be had, each draft that was due may be live."""
    due = account.drafts.filter(state__in=(*WAITING_TO_GO, State.HELD, State.SENDING))
    route = (State.HELD, State.SCHEDULED, State.QUEUED, State.SENDING)
    for draft in due.filter(due_at__lte=timezone.now()).select_for_update(no_key=True):
        for step in route[route.index(State(draft.state)) + 1 :]:
            move(draft, step)
        if not draft.attempts.filter(outcome__in=Attempt.UNSETTLED).exists():
            part = draft.parts.filter(tweet_id="").first()
            Attempt.objects.create(account=account, draft=draft, part=part, started_at=draft.created_at)
        stopping.unconfirm(ACTOR, draft, _UNCHECKABLE)
        amend(draft, reason=_UNCHECKABLE, looks=settling.LOOKS, wake_at=None)
