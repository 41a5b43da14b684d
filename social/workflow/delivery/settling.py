"""Finds out what became of an unconfirmed part: from the timeline, or from a person."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.endpoints import POST_LOOKUP, TIMELINE
from social.contract.errors import PostdeskError, forbidden, invalid
from social.contract.ids import parse_post_id
from social.contract.prices import Item
from social.contract.records import Page, Paging, Post
from social.contract.states import State
from social.kernel.matching import Sent, find_matches
from social.models import Account, Attempt, Draft, Part
from social.workflow.accounts import identity
from social.workflow.core import alerts, audit
from social.workflow.core.locks import after, lease_end
from social.workflow.delivery import attempts, stopping
from social.workflow.drafts import review, storage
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
# Allows for our clock and X's being apart.
CLOCK_SLACK = timedelta(seconds=30)
# A post that is this much younger than the attempt is not its post, and not worth paying to read.
LANDS_WITHIN = timedelta(minutes=30)
_PAGE_SIZE = 100
_MAX_PAGES = 32  # X's timeline reaches back 3,200 posts
_LONGEST_GAP = 600
_WHAT_STAFF_CAN_DO = "Check the account on X, then mark it published, send it again or cancel it."


def take_turn(draft: Draft) -> bool:
    """Claims the look that is due, so that only one process makes it."""
    if draft.state != State.UNCONFIRMED or draft.wake_at is None or draft.wake_at > timezone.now():
        return False
    turn = Draft.objects.filter(pk=draft.pk, state=State.UNCONFIRMED, wake_at=draft.wake_at)
    return bool(turn.update(wake_at=lease_end()))


def look(draft_id: int, looks_so_far: int, *, extra: bool = False) -> None:
    """One read of the timeline. A task that is delivered twice finds `looks` moved on, and does nothing.

    An `extra` look leaves the worker's own looks as they are.
    """
    actor = system("settler")
    draft = Draft.objects.select_related("account").get(pk=draft_id)
    attempt = _unknown_attempt(draft)
    if attempt is None or draft.looks != looks_so_far:
        return
    sent, timeline, failure = _sent(attempt), [], None
    until = max(attempt.started_at, draft.due_at or attempt.started_at) + LANDS_WITHIN
    try:
        timeline = read_timeline(actor, draft.account, sent.not_before, until)
    except PostdeskError as error:
        if extra:
            raise
        failure = error
    with locked_draft(draft.account_id, draft.pk) as draft:
        if _unknown_attempt(draft) != attempt or draft.looks != looks_so_far:
            return
        matches = unowned(find_matches(sent, timeline))
        rivals = _rivals(attempt, matches)
        if len(matches) == 1 and not rivals:
            attempts.record_post(actor, attempt, matches[0].id, verb="adopt")
        elif extra:
            return
        elif failure:
            _look_later(draft, attempt, f"Its timeline could not be read: {failure.message}")
        elif Attempt.Outcome.OPEN in rivals:
            _look_later(draft, attempt, "A post with the same text is being sent.")
        elif draft.looks + 1 < LOOKS:
            gap = settings.POSTDESK_SETTLE_SECONDS * 2 ** (draft.looks + 1)
            amend(draft, looks=draft.looks + 1, wake_at=after(gap))
        else:
            _hand_to_staff(actor, draft, attempt, matches)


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
        if draft.wake_at == seen.wake_at and (attempt := _unknown_attempt(draft)):
            _look_later(draft, attempt, "No worker has this account's keys: set them and restart.")


def mark_published(actor: Actor, draft_id: int, link: str) -> Draft:
    """Takes a post as the unconfirmed part, once X confirms that it is this account's and in its place."""
    draft = visible_draft(actor, draft_id)
    with audit.recording_refusals(actor, "resolve", draft):
        actor.require(Right.REVIEW)
        tweet_id = parse_post_id(link)
        attempt = _unknown_attempt(draft)
        if attempt is None:
            raise cannot(draft, "resolved")
        user_id = identity.identify(actor, draft.account)
        found = calls.call(
            actor, draft.account, POST_LOOKUP, lambda x: x.post(tweet_id), essential=True, step=True
        )
        post, sent = found.items[0], _sent(attempt)
        if post.author_id != user_id:
            raise invalid(f"Post {tweet_id} is not by {draft.account}. Give the link of this draft's post.")
        if post.reply_to != sent.reply_to or (post.created_at and post.created_at < sent.not_before):
            raise invalid(
                f"Post {tweet_id} is older than the attempt, or replies to something else. Check the link."
            )
        # Staff can see that X has changed the text beyond our matching; an agent gets no such trust.
        if actor.is_agent and not find_matches(sent, [post]):
            raise invalid(f"Post {tweet_id} does not have this part's text. Check the link, or ask staff.")
    with changing(actor, draft_id, "resolve") as draft:
        if _unknown_attempt(draft) != attempt:
            raise cannot(draft, "resolved")
        if not unowned([post]):
            raise invalid(f"Post {tweet_id} already belongs to another part. Check the link.")
        return attempts.record_post(actor, attempt, tweet_id, verb="resolve")


