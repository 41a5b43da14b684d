"""The alerts that were raised, and whether they arrived."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import RecordAdmin, badge
from social.models import Alert
from social.templatetags.desk import clock
from social.workflow.core import alert_delivery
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
        if channels := alert_delivery.channels():
            return {"intro": f"Alerts go out by {' and '.join(channels)}."}
        return {"intro": "Alerts show only here. To be told, set EMAIL_URL or POSTDESK_ALERT_WEBHOOK."}

    @admin.display(description="Alert")
    def subject(self, alert: Alert) -> str:
        return alert.title

    @admin.display(description="Message")
    def message(self, alert: Alert) -> str:
        html = '<span class="user-text" dir="auto">{}</span><br><a href="{}">Open what it is about</a>'
        return format_html(html, alert.body, alert.path)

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
        return badge("Delivered", "published") if alert.emailed_at or alert.posted_at else "Shown only here"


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
