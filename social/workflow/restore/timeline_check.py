"""Checks a restored database's drafts against the timeline. No account resumes before that is done."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import takewhile

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from social.contract.endpoints import CREATE_POST
from social.contract.errors import Code, PostdeskError
from social.contract.records import Post
from social.contract.states import TURNED_DOWN, State
from social.kernel.matching import Sent
from social.kernel.networks import Rules, rules
from social.kernel.pricing import post_price
from social.models import Account, Attempt, AuditLog, Charge, Draft, Part, RestoreCheck
from social.workflow.core import alerts, audit
from social.workflow.core.locks import after, locked_account
from social.workflow.delivery import attempts, evidence, holds, settling, stopping, timeline
from social.workflow.drafts import found_posts
from social.workflow.drafts.moves import amend, locked_draft, move
from social.workflow.gateway import access, spend
from social.workflow.restore.quarantine import ACTOR

log = logging.getLogger(__name__)

TIMELINE_REACH = timeline.REACH
_VERB = "check_timeline"
_RETRY_SECONDS = 600
_PATIENCE_SECONDS = 3600
# Allows for clocks being apart, and for a post that is late on the timeline.
_OVERLAP = timedelta(minutes=5)
_UNCHECKABLE = (
    "It was due after the restored database was saved, and the timeline since then could not all be read. "
) + settling.WHAT_STAFF_CAN_DO

_FOLLOW_UP_UNCHECKABLE = (
    "It may have followed its parent after the restored database was saved. "
    "Check the account on {network}, then resume or cancel it."
)

# The way of an approved draft to its sending.
_ROUTE = (State.HELD, State.SCHEDULED, State.QUEUED, State.SENDING)
_APPROVED = (*_ROUTE, State.UNCONFIRMED)


@dataclass(frozen=True)
class _Pair:
    """A part, and a post that may be it."""

    part: Part
    post: Post
    proven: bool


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
                # A partial answer is paid for, so the next look is left to Resume.
                if error.code in (Code.X_UNAVAILABLE, Code.RATE_LIMITED) and not _may_last(error):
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
        if error.code is not Code.PERMISSION_DENIED and not _has_lasted(check, error):
            raise _stays_paused(check, error) from None
        complete = False
    with locked_account(account_id) as account:
        if not complete:
            _leave_to_staff(account)
        RestoreCheck.objects.filter(pk=account_id).delete()


def _may_last(error: PostdeskError) -> bool:
    return isinstance(error, timeline.PartialAnswer) or error.code is Code.BUDGET_EXCEEDED


def _has_lasted(check: RestoreCheck, error: PostdeskError) -> bool:
    """Whether staff were told of this obstacle long enough ago to have mended it."""
    told = AuditLog.objects.filter(account=check.account, verb=_VERB, error_code=error.code)
    return _may_last(error) and told.filter(at__range=(check.since, after(-_PATIENCE_SECONDS))).exists()


def _stays_paused(check: RestoreCheck, error: PostdeskError) -> PostdeskError:
    message = (
        f"{check.account} stays paused: the database was restored, and the timeline could not be "
        f"read to see what has gone out since. {error.message} Then resume it again."
    )
    if _may_last(error):
        message += (
            " If this lasts an hour, Resume goes on without the check: staff decide each due draft, "
            "and other repeats of what has gone out are not noticed."
        )
        audit.record(ACTOR, _VERB, check.account, note=message, error_code=error.code)
    return PostdeskError(error.code, message)


def _check(check: RestoreCheck) -> bool:
    """False if the timeline does not reach back far enough."""
    started, since = timezone.now(), check.since - _OVERLAP
    posts = settling.read_timeline(ACTOR, check.account, since, polls=True)
    complete = len(posts) < TIMELINE_REACH
    with locked_account(check.pk) as account:
        for draft in account.drafts.filter(state=State.SENDING):  # its sender belongs to the original
            stopping.reap(draft)
        by_key = _adopt_by_key(account, posts)
        posts = evidence.unowned(account, posts)
        found_posts.remember(account, posts)
        sharing = _Sharing(check, posts, since)
        sharing.run()
        note = f"{by_key + sharing.adopted} posts on the timeline belonged to drafts, and are not sent again."
        audit.record(ACTOR, _VERB, account, note=note)
        if complete:
            RestoreCheck.objects.filter(pk=check.pk).update(since=started)
    return complete


def _adopt_by_key(account: Account, posts: list[Post]) -> int:
    """A post under an attempt's own key is that attempt's, whichever copy of the database sent it."""
    by_key = {post.id.rpartition("/")[2]: post for post in posts}
    waiting = account.attempts.filter(part__tweet_id="").exclude(base="").order_by("pk")
    found = {attempt.key: attempt for attempt in waiting if attempt.key in by_key}
    for key, attempt in found.items():
        attempts.record_post(ACTOR, attempt, by_key[key].id, verb="adopt")
    return len(found)


class _Sharing:
    """Gives a post to the one draft that it provably is, and asks about the drafts that it may be."""

    def __init__(self, check: RestoreCheck, posts: list[Post], since: datetime) -> None:
        self.check, self.since = check, since
        asked_before = check.account.attempts.filter(tweet_id__in=[post.id for post in posts])
        known = set(asked_before.values_list("tweet_id", flat=True))
        self.posts = {post.id: post for post in posts if post.id not in known}
        self.adopted = 0
        self.in_doubt: set[str] = set()  # no draft adopts these
        self.stopped_for: set[str] = set()  # an approved draft waits for staff because of these

    def run(self) -> None:
        """A follow-up is looked for once its parent has been found."""
        drafts = self.check.account.drafts.exclude(state__in=(State.PUBLISHED, *TURNED_DOWN))
        awaiting = drafts.filter(awaits_parent=True).values_list("pk", flat=True)
        before = set(awaiting.all())
        self._share(drafts.filter(awaits_parent=False))
        while freed := before - set(awaiting.all()):
            before -= freed
            self._share(drafts.filter(pk__in=freed))

    def _share(self, drafts: QuerySet[Draft]) -> None:
        drafts = drafts.order_by(F("due_at").asc(nulls_last=True), "pk").prefetch_related(
            "parts__attachments"
        )
        # The best claims first, so that threads which open alike each get their own posts.
        claims = [
            (self._rank(draft, chain), draft)
            for draft in (drafts.iterator(500) if self.posts else ())
            if (chain := self._chain(draft))
        ]
        for _, draft in sorted(claims, key=lambda claim: claim[0], reverse=True):
            if chain := self._chain(draft):
                self._settle(draft, chain)

    def _chain(self, draft: Draft) -> list[_Pair]:
        return _find(draft, list(self.posts.values()), self.since)

    def _rank(self, draft: Draft, chain: list[_Pair]) -> tuple[bool, ...]:
        whole = chain[-1].part.index == len(draft.parts.all()) - 1
        return whole, all(pair.proven for pair in chain), *_timeliness(draft, chain[0].post)

    def _settle(self, draft: Draft, chain: list[_Pair]) -> None:
        due, approved = _could_have_gone_out(draft, chain[0].post), draft.state in _APPROVED
        if approved and not due and chain[0].post.id in self.stopped_for:
            return  # one post does not stop every later repeat of it
        may_adopt = due and self.check.certain
        sure = list(takewhile(lambda p: may_adopt and p.proven and p.post.id not in self.in_doubt, chain))
        if doubtful := chain[len(sure) :]:
            _ask(draft, doubtful)
            self.in_doubt.update(pair.post.id for pair in doubtful)
            self.stopped_for.update(pair.post.id for pair in doubtful if approved)
        for pair in sure:
            _adopt(draft, pair.part, self.posts.pop(pair.post.id))
        self.adopted += len(sure)


def _could_have_gone_out(draft: Draft, post: Post) -> bool:
    """As the backup has it, with nobody's help, by the time of that post."""
    if draft.state == State.HELD and draft.hold_cause != Draft.HoldCause.PAUSED:
        return False
    earliest = max(draft.created_at, draft.scheduled_for or draft.created_at) - timeline.CLOCK_SLACK
    return draft.state in _APPROVED and post.created_at is not None and post.created_at >= earliest


