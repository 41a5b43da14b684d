"""Finds out what became of an unconfirmed part: from its key, from the timeline, or from a person."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.endpoints import LOOKUP, POST_LOOKUP
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.records import Post
from social.contract.states import State
from social.kernel.matching import Sent
from social.kernel.networks import rules
from social.models import Account, Attempt, Draft
from social.provider.protocols import KeyedWriter, Provider
from social.workflow.accounts import identity
from social.workflow.core import alerts, audit
from social.workflow.core.locks import after, lease_end
from social.workflow.delivery import attempts, evidence, holds, keyed, stopping, timeline
from social.workflow.delivery.evidence import Finding, unknown_attempt
from social.workflow.delivery.timeline import PartialAnswer
from social.workflow.drafts import resending, review
from social.workflow.drafts.moves import (
    NOTHING_RESERVED,
    amend,
    cannot,
    changing,
    locked_draft,
    visible_draft,
)
from social.workflow.gateway import calls

LOOKS = 4
# What looking may cost an account in a month, once its budget is spent.
LOOKING_ALLOWANCE = Decimal("0.50")
# A post that is this much younger than the attempt is not its post, and not worth paying to read.
LANDS_WITHIN = timedelta(minutes=30)
_PARTIAL_ANSWERS_FOR = timedelta(hours=6)  # unlike failed reads, they cost money
_LONGEST_GAP = 600
WHAT_STAFF_CAN_DO = "Check the account on {network}, then mark it published, send it again or cancel it."
_SETTLER = system("settler")


class DifferentPost(PostdeskError):
    """The post that staff named is not what was sent, so they are shown both."""

    def __init__(self, sent: Sent, post: Post) -> None:
        super().__init__(
            Code.INVALID_INPUT,
            f"Post {post.id} differs from this part in its text, media or poll. Compare them: if you mark it "
            "published, the part is never sent, and that post counts as the draft's own.",
        )
        self.sent, self.post = sent, post


@dataclass(frozen=True)
class _Sought:
    """An unconfirmed draft as it stood before the read."""

    draft: Draft
    attempt: Attempt
    sent: Sent

    @property
    def until(self) -> datetime:
        return max(self.attempt.started_at, self.draft.due_at or self.attempt.started_at) + LANDS_WITHIN


def take_turn(draft: Draft) -> bool:
    """Claims the look that is due, so that only one process makes it.

    The account's other looks that are due about now get the same lease, and that one read counts for them.
    """
    if draft.state != State.UNCONFIRMED or draft.wake_at is None or draft.wake_at > timezone.now():
        return False
    unconfirmed, lease = Draft.objects.filter(account=draft.account_id, state=State.UNCONFIRMED), lease_end()
    with transaction.atomic():
        if not unconfirmed.filter(pk=draft.pk, wake_at=draft.wake_at).update(wake_at=lease):
            return False
        soon = unconfirmed.filter(wake_at__lte=after(settings.POSTDESK_SETTLE_SECONDS))
        ids = list(soon.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True))
        unconfirmed.filter(pk__in=ids).update(wake_at=lease)
    return True


def look(draft_id: int, looks_so_far: int, *, extra: bool = False) -> None:
    """One read of the timeline, for this draft and all of its account's that are still being looked for.

    A task that is delivered twice finds `looks` moved on, and does nothing. An `extra` look leaves the
    worker's own looks as they are.
    """
    first = Draft.objects.select_related("account").get(pk=draft_id)
    if first.looks != looks_so_far:
        return
    others = first.account.drafts.filter(state=State.UNCONFIRMED, wake_at__isnull=False).exclude(pk=draft_id)
    sought = [
        _Sought(draft, attempt, evidence.sent_by(attempt))
        for draft in (first, *others)
        if (attempt := unknown_attempt(draft))
    ]
    if not sought or sought[0].draft is not first:
        return
    for each in (each for each in sought if keyed.is_keyed(each.attempt)):
        _look_by_key(each, extra=extra, its_turn=each.draft.wake_at == first.wake_at)
    if not (sought := [each for each in sought if not keyed.is_keyed(each.attempt)]):
        return
    since, until = min(each.sent.not_before for each in sought), max(each.until for each in sought)
    posts, failure = [], None
    try:
        polls = any(each.sent.has_poll for each in sought)
        posts = read_timeline(_SETTLER, first.account, since, until, polls=polls)
    except PostdeskError as error:
        if extra:
            raise
        failure = error
    for each in sought:
        _conclude(each, posts, failure, its_turn=not extra and each.draft.wake_at == first.wake_at)


def look_again(actor: Actor, draft_id: int) -> Draft:
    """Staff ask for one more look, now."""
    with changing(actor, draft_id, "look_again") as draft:
        if draft.state != State.UNCONFIRMED:
            raise cannot(draft, "looked for")
        audit.record(actor, "look_again", draft)
    look(draft.pk, draft.looks, extra=True)
    return visible_draft(actor, draft_id)


def put_off(seen: Draft) -> None:
    """Its look is long overdue, and this worker lacks the keys to make it."""
    with locked_draft(seen.account_id, seen.pk) as draft:
        if draft.wake_at == seen.wake_at and (attempt := unknown_attempt(draft)):
            _look_later(draft, attempt, "No worker has this account's keys: set them and restart.")


def mark_published(actor: Actor, draft_id: int, link: str, *, ask_if_different: bool = False) -> Draft:
    """Takes a post as the unconfirmed part, once X confirms that it is this account's and in its place."""
    draft = visible_draft(actor, draft_id)
    with audit.recording_refusals(actor, "resolve", draft):
        actor.require(Right.REVIEW)
        tweet_id = draft.account.net.parse_post_id(link)
        attempt = unknown_attempt(draft)
        if attempt is None:
            raise cannot(draft, "resolved")
        user_id = identity.identify(actor, draft.account)
        found = calls.call(
            actor, draft.account, POST_LOOKUP, lambda x: x.post(tweet_id), essential=True, step=True
        )
        post, sent = timeline.in_our_time(draft.account, found.items[0]), evidence.sent_by(attempt)
        tweet_id, judge = post.id, rules(draft.account.net)  # a link may spell the id in another way
        if post.author_id != user_id:
            raise invalid(f"Post {tweet_id} is not by {draft.account}. Give the link of this draft's post.")
        if post.reply_to != sent.reply_to or (post.created_at and post.created_at < sent.not_before):
            raise invalid(
                f"Post {tweet_id} is older than the attempt, or replies to something else. Check the link."
            )
        # Staff can see that X has changed the text beyond our matching; an agent gets no such trust.
        if actor.is_agent and not judge.is_proven(sent, post):
            raise invalid(
                f"Post {tweet_id} does not have this part's text, media and poll. Check it, or ask staff."
            )
        if ask_if_different and not judge.find_matches(sent, [post]):
            raise DifferentPost(sent, post)
    with changing(actor, draft_id, "resolve") as draft:
        if unknown_attempt(draft) != attempt:
            raise cannot(draft, "resolved")
        if not evidence.unowned(draft.account, [post]):
            raise invalid(f"Post {tweet_id} already belongs to another part. Check the link.")
        return attempts.record_post(actor, attempt, tweet_id, verb="resolve", posted_at=post.created_at)