def send_again(actor: Actor, draft_id: int) -> Draft:
    """The one way that a part which may be live is ever sent again."""
    with changing(actor, draft_id, "send_again") as draft:
        if not actor.is_staff_reviewer:
            raise forbidden("Only a reviewer on the staff can have an unconfirmed post sent again.")
        if draft.state != State.UNCONFIRMED:
            raise cannot(draft, "sent again")
        review.give_up_on_attempts(draft)
        stopping.carry_on(draft, f"{actor.name} chose to send it again.")
        audit.record(actor, "send_again", draft)
        return draft


def read_timeline(
    actor: Actor, account: Account, since: datetime, until: datetime | None = None
) -> list[Post]:
    """The account's posts in that time. No budget ever stops this."""
    end = (
        until if until and until < timezone.now() - CLOCK_SLACK else None
    )  # X refuses an end that is not past
    user_id = identity.identify(actor, account, tries=1)

    def read(token: str) -> Page[Post]:
        paging = Paging(_PAGE_SIZE, token, start_time=since, end_time=end)
        return calls.call(
            actor,
            account,
            TIMELINE,
            lambda x: x.timeline(user_id, paging),
            most=0,
            count=lambda page: len(page.items),
            price=Item.OWNED_READ if account.owns_app else None,
            tries=1,
            essential=True,
        )

    pages = [read("")]
    while pages[-1].next_token and len(pages) < _MAX_PAGES:
        pages.append(read(pages[-1].next_token))
    return [post for page in pages for post in page.items]


def unowned(posts: list[Post]) -> list[Post]:
    ids = [post.id for post in posts]
    owned = set(Part.objects.filter(tweet_id__in=ids).values_list("tweet_id", flat=True))
    return [post for post in posts if post.id not in owned]


def _unknown_attempt(draft: Draft) -> Attempt | None:
    unknown = draft.attempts.filter(outcome=Attempt.Outcome.UNKNOWN)
    return unknown.first() if draft.state == State.UNCONFIRMED else None


def _sent(attempt: Attempt) -> Sent:
    draft = attempt.draft
    content, parts = storage.load(draft), list(draft.parts.all())
    index = next(part.index for part in parts if part.pk == attempt.part_id)
    first = parts[index].attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED).first() or attempt
    return Sent(
        text=content.parts[index].text,
        reply_to=parts[index - 1].tweet_id if index else content.reply_to,
        quote_of="" if index else content.quote_of,
        media_count=len(content.parts[index].media),
        has_poll=content.parts[index].poll is not None,
        not_before=first.started_at - CLOCK_SLACK,
    )


def _rivals(attempt: Attempt, matches: list[Post]) -> set[str]:
    """The outcomes of other unsettled attempts that could own one of these posts."""
    if not matches:
        return set()
    others = Attempt.objects.filter(
        draft__account_id=attempt.account_id,
        draft__state__in=(State.SENDING, State.UNCONFIRMED),
        outcome__in=Attempt.UNSETTLED,
    )
    return {other.outcome for other in others.exclude(pk=attempt.pk) if find_matches(_sent(other), matches)}


def _look_later(draft: Draft, attempt: Attempt, why: str) -> None:
    """This look does not count. Staff are told once it has taken as long as all the looks would have."""
    first_gap = settings.POSTDESK_SETTLE_SECONDS
    waited = (timezone.now() - attempt.started_at).total_seconds()
    reason = f"The post may be live on X, so it is not sent again. {why} Postdesk keeps looking."
    amend(draft, reason=reason, wake_at=after(min(max(first_gap, waited / 4), _LONGEST_GAP)))
    if waited > first_gap * 2**LOOKS + settings.POSTDESK_X_TIMEOUT:
        _alert(draft, "looking")


def _hand_to_staff(actor: Actor, draft: Draft, attempt: Attempt, matches: list[Post]) -> None:
    if matches:
        finding = f"It cannot be told apart from other posts ({', '.join(post.id for post in matches[:5])})."
    elif draft.attempts.latest("pk") != attempt:
        finding = "X refused it again as a duplicate, so it is probably live, but it is not on the timeline."
    else:
        finding = "It is not on the account's timeline, so it was probably not posted."
    amend(draft, looks=LOOKS, wake_at=None, reason=f"{finding} {_WHAT_STAFF_CAN_DO}", **NOTHING_RESERVED)
    audit.record(actor, "ask_staff", draft, note=draft.reason, error_code=draft.error_code)
    _alert(draft, "staff")


def _alert(draft: Draft, stage: str) -> None:
    latest = draft.attempts.latest("pk")  # “send again” can end in doubt about the same earlier attempt
    alerts.about(alerts.Kind.UNCONFIRMED, draft, "is unconfirmed", cause=f"attempt:{latest.pk}:{stage}")