def _timeliness(draft: Draft, post: Post) -> tuple[bool, bool]:
    """Tells apart the drafts that say the same at different times, as those of a series do."""
    if not _could_have_gone_out(draft, post):
        return False, False
    late = timedelta(minutes=settings.POSTDESK_MAX_LATE_MINUTES)
    return True, bool(draft.due_at and post.created_at and post.created_at <= draft.due_at + late)


def _find(draft: Draft, posts: list[Post], since: datetime) -> list[_Pair]:
    """The longest chain of posts that its next unsent parts make."""
    content, judge = draft.content(), rules(draft.account.net)
    chains: list[list[_Pair]] = [[]]
    parent = draft.reply_target()
    for part, wanted in zip(draft.parts.all(), content.parts, strict=True):
        if part.tweet_id:
            parent = part.tweet_id
            continue
        anywhere = evidence.sent_as(draft.account, wanted, "", "" if part.index else content.quote_of, since)
        anywhere = replace(anywhere, content_warning=content.content_warning, visibility=content.visibility)
        longer = []
        for chain in chains:
            sent = replace(anywhere, reply_to=chain[-1].post.id if chain else parent)
            longer += [
                [*chain, _Pair(part, post, judge.is_proven(sent, post))]
                for post in _candidates(judge, sent, posts)
            ]
        if not longer:
            break
        chains = longer
    # The best proven, then the timeliest, and of those the oldest: the timeline is newest first.
    return max(
        reversed(chains),
        key=lambda chain: ([pair.proven for pair in chain], chain and _timeliness(draft, chain[0].post)),
    )