def send_again(actor: Actor, draft_id: int, *, seen: str = "") -> Draft:
    """A part that may be live is sent again only on staff's word: this one, or the account's standing one."""
    if resending.is_needed(visible_draft(actor, draft_id)):
        return resending.send_again(actor, draft_id, seen=seen)
    with changing(actor, draft_id, "send_again") as draft:
        if not actor.is_staff_reviewer:
            raise forbidden("Only a reviewer on the staff can have an unconfirmed post sent again.")
        if draft.state != State.UNCONFIRMED:
            raise cannot(draft, "sent again")
        _send_again(actor, draft, f"{actor.name} chose to send it again.")
        return draft


def read_timeline(
    actor: Actor, account: Account, since: datetime, until: datetime | None = None, *, polls: bool = False
) -> list[Post]:
    """The account's posts in that time, all by our clock. With `polls`, they have their options."""
    return timeline.read(actor, account, since, until, LOOKING_ALLOWANCE, polls=polls)


def ask_staff(actor: Actor, draft: Draft, finding: str) -> None:
    """Ends the looking for an unconfirmed draft, whose lock the caller holds."""
    advice = WHAT_STAFF_CAN_DO.format(network=draft.account.net.label)
    amend(draft, looks=LOOKS, wake_at=None, reason=f"{finding} {advice}", **NOTHING_RESERVED)
    audit.record(actor, "ask_staff", draft, note=draft.reason, error_code=draft.error_code)
    _alert(draft, "staff")


