"""Staff, their groups, and the sign-ins that are locked out."""

from typing import Any

from axes.models import AccessAttempt
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.forms import AdminPasswordChangeForm
from django.contrib.auth import admin as stock
from django.contrib.auth.forms import AdminUserCreationForm, UserChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import EditsOnlyForm, RecordAdmin, SetupAdmin, badge
from social.admin.site import site
from social.templatetags.desk import clock
from social.workflow.core.actors import staff_actor
from social.workflow.manage import configuration, two_step

_PASSWORD_PAGE = "desk/setup/password.html"
_ROLES = "Authors write, reviewers also approve and pause, administrators also change settings."


class StaffForm(EditsOnlyForm, UserChangeForm):  # type: ignore[type-arg]
    pass


class NewStaffForm(AdminUserCreationForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.is_staff = True  # the admin is all that there is to sign in to


class OwnPasswordForm(AdminPasswordChangeForm):
    def save(self, commit: bool = True) -> Any:
        user: Any = super().save(commit=False)
        configuration.save_own_password(staff_actor(user), user)
        return user


def change_own_password(request: HttpRequest) -> HttpResponseBase:
    view = PasswordChangeView.as_view(
        form_class=OwnPasswordForm,
        template_name=_PASSWORD_PAGE,
        success_url=reverse("admin:index"),
        extra_context=site.each_context(request),
    )
    response = view(request)
    if response.status_code == 302:
        messages.success(request, "Your password is changed.")
    return response


class StaffAdmin(SetupAdmin, stock.UserAdmin):  # type: ignore[type-arg]
    form = StaffForm
    add_form = NewStaffForm
    add_form_template = "desk/setup/form.html"
    change_form_template = "desk/setup/user.html"
    change_list_template = "desk/setup/users.html"
    change_user_password_template = _PASSWORD_PAGE
    empty_value_display = ""
    intro = _ROLES
    deletable = False
    list_display = ["username", "email", "role", "second_step"]
    list_filter = ()
    filter_horizontal = ()
    formfield_overrides = {
        models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple({"class": "checks"})}
    }
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Role", {"description": _ROLES, "fields": ["groups", "is_active", "is_staff", "is_superuser"]}),
    ]
    add_fieldsets = [
        (None, {"fields": ["username", "email", "password1", "password2"]}),
        ("Role", {"description": _ROLES, "fields": ["groups"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).select_related("authenticator").prefetch_related("groups")

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        return {"required": two_step.is_required(), "may_require": self.has_change_permission(request)}

    def row_context(self, request: HttpRequest, row: User) -> dict[str, Any]:
        return {"has_two_step": hasattr(row, "authenticator")}

    @transaction.atomic
    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if response.status_code == 302 and "/password/" not in response["Location"]:
            configuration.save(actor_of(request), User.objects.get(pk=id), ["password"])
        return response

    @admin.display(description="Role")
    def role(self, user: User) -> str:
        if not (user.is_active and user.is_staff):
            return badge("Cannot sign in", "cancelled")
        return "Superuser" if user.is_superuser else ", ".join(map(str, user.groups.all())) or "No group"

    @admin.display(description="Two-step sign-in")
    def second_step(self, user: User) -> str:
        return badge("On", "published") if hasattr(user, "authenticator") else badge("Off", "cancelled")


class RoleAdmin(SetupAdmin, stock.GroupAdmin):
    intro = _ROLES


class LockoutAdmin(RecordAdmin):
    title = "Failed sign-ins"
    list_display = ["username", "ip_address", "failures", "latest", "unlock"]
    list_display_links = None
    ordering = ["-attempt_time"]
    fields = ["username", "ip_address", "failures_since_start"]

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        intro = (
            f"After {settings.AXES_FAILURE_LIMIT} failures, a name cannot sign in from that address "
            f"for {settings.AXES_COOLOFF_TIME * 60:g} minutes."
        )
        return {"intro": intro}

    @admin.display(description="Failures", ordering="failures_since_start")
    def failures(self, attempt: AccessAttempt) -> int:
        return int(attempt.failures_since_start)

    @admin.display(description="Latest", ordering="attempt_time")
    def latest(self, attempt: AccessAttempt) -> str:
        return f"{clock(attempt.attempt_time)} UTC"

    @admin.display(description="")
    def unlock(self, attempt: AccessAttempt) -> str:
        address = reverse("admin:unlock_login", args=[attempt.pk])
        return format_html('<button class="button small" formaction="{}">Unlock</button>', address)


@require_POST
def unlock_login(request: HttpRequest, attempt_id: int) -> HttpResponse:
    if attempt := AccessAttempt.objects.filter(pk=attempt_id).first():
        with showing_errors(request):
            configuration.unlock(actor_of(request), attempt.username, attempt.ip_address)
            messages.success(request, f"{attempt.username} can sign in from {attempt.ip_address} again.")
    return redirect("admin:axes_accessattempt_changelist")
