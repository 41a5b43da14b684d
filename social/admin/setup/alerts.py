"""The alerts that were raised, whether they arrived, and where they go."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import RecordAdmin, badge
from social.admin.site import site
from social.contract.errors import PostdeskError, invalid
from social.models import Alert
from social.templatetags.desk import clock, plain_times
from social.workflow.core import alert_delivery, chat_channels
from social.workflow.manage import configuration


class AlertAdmin(RecordAdmin):
    change_list_template = "desk/setup/alerts.html"
    list_display = ["subject", "raised", "delivery"]
    list_filter = ["kind"]
    list_per_page = 50
    ordering = ["-id"]
    sortable_by = ()
    fields = readonly_fields = ("message", "raised", "delivery")

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        channels = alert_delivery.channels()
        intro = f"Alerts go out by {' and '.join(channels)}." if channels else "Alerts show only here so far."
        if alert_delivery.lacks_recipient():
            intro += " No reviewer has an email address, so mail goes nowhere."
        return {"intro": intro}

    @admin.display(description="Alert")
    def subject(self, alert: Alert) -> str:
        return alert.title

    @admin.display(description="Message")
    def message(self, alert: Alert) -> str:
        html = '<span class="user-text" dir="auto">{}</span><br><a href="{}">Open what it is about</a>'
        why, gap, quoted_post = alert.body.partition("\n\n")
        return format_html(html, plain_times(why) + gap + quoted_post, alert.path)

    @admin.display(description="Raised")
    def raised(self, alert: Alert) -> str:
        return f"{clock(alert.created_at)} UTC"

    @admin.display(description="Delivery")
    def delivery(self, alert: Alert) -> str:
        if alert.error:
            mark = badge("Trying again", "held") if alert.wake_at else badge("Not delivered", "failed")
            return format_html('{} <span class="muted">{}</span>', mark, alert.error)
        if alert.wake_at:
            return badge("Waiting", "scheduled")
        sent = alert.emailed_at or alert.posted_at or alert.sent_to
        return badge("Delivered", "published") if sent else "Shown only here"


class OwnAddressForm(forms.Form):
    email = forms.EmailField(max_length=254)


@sensitive_post_parameters("address")
@require_http_methods(["GET", "POST"])
def channels(request: HttpRequest) -> HttpResponse:
    actor, name, problem = actor_of(request), request.POST.get("name", ""), ""
    if request.method == "POST":
        try:
            added = chat_channels.add(actor, name, request.POST.get("address", ""))
        except PostdeskError as error:
            problem = error.message
        else:
            messages.success(request, f"Added {added}. Send a test alert to check it.")
            return redirect("admin:alert_channels")
    return site.render(
        request,
        "desk/setup/alert_channels.html",
        "Where alerts go",
        chats=chat_channels.configured(),
        webhook=bool(settings.POSTDESK_ALERT_WEBHOOK),
        email=settings.POSTDESK_EMAIL_ENABLED,
        recipients=alert_delivery.recipients(),
        asks_for_address=not (settings.POSTDESK_ALERT_EMAILS or User.objects.get(pk=actor.id or 0).email),
        problem=problem,
        name="" if "://" in name else name,  # an address that was pasted into the wrong field
        max_name=chat_channels.MAX_NAME,
    )


@require_POST
def remove_channel(request: HttpRequest, channel_id: int) -> HttpResponse:
    with showing_errors(request):
        chat_channels.remove(actor_of(request), channel_id)
        messages.success(request, "The channel was removed.")
    return redirect("admin:alert_channels")


@require_POST
def save_own_address(request: HttpRequest) -> HttpResponse:
    actor, form = actor_of(request), OwnAddressForm(request.POST)
    with showing_errors(request):
        if not form.is_valid():
            raise invalid("That is not an email address. Write it as name@example.com.")
        user = User.objects.get(pk=actor.id or 0)
        user.email = form.cleaned_data["email"]
        configuration.save(actor, user, ["email"])
        messages.success(request, "Your address was saved.")
    return redirect("admin:alert_channels")


@require_POST
def send_test(request: HttpRequest) -> HttpResponse:
    with showing_errors(request):
        alert = configuration.send_test_alert(actor_of(request))
        if alert.error:
            messages.error(request, alert.error)
        elif alert.wake_at:
            messages.info(request, "The worker is sending the test alert. Reload to see how it went.")
        else:
            messages.success(
                request, f"The test alert was sent by {' and '.join(alert_delivery.channels())}."
            )
    return redirect("admin:social_alert_changelist")
