"""Making and revoking private calendar addresses, and the file that they serve."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from social.admin.acting import actor_of, showing_errors
from social.admin.site import site
from social.contract.errors import invalid
from social.workflow.accounts import lookup
from social.workflow.manage import calendar_addresses


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    """A new address is shown in the answer itself: a message would put it in a cookie or the session."""
    actor, address = actor_of(request), ""
    accounts = lookup.usable_by(actor)
    if request.method == "POST":
        choices = {"all": None} | {str(each.pk): each for each in accounts}
        with showing_errors(request):
            if (asked := request.POST.get("account", "")) not in choices:
                raise invalid("Choose an account from the list, or all of them.")
            address = calendar_addresses.issue(actor, choices[asked])
        if not address:
            return redirect("admin:calendar_addresses")
    return site.render(
        request,
        "desk/calendar/addresses.html",
        "Calendar addresses",
        address=address,
        accounts=accounts,
        rows=calendar_addresses.visible_to(actor),
        is_local=not settings.POSTDESK_PUBLIC_URL,
    )


@require_POST
def revoke(request: HttpRequest, address_id: int) -> HttpResponse:
    with showing_errors(request):
        calendar_addresses.revoke(actor_of(request), address_id)
        messages.success(request, "The address is revoked. An app may keep what it has already read.")
    return redirect("admin:calendar_addresses")


@never_cache
@require_safe
def icalendar(request: HttpRequest) -> HttpResponse:
    if not (reader := calendar_addresses.reader(request.GET.get("token", ""))):
        return HttpResponseNotFound(
            "This address is revoked or mistyped, or its owner has lost access. Make a new one.\n",
            content_type="text/plain; charset=utf-8",
        )
    from social.workflow.drafts import calendar_file

    actor, only = reader
    accounts = [each for each in lookup.usable_by(actor) if only in (None, each)]
    body = calendar_file.write(actor, accounts, f"Postdesk: {only}" if only else "Postdesk")
    return HttpResponse(
        body, content_type="text/calendar; charset=utf-8", headers={"X-Robots-Tag": "noindex"}
    )
