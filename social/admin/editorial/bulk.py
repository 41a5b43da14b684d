"""One action on several drafts, by way of a page that shows exactly what it applies to."""

from dataclasses import dataclass, replace
from decimal import Decimal

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from social.admin.acting import actor_of
from social.admin.editorial.actions import ActionInput, Outcome, Refusal, act, crowding_after
from social.admin.editorial.cards import DraftCard, draft_cards
from social.admin.editorial.listing import PAGE_SIZE
from social.admin.planning import whole_number
from social.admin.site import site
from social.contract.actors import Actor, Right
from social.contract.states import State
from social.models import Draft
from social.workflow.drafts import review, siblings
from social.workflow.drafts.scheduling import SCHEDULABLE
from social.workflow.manage.offers import Offer, goes_out_at_once

_MOST_SENTENCES = 5


@dataclass(frozen=True)
class BulkAction:
    label: str
    effect: str
    right: Right = Right.WRITE


_ACTIONS: dict[str, BulkAction] = {
    Offer.SUBMIT: BulkAction(
        "Submit", "Each goes to a reviewer, or straight out if the account's rules allow."
    ),
    Offer.APPROVE: BulkAction(
        "Approve", "Each goes out at its time, or at once if it has none.", Right.REVIEW
    ),
    Offer.APPROVE_FOR: BulkAction("Approve and schedule", "Each goes out at its time.", Right.REVIEW),
    Offer.REJECT: BulkAction("Reject", "Their authors can read your note.", Right.REVIEW),
    Offer.SCHEDULE: BulkAction("Schedule", "This sets their time and approves nothing."),
    Offer.PUBLISH_NOW: BulkAction(
        "Publish now", "Each goes out at once, unless it must wait for a reviewer."
    ),
    Offer.RESUME: BulkAction(
        "Resume", "Each goes on from its first unsent part: at once, if its time has come."
    ),
    Offer.CANCEL: BulkAction("Cancel", "They will not go out. Parts already posted stay."),
    Offer.TAKE_BACK: BulkAction("Delete their posts", "Their posts are deleted. This cannot be undone."),
}
# The states in which the rest of a draft's group goes along with it.
_COVERING: dict[str, tuple[State, ...]] = {
    Offer.SUBMIT: (State.DRAFT,),
    **dict.fromkeys((Offer.APPROVE, Offer.APPROVE_FOR, Offer.REJECT), siblings.UNDECIDED),
    **dict.fromkeys((Offer.SCHEDULE, Offer.PUBLISH_NOW), SCHEDULABLE),
}


def choices_for(actor: Actor) -> list[tuple[str, str]]:
    return [(name, action.label) for name, action in _ACTIONS.items() if actor.may(action.right)]


def bulk(request: HttpRequest) -> HttpResponse:
    actor, typed = actor_of(request), ActionInput.of(request)
    back = f"{reverse('admin:social_draft_changelist')}?{request.GET.urlencode()}".rstrip("?")
    ids = set(filter(None, map(whole_number, request.POST.getlist("id"))))
    if typed.action not in _ACTIONS or not 0 < len(ids) <= PAGE_SIZE:
        messages.error(request, f"Select from 1 to {PAGE_SIZE} drafts, then choose what to do with them.")
        return redirect(back)
    action = _ACTIONS[typed.action]
    if not actor.may(action.right):
        raise PermissionDenied
    drafts = list(Draft.objects.filter(pk__in=ids).select_related("account").order_by("pk"))
    if typed.action == Offer.PUBLISH_NOW:  # an approved draft would leave the rest of its group behind
        drafts.sort(key=lambda draft: bool(draft.group) and draft.state not in siblings.UNDECIDED)
    refusals = {}
    if request.POST.get("confirmed"):
        refusals = _carry_out(request, drafts)
        if not refusals:
            return redirect(back)
        drafts = [draft for draft in drafts if draft.pk in refusals]
    cards: list[DraftCard] = []
    skipped: list[DraftCard] = []
    shown: dict[int, DraftCard] = {}
    for card in draft_cards(actor, drafts, _COVERING.get(typed.action, ())):
        card.refusal = refusals.get(card.work.pk)
        # A draft that may be live on X is settled on its own page, beside the warning.
        fits = typed.action in card.offers and card.work.state != State.UNCONFIRMED
        if fits and card.work.pk not in shown:
            cards.append(card)
            shown |= {each.work.pk: each for each in card.with_variants}
        elif not fits:
            skipped.append(card)
    return site.render(
        request,
        "desk/bulk.html",
        action.label,
        action=action,
        typed=typed,
        cards=cards,
        count=len(shown),
        skipped=[card for card in skipped if card.work.pk not in shown],
        cost=sum(_cost(card, typed.action) for card in shown.values()),
        has_slots=any(card.has_slots for card in cards),
        timed=sum(not card.at_once for card in shown.values()),
        keeps_times=_keeps_times(request),
        back=back,
    )


def _keeps_times(request: HttpRequest) -> bool:
    return request.POST.get("times") != "replace"


def _input_for(request: HttpRequest, draft: Draft) -> ActionInput:
    typed = ActionInput.of(request, f"seen-{draft.pk}")
    if typed.action == Offer.APPROVE_FOR and _keeps_times(request) and not goes_out_at_once(draft):
        return replace(typed, action=Offer.APPROVE)
    return typed


def _carry_out(request: HttpRequest, drafts: list[Draft]) -> dict[int, Refusal]:
    results: dict[int, Outcome | Refusal] = {}
    renewed: dict[str, str] = {}  # a group's token changes with what has just been done to one of it
    for draft in drafts:
        typed = _input_for(request, draft)
        result = results[draft.pk] = act(
            request, draft, replace(typed, seen=renewed.get(typed.seen, typed.seen))
        )
        if draft.group and isinstance(result, Outcome) and isinstance(result.work, Draft):
            renewed[typed.seen] = review.review_token(result.work)
    outcomes = [result for result in results.values() if isinstance(result, Outcome)]
    for level in (messages.SUCCESS, messages.WARNING):
        _say(request, level, [outcome.message for outcome in outcomes if outcome.level == level])
    _say(request, messages.WARNING, crowding_after(outcomes))
    return {pk: result for pk, result in results.items() if isinstance(result, Refusal)}


def _say(request: HttpRequest, level: int, sentences: list[str]) -> None:
    if sentences:
        rest = len(sentences) - _MOST_SENTENCES
        more = f" And {rest} more." if rest > 0 else ""
        messages.add_message(request, level, " ".join(sentences[:_MOST_SENTENCES]) + more)


def _cost(card: DraftCard, action: str) -> Decimal:
    if card.work.account.is_sandbox or action in (Offer.REJECT, Offer.CANCEL, Offer.SCHEDULE):
        return Decimal(0)
    return card.delete_cost if action == Offer.TAKE_BACK else card.cost
