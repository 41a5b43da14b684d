"""The review queue. Its script posts the same forms, and is answered with just the one card."""

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from social.admin.acting import actor_of
from social.admin.editorial.actions import ActionInput, Outcome, Refusal, act, crowding_after
from social.admin.editorial.cards import Card, DraftCard, card_of, draft_cards, request_cards
from social.admin.editorial.listing import page_of
from social.admin.frame import waiting_count
from social.admin.planning import whole_number
from social.admin.series.pages import waiting_series
from social.admin.site import site
from social.contract.states import RequestState, State
from social.models import ActionRequest, Draft
from social.workflow.core.addresses import admin_path
from social.workflow.drafts import siblings
from social.workflow.manage.offers import Offer

CARDS = 15  # of each kind
_DECISIONS = {
    Offer.APPROVE,
    Offer.APPROVE_FOR,
    Offer.EDIT,
    Offer.REQUEST_CHANGES,
    Offer.REJECT,
    Offer.COMMENT,
}


def review(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _queue(request)
    pk = whole_number(request.POST.get("id", ""))
    work: Draft | ActionRequest
    if request.POST.get("kind") == "request":
        work = get_object_or_404(ActionRequest, pk=pk)
    else:
        work = get_object_or_404(Draft, pk=pk)
    result = act(request, work, ActionInput.of(request))
    if request.headers.get("X-Requested-With") == "fetch":
        return _one_card(request, work, result)
    if isinstance(result, Refusal):
        return _queue(request, _card_in_queue(request, work, result))
    messages.add_message(request, result.level, result.message)
    for warning in crowding_after([result]):
        messages.warning(request, warning)
    return redirect(request.get_full_path())


def _queue(request: HttpRequest, refused: Card | None = None) -> HttpResponse:
    actor = actor_of(request)
    # Those with no time want to go out now, so they come first.
    pending = siblings.one_each(Draft.objects.filter(state=State.PENDING))
    waiting = pending.order_by(F("due_at").asc(nulls_first=True), "pk")
    drafts = page_of(request, waiting, "account", size=CARDS)
    asked = ActionRequest.objects.filter(state=RequestState.PENDING).order_by("pk")
    requests = page_of(request, asked, "account", size=CARDS)
    cards: list[Card] = [*draft_cards(actor, drafts.rows), *request_cards(actor, requests.rows)]
    if refused:
        shown = (
            [each.work for each in refused.with_variants]
            if isinstance(refused, DraftCard)
            else [refused.work]
        )
        cards = [refused, *(card for card in cards if card.work not in shown)]
    page = drafts if drafts.next else requests
    cards = list(map(_to_decide, cards))
    return site.render(request, "desk/review.html", "Review", cards=cards, page=page, series=waiting_series())


def _one_card(request: HttpRequest, work: Draft | ActionRequest, result: Outcome | Refusal) -> HttpResponse:
    if isinstance(result, Outcome) and result.work.state != State.PENDING:
        url = admin_path(work._meta.model_name or "", work.pk)
        crowded = crowding_after([result])
        response = site.render(
            request, "desk/review_decided.html", "", outcome=result, url=url, crowded=crowded
        )
    else:
        card = _card_in_queue(request, work, result if isinstance(result, Refusal) else None)
        response = site.render(request, "desk/review_card.html", "", card=_to_decide(card))
    response["X-Waiting"] = waiting_count() or "0"
    return response


def _card_in_queue(request: HttpRequest, work: Draft | ActionRequest, refusal: Refusal | None) -> Card:
    """If this draft has left the queue and its group has not, the group's card is another's."""
    if isinstance(work, Draft) and work.state != State.PENDING:
        work = next((each for each in siblings.of(work) if each.state == State.PENDING), work)
    return card_of(actor_of(request), work, refusal)


def _to_decide(card: Card) -> Card:
    card.offers &= _DECISIONS if card.work.state == State.PENDING else set()
    return card
