"""The page of one draft or one request."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from social.admin.acting import actor_of
from social.admin.editorial.actions import ActionInput, Outcome, act
from social.admin.editorial.cards import card_of
from social.admin.editorial.story import MOST_EVENTS, story_of
from social.admin.site import site
from social.models import ActionRequest, Draft
from social.workflow.manage.offers import Offer


def draft_page(request: HttpRequest, draft_id: int) -> HttpResponse:
    return _page(request, get_object_or_404(Draft.objects.select_related("account"), pk=draft_id))


def request_page(request: HttpRequest, request_id: int) -> HttpResponse:
    return _page(request, get_object_or_404(ActionRequest.objects.select_related("account"), pk=request_id))


def _page(request: HttpRequest, work: Draft | ActionRequest) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        typed = ActionInput.of(request)
        result = act(request, work, typed)
        if isinstance(result, Outcome):
            messages.add_message(request, result.level, result.message)
            if typed.action == Offer.USE_AGAIN:
                return redirect("admin:draft_edit", result.work.pk)
            return redirect(request.path)
        refusal = result
    story = story_of(work)
    response = site.render(
        request,
        "desk/details.html",
        str(work),
        card=card_of(actor_of(request), work, refusal),
        story=story,
        story_is_cut=len(story) == MOST_EVENTS,
    )
    response.status_code = refusal.status if refusal else 200
    return response
