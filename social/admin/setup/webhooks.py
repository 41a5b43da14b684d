"""Webhooks: adding one, its choices, its secret and its log."""

import hashlib
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.editorial.listing import page_of
from social.admin.planning import whole_number
from social.admin.site import site
from social.contract.errors import PostdeskError
from social.contract.events import EventType
from social.models import Account, Webhook
from social.workflow.core import chat_channels
from social.workflow.events import feed, sending, webhooks

_LOG_ROWS = 20


@sensitive_post_parameters("url")
@require_http_methods(["GET", "POST"])
def webhook_list(request: HttpRequest) -> HttpResponse:
    choices, problem = webhooks.Choices(), ""
    if request.method == "POST":
        choices = _posted(request, enabled=True)
        try:
            return _show_secret(
                request, *webhooks.add(actor_of(request), request.POST.get("url", ""), choices)
            )
        except PostdeskError as error:
            problem = error.message
    failing = Q(deliveries__event__isnull=False, deliveries__delivered_at=None, deliveries__tries__gt=0)
    return site.render(
        request,
        "desk/setup/webhooks.html",
        "Webhooks",
        webhooks=Webhook.objects.annotate(failing=Count("deliveries", filter=failing)).order_by("pk"),
        **_form(choices, problem),
    )


@sensitive_post_parameters("url")
@require_http_methods(["GET", "POST"])
def webhook_page(request: HttpRequest, webhook_id: int) -> HttpResponse:
    webhook, problem = get_object_or_404(Webhook, pk=webhook_id), ""
    choices = webhooks.Choices(webhook.name, webhook.types, webhook.account_ids, webhook.enabled)
    if request.method == "POST":
        choices = _posted(request, enabled="enabled" in request.POST)
        try:
            webhooks.change(actor_of(request), webhook_id, request.POST.get("url", ""), choices)
        except PostdeskError as error:
            problem = error.message
        else:
            messages.success(request, "The webhook was saved.")
            return redirect("admin:webhook", webhook_id)
    return site.render(
        request,
        "desk/setup/webhook.html",
        str(webhook),
        webhook=webhook,
        page=page_of(request, webhook.deliveries.order_by("-pk"), "event", size=_LOG_ROWS),
        given_up=sending.undelivered(webhook).filter(wake_at=None).count(),
        kept_days=feed.KEPT_DAYS,
        test_type=sending.TEST_TYPE,
        secret_version=_secret_version(webhook),
        **_form(choices, problem),
    )


@require_POST
def send_test(request: HttpRequest, webhook_id: int) -> HttpResponse:
    get_object_or_404(Webhook, pk=webhook_id)
    with showing_errors(request):
        delivery = webhooks.send_test(actor_of(request), webhook_id)
        if delivery.delivered_at:
            messages.success(request, f"The test was delivered. {delivery.outcome}")
        else:
            messages.error(request, f"The test was not delivered. {delivery.outcome}")
    return redirect("admin:webhook", webhook_id)


@require_POST
def send_again(request: HttpRequest, webhook_id: int) -> HttpResponse:
    get_object_or_404(Webhook, pk=webhook_id)
    with showing_errors(request):
        count = webhooks.send_again(actor_of(request), webhook_id)
        messages.success(request, f"The worker will send {count:,} again. Reload to see how it went.")
    return redirect("admin:webhook", webhook_id)


@require_POST
def renew_secret(request: HttpRequest, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(Webhook, pk=webhook_id)
    # Reloading the page that shows a secret must not end that secret.
    if request.POST.get("replaces") != _secret_version(webhook):
        messages.warning(
            request, "A secret is shown only once, and it still works. If it is lost, replace it."
        )
    else:
        with showing_errors(request):
            return _show_secret(request, webhook, webhooks.renew_secret(actor_of(request), webhook_id))
    return redirect("admin:webhook", webhook_id)


@require_POST
def remove(request: HttpRequest, webhook_id: int) -> HttpResponse:
    with showing_errors(request):
        webhooks.remove(actor_of(request), webhook_id)
        messages.success(request, "The webhook was removed.")
    return redirect("admin:webhooks")


def _posted(request: HttpRequest, *, enabled: bool) -> webhooks.Choices:
    account_ids = [whole_number(each) or 0 for each in request.POST.getlist("accounts")]
    return webhooks.Choices(request.POST.get("name", ""), request.POST.getlist("types"), account_ids, enabled)


def _form(choices: webhooks.Choices, problem: str) -> dict[str, Any]:
    accounts = Account.for_posting() | Account.objects.filter(pk__in=choices.account_ids)
    return {
        "choices": choices,
        "problem": problem,
        "name": "" if "://" in choices.name else choices.name,  # an address in the wrong field
        "max_name": chat_channels.MAX_NAME,
        "types": [str(each) for each in EventType],
        "accounts": accounts.order_by("handle"),
    }


def _show_secret(request: HttpRequest, webhook: Webhook, secret: str) -> HttpResponse:
    return site.render(
        request, "desk/setup/webhook_secret.html", "Signing secret", webhook=webhook, secret=secret
    )


def _secret_version(webhook: Webhook) -> str:
    return hashlib.sha256(webhook.sealed_secret.encode()).hexdigest()[:16]
