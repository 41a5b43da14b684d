"""The pages of two-step sign-in: giving a code, enrolling, and looking after it."""

from collections.abc import Callable
from typing import cast

import segno
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.site import site, step_owed
from social.workflow.manage import two_step
from social.workflow.manage.two_step import Step

_FEW_CODES = 3


def ask_code(request: HttpRequest) -> HttpResponse:
    if step_owed(request) is not Step.CODE:
        return HttpResponseRedirect(_destination(request))
    if request.method != "POST":
        return site.render(request, "desk/two_step/code.html", "Enter your code")
    if not _with_code(request, two_step.sign_in):
        return HttpResponseRedirect(request.get_full_path())
    device = two_step.authenticator_of(_user(request))
    if device and (left := len(device.recovery_hashes)) <= _FEW_CODES:
        advice = "Make new ones under Settings, Two-step sign-in."
        messages.warning(request, f"Recovery codes left: {left}. {advice}")
    return HttpResponseRedirect(_destination(request))


def enrol(request: HttpRequest) -> HttpResponse:
    user = _user(request)
    if two_step.authenticator_of(user):
        return _to_codes(request)
    if request.method == "POST":
        _with_code(request, two_step.turn_on)
        return HttpResponseRedirect(request.get_full_path())
    key = two_step.new_key(request.session)
    return site.render(
        request,
        "desk/two_step/enrol.html",
        "Set up two-step sign-in",
        key=key,
        link=(link := two_step.app_link(user, key)),
        picture=segno.make(link, micro=False).svg_data_uri(scale=4, light="white"),
        required=two_step.is_required(),
    )


def recovery_codes(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        two_step.put_codes_away(request.session)
        return HttpResponseRedirect(_destination(request, "admin:two_step"))
    if not (codes := two_step.new_codes(request.session)):
        return redirect("admin:two_step")
    return site.render(request, "desk/two_step/codes.html", "Your recovery codes", codes="\n".join(codes))


def own_settings(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        action = request.POST.get("action")
        if action == "renew" and _with_code(request, two_step.renew_codes):
            return _to_codes(request)
        if action == "turn_off" and _with_code(request, two_step.turn_off):
            messages.success(request, "Two-step sign-in is off. Your other sessions have ended.")
        return redirect("admin:two_step")
    device = two_step.authenticator_of(_user(request))
    return site.render(
        request,
        "desk/two_step/settings.html",
        "Two-step sign-in",
        on=bool(device),
        left=len(device.recovery_hashes) if device else 0,
        required=two_step.is_required(),
    )


@require_POST
def require(request: HttpRequest) -> HttpResponse:
    if (choice := request.POST.get("required")) in ("yes", "no"):
        with showing_errors(request):
            two_step.set_required(actor_of(request), choice == "yes")
            messages.success(
                request, f"Two-step sign-in is now {'required' if choice == 'yes' else 'optional'}."
            )
    return redirect("admin:auth_user_changelist")


def reset(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if request.method != "POST":
        title = f"Reset two-step sign-in for {person}"
        return site.render(request, "desk/two_step/reset.html", title, person=person)
    with showing_errors(request):
        two_step.reset(actor_of(request), person)
        messages.success(request, f"Two-step sign-in is reset for {person}.")
    return redirect("admin:auth_user_changelist")


def _with_code(request: HttpRequest, verb: Callable[[User, SessionBase, str], None]) -> bool:
    with showing_errors(request):
        verb(_user(request), request.session, request.POST.get("code", ""))
        return True
    return False


def _to_codes(request: HttpRequest) -> HttpResponse:
    return redirect(reverse("admin:recovery_codes", query=request.GET))


def _destination(request: HttpRequest, default: str = "admin:index") -> str:
    asked = request.GET.get("next", "")
    safe = url_has_allowed_host_and_scheme(asked, request.get_host(), request.is_secure())
    return asked if safe else reverse(default)


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)
