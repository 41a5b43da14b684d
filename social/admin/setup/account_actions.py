"""The buttons on an account: pause, resume, check, and adding a sandbox."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.site import site
from social.contract.errors import PostdeskError
from social.contract.networks import DEFAULT, NETWORKS
from social.models import Account
from social.workflow.accounts import creation
from social.workflow.delivery import holds
from social.workflow.manage import connection_check, pausing


@require_POST
def pause(request: HttpRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    with showing_errors(request):
        holds.pause(actor_of(request), account_id)
        messages.success(request, f"Paused {account}.")
    return _back(request)


@require_POST
def resume(request: HttpRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    with showing_errors(request):
        _report_resumed(request, str(account), pausing.resume(actor_of(request), account_id))
    return _back(request)


@require_POST
def pause_all(request: HttpRequest) -> HttpResponse:
    with showing_errors(request):
        pausing.pause_all(actor_of(request))
        messages.success(request, "Paused every account.")
    return _back(request)


@require_POST
def resume_all(request: HttpRequest) -> HttpResponse:
    with showing_errors(request):
        _report_resumed(request, "every connected account", pausing.resume_all(actor_of(request)))
    return _back(request)


@require_POST
def check(request: HttpRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    with showing_errors(request, "The check failed"):
        messages.success(request, connection_check.check(actor_of(request), account))
    return redirect("admin:social_account_change", account_id)


def add_sandbox(request: HttpRequest) -> HttpResponse:
    handle, problem = request.POST.get("handle", ""), ""
    network = request.POST.get("network", DEFAULT.name)
    if request.method == "POST":
        try:
            account = creation.create_sandbox(actor_of(request), handle, network)
        except PostdeskError as error:
            problem = error.message
        else:
            messages.success(request, f"Added {account}.")
            return redirect("admin:social_account_change", account.pk)
    typed = {"handle": handle, "network": network, "networks": NETWORKS.values()}
    return site.render(request, "desk/setup/sandbox.html", "Add a sandbox", problem=problem, **typed)


def _report_resumed(request: HttpRequest, what: str, released: int) -> None:
    drafts = f" {released} held draft{pluralize(released, ' is,s are')} on the way again." if released else ""
    messages.success(request, f"Resumed {what}.{drafts}")


def _back(request: HttpRequest) -> HttpResponse:
    target = request.POST.get("next") or request.GET.get("next")
    if not target or not url_has_allowed_host_and_scheme(target, request.get_host(), request.is_secure()):
        target = reverse("admin:social_account_changelist")
    return HttpResponseRedirect(target)
