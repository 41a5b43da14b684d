"""The pages on which staff add a follow-up to a draft, and set a draft's delay, likes and repost."""

import hashlib
import secrets
from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from social.admin.acting import actor_of
from social.admin.planning import status_message
from social.admin.site import site
from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid
from social.contract.follow_ups import with_terms
from social.contract.prices import Item
from social.models import Draft
from social.workflow.drafts import storage, writing
from social.workflow.gateway import spend

_NUMBERS = {
    "delay_minutes": "the delay",
    "min_likes": "the likes",
    "repost_after_minutes": "the time until the repost",
}


def add(request: HttpRequest, draft_id: int) -> HttpResponse:
    parent, problem = _draft(draft_id), ""
    typed = {name: request.POST.get(name, "") for name in ("text", "token", *_NUMBERS)}
    if request.method == "POST":
        # Its readers are those of its parent.
        content = replace(
            Content.of(typed["text"]),
            content_warning=parent.content_warning,
            visibility=parent.visibility,
            language=parent.language,
        )
        actor, submit = actor_of(request), "submit" in request.POST
        try:
            draft = writing.create(
                actor,
                parent.account,
                with_terms(content, after_draft_id=parent.pk, **_numbers(typed)),
                submit=submit,
                # The same form sent twice makes one draft.
                idempotency_key=hashlib.sha256(ascii((actor.key, typed, submit)).encode()).hexdigest(),
            )
        except PostdeskError as error:
            problem = error.message
        else:
            messages.success(request, status_message(draft))
            return redirect("admin:social_draft_change", draft.pk)
    typed["token"] = typed["token"] or secrets.token_urlsafe()
    return _page(request, f"Add a follow-up to {str(parent).lower()}", parent, typed, problem, parent=parent)


def terms(request: HttpRequest, draft_id: int) -> HttpResponse:
    draft, problem = _draft(draft_id), ""
    typed = {name: str(getattr(draft, name) or "") for name in _NUMBERS}
    if request.method == "POST":
        typed = {name: request.POST.get(name, "") for name in _NUMBERS}
        try:
            content = with_terms(storage.load(draft), **_numbers(typed))
            based_on = request.POST.get("based_on", "")
            saved = writing.edit(actor_of(request), draft.pk, content, based_on=based_on, new_terms=True)
        except PostdeskError as error:
            problem = error.message
        else:
            messages.success(request, status_message(saved))
            return redirect("admin:social_draft_change", draft.pk)
    title = f"{'Delay, likes and repost' if draft.after_draft_id else 'Repost'} of {str(draft).lower()}"
    return _page(request, title, draft, typed, problem, parent=draft.after_draft)


def _draft(draft_id: int) -> Draft:
    return get_object_or_404(Draft.objects.select_related("account"), pk=draft_id)


def _numbers(typed: dict[str, str]) -> dict[str, int]:
    found = {}
    for name, called in _NUMBERS.items():
        digits = typed[name].strip() or "0"
        if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
            raise invalid(f"Give {called} as a whole number of up to nine digits, or leave it empty.")
        found[name] = int(digits)
    return found


def _page(
    request: HttpRequest, title: str, draft: Draft, typed: dict[str, str], problem: str, parent: Draft | None
) -> HttpResponse:
    prices = spend.prices(draft.account)
    response = site.render(
        request,
        "desk/follow_up_form.html",
        title,
        draft=draft,
        parent=parent,
        is_new=parent == draft,
        typed=typed,
        problem=problem,
        read_price=prices[Item.POST_READ],
        repost_price=prices[Item.INTERACTION],
    )
    response.status_code = 400 if problem else 200
    return response