def _candidates(judge: Rules, sent: Sent, posts: list[Post]) -> list[Post]:
    return judge.find_matches(sent, posts) or [
        post for post in judge.find_lookalikes(sent, posts) if judge.lacks_fields(sent, post)
    ]


def _ask(draft: Draft, pairs: list[_Pair]) -> None:
    """Staff decide whether these posts are the draft's. Until they have, it does not go out."""
    post_id = pairs[0].post.id
    finding = (
        f"The check for a restored database found post {post_id} on the timeline, which may be this one."
    )
    if draft.state not in _APPROVED:
        reason = f"{finding} If it is, cancel the draft. If not, staff can allow it as a repeat."
        if draft.reason != reason:
            amend(draft, reason=reason, repeat_allowed=False)
            audit.record(ACTOR, "ask_staff", draft, note=reason)
            alerts.about(
                alerts.Kind.UNCONFIRMED,
                draft,
                f"may be on {draft.account.net.label} already",
                cause=f"{draft.pk}:{post_id}",
            )
        return
    for pair in pairs:
        attempt = _attempt_at(draft, pair.part, pair.post)
        Attempt.objects.filter(pk=attempt.pk).update(outcome=Attempt.Outcome.UNKNOWN, tweet_id=pair.post.id)
    if draft.state != State.UNCONFIRMED:
        _unconfirm(draft, finding)
    settling.ask_staff(ACTOR, draft, finding)


def _attempt_at(draft: Draft, part: Part, post: Post) -> Attempt:
    return part.attempts.filter(outcome__in=Attempt.UNSETTLED).first() or Attempt.objects.create(
        account_id=draft.account_id, draft=draft, part=part, started_at=post.created_at or timezone.now()
    )


def _unconfirm(draft: Draft, why: str) -> None:
    for step in _ROUTE[_ROUTE.index(State(draft.state)) + 1 :]:
        move(draft, step)
    stopping.unconfirm(ACTOR, draft, why)


def _adopt(draft: Draft, part: Part, post: Post) -> None:
    if not part.attempts.filter(
        outcome__in=Attempt.UNSETTLED
    ).exists():  # its charge was lost with its attempt
        usd, at = post_price(part.content(()), spend.prices(draft.account)), post.created_at or timezone.now()
        Charge.objects.create(
            account_id=draft.account_id, agent_id=draft.payer_id, action=CREATE_POST.name, usd=usd, at=at
        )
    attempt = _attempt_at(draft, part, post)
    if attempts.record_post(ACTOR, attempt, post.id, verb="adopt").state == State.PUBLISHED:
        Draft.objects.filter(pk=draft.pk).update(published_at=attempt.started_at)


def _leave_to_staff(account: Account) -> None:
    """With no evidence to be had, each draft that was due may be live."""
    due, reason = account.drafts.filter(state__in=_ROUTE), _UNCHECKABLE.format(network=account.net.label)
    for draft in due.filter(due_at__lte=timezone.now()).select_for_update(no_key=True):
        if not draft.attempts.filter(outcome__in=Attempt.UNSETTLED).exists():
            part = draft.parts.filter(tweet_id="").first()
            Attempt.objects.create(account=account, draft=draft, part=part, started_at=draft.created_at)
        _unconfirm(draft, reason)
        amend(draft, reason=reason, looks=settling.LOOKS, wake_at=None)
    following = account.drafts.filter(state=State.SCHEDULED, awaits_parent=True)
    for pk in following.exclude(scheduled_for__gt=timezone.now()).values_list("pk", flat=True):
        with locked_draft(account.pk, pk) as draft:
            holds.hold(draft, holds.Cause.LATE, _FOLLOW_UP_UNCHECKABLE.format(network=account.net.label))