def _conclude(sought: _Sought, posts: list[Post], failure: PostdeskError | None, *, its_turn: bool) -> None:
    posts = [post for post in posts if post.created_at and post.created_at < sought.until]
    with locked_draft(sought.draft.account_id, sought.draft.pk) as draft:
        attempt = unknown_attempt(draft)
        if attempt is None or attempt != sought.attempt or draft.looks != sought.draft.looks:
            return
        finding = evidence.weigh(attempt, sought.sent, posts)
        if finding.proven:
            attempts.record_post(
                _SETTLER, attempt, finding.proven.id, verb="adopt", posted_at=finding.proven.created_at
            )
            return
        if finding.partial:
            failure = PartialAnswer(
                "A post like this one lacks a field that it takes to tell.", draft.account
            )
        if finding.lookalikes or finding.matches or isinstance(failure, PartialAnswer):
            attempt.inconclusive = True
            attempt.save(update_fields=["inconclusive"])
        if its_turn and failure:
            _after_failure(draft, attempt, failure)
        elif its_turn:
            _after_miss(draft, attempt, finding)


def _look_by_key(sought: _Sought, *, extra: bool, its_turn: bool) -> None:
    """One look is enough, since the account's own server knows what it has stored."""

    def find(provider: Provider) -> keyed.Finding:
        assert isinstance(provider, KeyedWriter)  # it prepared the attempt
        return keyed.find(provider, sought.attempt, provider.current_base())

    finding, why = None, ""
    try:
        finding = calls.call(_SETTLER, sought.draft.account, LOOKUP, find, tries=1, essential=True)
    except PostdeskError as error:
        if extra:
            raise
        why = f"Its server could not be asked: {error.message}"
    with locked_draft(sought.draft.account_id, sought.draft.pk) as draft:
        attempt = unknown_attempt(draft)
        if attempt is None or attempt != sought.attempt or not keyed.is_keyed(attempt):
            return
        if finding:
            _act_on(finding, draft, attempt)
        elif its_turn:
            _look_later(draft, attempt, why)


def _act_on(finding: keyed.Finding, draft: Draft, attempt: Attempt) -> None:
    if finding.fate is keyed.Fate.STORED:
        attempts.record_post(_SETTLER, attempt, finding.post_id, verb="adopt")
        return
    same_part = Attempt.objects.filter(part=attempt.part_id)
    if finding.fate is keyed.Fate.UNKNOWABLE:
        same_part.update(inconclusive=True)
        why = "something else has written to the account since, so it may have been posted and deleted"
        ask_staff(_SETTLER, draft, f"It is not on {draft.account.net.label} now, but {why}.")
        return
    if finding.fate is keyed.Fate.NEVER:
        keyed.record_never(attempt)
    tries, label = draft.tries + 1, draft.account.net.label
    _send_again(_SETTLER, draft, f"{label} has not stored it, so it is sent again.")
    if draft.state != State.SCHEDULED:
        return
    if not draft.begun and attempt.started_at < holds.late_before():
        stopping.hold(draft, holds.Cause.LATE, holds.late_reason())
    elif tries == 1:  # at once, before anything else writes to the account
        amend(draft, tries=tries)
    else:
        silence = PostdeskError(Code.X_UNAVAILABLE, f"{label} did not answer, and has not stored the post.")
        stopping.try_again(_SETTLER, draft, silence, tries)


