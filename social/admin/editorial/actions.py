"""Turns a pressed button into a verb of the workflow, and its outcome into a sentence."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from social.admin.acting import actor_of
from social.admin.planning import has_stalled, status_message
from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.policy import Action
from social.contract.states import RequestState, State
from social.models import ActionRequest, Draft
from social.workflow.action_requests import deleting, requesting
from social.workflow.delivery import settling
from social.workflow.drafts import comments, crowding, review, scheduling, siblings, timing, writing
from social.workflow.drafts.repeats import MayBeLive
from social.workflow.manage.offers import Offer
from social.workflow.reads import queries

FETCH = "fetch"
_MAY_REPEAT = (
    Offer.SUBMIT,
    Offer.APPROVE,
    Offer.APPROVE_FOR,
    Offer.PUBLISH_NOW,
    Offer.RESUME,
    Offer.SCHEDULE,
)
_STATE_WORDS: dict[str, str] = {State.DRAFT: "not submitted", State.PENDING: "waiting for review"}


@dataclass(frozen=True)
class ActionInput:
    """What came with the button."""

    action: str
    seen: str
    when: str
    slot: bool
    note: str
    link: str
    allow_repeat: bool
    same_post: bool = False  # although it differs from the part

    @classmethod
    def of(cls, request: HttpRequest, seen_field: str = "seen") -> "ActionInput":
        posted = request.POST
        return cls(
            action=posted.get("action", ""),
            # To the workflow an empty token means "do not check", which no page may ask for.
            seen=posted.get(seen_field) or "missing",
            when=posted.get("when", "").strip(),
            slot=bool(posted.get("slot")),
            note=posted.get("note", "").replace("\r\n", "\n"),
            link=posted.get("link", ""),
            allow_repeat=bool(posted.get("allow_repeat")),
            same_post=bool(posted.get("same_post")),
        )

    def time(self) -> str:
        if not (self.slot or self.when):
            raise invalid("Choose a date and a time.")
        return timing.NEXT_SLOT if self.slot else self.when


@dataclass(frozen=True)
class Refusal:
    """An error with what was typed, so that the page can show both."""

    error: PostdeskError
    typed: ActionInput

    @property
    def may_repeat(self) -> bool:
        allowable = self.error.code is Code.DUPLICATE_TWEET and not isinstance(self.error, MayBeLive)
        return allowable and self.typed.action in _MAY_REPEAT

    @property
    def is_different_post(self) -> bool:
        return isinstance(self.error, settling.DifferentPost)

    @property
    def status(self) -> int:
        return 403 if self.error.code is Code.PERMISSION_DENIED else 200


@dataclass(frozen=True)
class Outcome:
    work: Draft | ActionRequest  # as it now stands, or the copy
    message: str
    as_asked: bool = True

    @property
    def level(self) -> int:
        return messages.SUCCESS if self.as_asked else messages.WARNING


_VERBS: dict[str, Callable[[Actor, int, ActionInput], Draft]] = {
    Offer.SUBMIT: lambda actor, pk, typed: review.submit(
        actor, pk, seen=typed.seen, allow_repeat=typed.allow_repeat
    ),
    Offer.APPROVE: lambda actor, pk, typed: review.approve(
        actor, pk, seen=typed.seen, allow_repeat=typed.allow_repeat
    ),
    Offer.APPROVE_FOR: lambda actor, pk, typed: review.approve(
        actor, pk, seen=typed.seen, when=typed.time(), allow_repeat=typed.allow_repeat
    ),
    Offer.REJECT: lambda actor, pk, typed: review.reject(actor, pk, typed.note),
    Offer.REQUEST_CHANGES: lambda actor, pk, typed: review.request_changes(
        actor, pk, typed.note, seen=typed.seen
    ),
    Offer.SCHEDULE: lambda actor, pk, typed: scheduling.schedule(
        actor, pk, typed.time(), allow_repeat=typed.allow_repeat
    ),
    Offer.PUBLISH_NOW: lambda actor, pk, typed: scheduling.publish_now(
        actor, pk, seen=typed.seen, allow_repeat=typed.allow_repeat
    ),
    Offer.RESUME: lambda actor, pk, typed: scheduling.resume(
        actor, pk, seen=typed.seen, allow_repeat=typed.allow_repeat
    ),
    Offer.CANCEL: lambda actor, pk, _: review.cancel(actor, pk),
    Offer.LOOK_AGAIN: lambda actor, pk, _: settling.look_again(actor, pk),
    Offer.MARK_PUBLISHED: lambda actor, pk, typed: settling.mark_published(
        actor, pk, typed.link, ask_if_different=not typed.same_post
    ),
    Offer.SEND_AGAIN: lambda actor, pk, typed: settling.send_again(actor, pk, seen=typed.seen),
}
# These are checked for changes under the lock from outside. The rest take `seen`, or call X.
_LOCKED_AS_SEEN = (Offer.REJECT, Offer.SCHEDULE, Offer.CANCEL, Offer.SEND_AGAIN)
# A comment is among these because the card that comes back must not be a new version in disguise.
_CHECKED_AHEAD = (
    FETCH,
    Offer.COMMENT,
    Offer.USE_AGAIN,
    Offer.TAKE_BACK,
    Offer.LOOK_AGAIN,
    Offer.MARK_PUBLISHED,
)


def act(request: HttpRequest, work: Draft | ActionRequest, typed: ActionInput) -> Outcome | Refusal:
    actor = actor_of(request)
    if not actor.may(Right.WRITE):
        raise PermissionDenied
    try:
        if isinstance(work, Draft) and typed.action in _CHECKED_AHEAD:
            review.require_unchanged(work, typed.seen)
        if typed.action == FETCH:
            return _fetch(actor, work, typed.link)
        return _on_draft(actor, work, typed) if isinstance(work, Draft) else _on_request(actor, work, typed)
    except PostdeskError as error:
        work.refresh_from_db()
        return Refusal(error, typed)


def crowding_after(outcomes: Iterable[Outcome]) -> list[str]:
    """For a page that goes on to show no card, which would have the warning."""
    drafts = [each.work for each in outcomes if isinstance(each.work, Draft)]
    found = crowding.warnings_by_draft(drafts)
    return [f"{draft}: {warning}" for draft in drafts for warning in found.get(draft.pk, ())]


def about_group(draft: Draft) -> str:
    """To follow a sentence on where the draft has got to."""
    others = [
        f"{str(each).lower()} for {each.account.title} is {_STATE_WORDS.get(each.state, each.state)}"
        for each in siblings.of(draft)
    ]
    return f" Of its group, {', '.join(others)}." if others else ""


def targets_of(work: Draft | ActionRequest) -> dict[str, str]:
    """The ids of the posts that it points at, by what it does to them."""
    if isinstance(work, Draft):
        roles = {"Replies to": work.reply_to, "Quotes": work.quote_of}
    else:
        roles = {"Deletes" if work.action == Action.DELETE else "The post": work.target_post_id}
    return {role: post_id for role, post_id in roles.items() if work.account.net.is_post_id(post_id)}


def _on_draft(actor: Actor, draft: Draft, typed: ActionInput) -> Outcome:
    if typed.action == Offer.USE_AGAIN:
        alone = " It is a post of its own, and follows no draft." if draft.after_draft_id else ""
        return Outcome(
            writing.copy(actor, draft), f"This is a new draft, copied from draft {draft.pk}.{alone}"
        )
    if typed.action == Offer.TAKE_BACK:
        done = all(each.state == RequestState.DONE for each in deleting.take_back(actor, draft.pk))
        place = "the sandbox" if draft.account.is_sandbox else draft.account.net.label
        result = f"was deleted from {place}" if done else f"stays on {place} until its deletion is approved"
        return Outcome(draft, f"{draft} {result}.", done)
    if typed.action == Offer.COMMENT:
        comments.add(actor, draft.pk, typed.note)
        return Outcome(draft, f"Your comment on {str(draft).lower()} is saved.")
    if typed.action not in _VERBS:
        raise _unknown_action()
    locks = typed.action in _LOCKED_AS_SEEN
    with review.as_seen(actor, draft.pk, typed.action, typed.seen) if locks else nullcontext():
        after = _VERBS[typed.action](actor, draft.pk, typed)
    if typed.action == Offer.LOOK_AGAIN and after.state == State.UNCONFIRMED:
        message = f"No post was found that is surely this one. {after} is still unconfirmed."
        return Outcome(after, message, as_asked=False)
    if typed.action == Offer.REQUEST_CHANGES:
        return Outcome(
            after,
            f"{after} is back with its author. It waits for review when it returns.{about_group(after)}",
        )
    not_sent = typed.action == Offer.PUBLISH_NOW and after.state == State.PENDING
    return Outcome(
        after, status_message(after) + about_group(after), not (not_sent or has_stalled(draft, after))
    )


def _on_request(actor: Actor, request: ActionRequest, typed: ActionInput) -> Outcome:
    if typed.action == Offer.APPROVE:
        approved = requesting.approve(actor, request.pk)
        if request.account.paused_at:
            return Outcome(
                approved, f"{request} is approved, but {request.account} is paused.", as_asked=False
            )
        return Outcome(approved, f"{request} is approved. The worker carries it out.")
    if typed.action == Offer.REJECT:
        return Outcome(requesting.reject(actor, request.pk, typed.note), f"{request} is rejected.")
    raise _unknown_action()


def _fetch(actor: Actor, work: Draft | ActionRequest, post_id: str) -> Outcome:
    if post_id not in targets_of(work).values():
        raise invalid(f"{work} no longer points at that post. Read it again.")
    queries.fetch_post(actor, work.account, post_id)
    return Outcome(work, f"Post {post_id} was fetched.")


def _unknown_action() -> PostdeskError:
    return invalid("That is not something this page can do. Use one of its buttons.")