def _after_failure(draft: Draft, attempt: Attempt, failure: PostdeskError) -> None:
    why = f"Its timeline could not be read: {failure.message}"
    too_long = timezone.now() - attempt.started_at > _PARTIAL_ANSWERS_FOR
    if failure.code is Code.BUDGET_EXCEEDED or (isinstance(failure, PartialAnswer) and too_long):
        ask_staff(_SETTLER, draft, f"The post may be live on {draft.account.net.label}. {why}")
    else:
        _look_later(draft, attempt, why)


def _after_miss(draft: Draft, attempt: Attempt, finding: Finding) -> None:
    if Attempt.Outcome.OPEN in finding.rivals:
        _look_later(draft, attempt, "A post with the same text is being sent.")
    elif draft.looks + 1 < LOOKS:
        gap = settings.POSTDESK_SETTLE_SECONDS * 2 ** (draft.looks + 1)
        amend(draft, looks=draft.looks + 1, wake_at=after(gap))
    elif _may_send_once_more(draft, attempt):
        _send_again(_SETTLER, draft, "It is not on the timeline, and the account is set to send once more.")
    else:
        ask_staff(_SETTLER, draft, _in_words(draft, attempt, finding))


def _may_send_once_more(draft: Draft, attempt: Attempt) -> bool:
    others = Attempt.objects.filter(part=attempt.part_id).exclude(pk=attempt.pk)
    return (
        draft.account.send_once_more
        and draft.account.uses_x_api  # it leans on X's refusal of duplicates
        and not attempt.inconclusive
        and not others.exclude(outcome=Attempt.Outcome.NOT_POSTED, pk__lt=attempt.pk).exists()
        and (draft.begun or attempt.started_at > holds.late_before())
    )


def _send_again(actor: Actor, draft: Draft, reason: str) -> None:
    review.give_up_on_attempts(draft)
    stopping.carry_on(draft, reason)
    audit.record(actor, "send_again", draft, note=reason)


def _look_later(draft: Draft, attempt: Attempt, why: str) -> None:
    """This look does not count. Staff are told once it has taken as long as all the looks would have."""
    first_gap = settings.POSTDESK_SETTLE_SECONDS
    waited = (timezone.now() - attempt.started_at).total_seconds()
    reason = (
        f"The post may be live on {draft.account.net.label}, so it is not sent again. {why} "
        "Postdesk keeps looking."
    )
    amend(draft, reason=reason, wake_at=after(min(max(first_gap, waited / 4), _LONGEST_GAP)))
    if waited > first_gap * 2**LOOKS + settings.POSTDESK_X_TIMEOUT:
        _alert(draft, "looking")


def _in_words(draft: Draft, attempt: Attempt, finding: Finding) -> str:
    ids = ", ".join(post.id for post in (finding.matches or finding.lookalikes)[:5])
    if finding.matches:
        return f"It cannot be told apart from other posts ({ids})."
    if finding.lookalikes:
        return f"The timeline has posts with its words, but other media, options, links or targets ({ids})."
    if draft.attempts.latest("pk") != attempt:
        return (
            f"{draft.account.net.label} refused it again as a duplicate, so it is probably live, "
            "but it is not on the timeline."
        )
    return "It is not on the account's timeline, so it was probably not posted."


def _alert(draft: Draft, stage: str) -> None:
    latest = draft.attempts.latest("pk")  # “send again” can end in doubt about the same earlier attempt
    alerts.about(alerts.Kind.UNCONFIRMED, draft, "is unconfirmed", cause=f"attempt:{latest.pk}:{stage}")
