"""Our own admin site. Only what `urls.py` lists has pages, so django-q2's never appear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.auth.views import LogoutView, redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_protect

from social.admin.frame import Frame
from social.workflow.manage import two_step
from social.workflow.manage.two_step import Step

_STEP_PAGES = {Step.CODE: "admin:two_step_code", Step.ENROL: "admin:two_step_enrol"}


@dataclass(frozen=True)
class Route:
    address: str
    view: Callable[..., HttpResponseBase]
    name: str
    permission: str  # empty if any member of staff may open it
    password_is_enough: bool = False  # only for the pages that take the second step


class DeskSite(admin.AdminSite):
    site_header = site_title = "Postdesk"
    site_url = None
    enable_nav_sidebar = False
    routes: Sequence[Route] = ()

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """Our pages come first, so they win over Django's own at the same address."""
        ours = []
        for route in self.routes:
            door = _after_password if route.password_is_enough else self.admin_view
            ours.append(path(route.address, door(_guarded(route)), name=route.name))
        return [*ours, path("logout/", _after_password(self.logout), name="logout"), *super().get_urls()]

    def has_permission(self, request: HttpRequest) -> bool:
        """Every page asks this. No middleware is involved, so a project's own settings cannot skip it."""
        if not super().has_permission(request):
            return False
        # Django asks at the door, and again to draw the page.
        frame = Frame.of(request)
        frame.owes_no_step = frame.owes_no_step or not step_owed(request)
        return frame.owes_no_step

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Where a page sends whoever it refuses. After the password, it leads to the second step."""
        if request.method == "GET" and (step := step_owed(request)):
            return redirect(reverse(_STEP_PAGES[step], query=request.GET))
        return super().login(request, extra_context)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for entry in (entry for app in apps for entry in app["models"]):
            entry["name"] = getattr(self.get_model_admin(entry["model"]), "title", "") or entry["name"]
        return apps

    def logout(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return LogoutView.as_view(next_page="admin:login")(request)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if context["has_permission"]:
            context["frame"] = frame = Frame.of(request)
            frame.apps = context["available_apps"]
        return context

    def render(self, request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
        request.current_app = self.name
        return TemplateResponse(request, template, self.each_context(request) | {"title": title} | context)


def step_owed(request: HttpRequest) -> Step | None:
    user = request.user
    return two_step.step_owed(user, request.session) if isinstance(user, User) and user.is_staff else None


def _after_password(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Like `admin_view`, but it does not ask for the second step."""

    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not (request.user.is_active and request.user.is_staff):
            return redirect_to_login(request.GET.get("next") or reverse("admin:index"), "admin:login")
        return view(request, *args, **kwargs)

    return never_cache(csrf_protect(checked))


def _guarded(route: Route) -> Callable[..., HttpResponseBase]:
    @wraps(route.view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if route.permission and not request.user.has_perm(route.permission):
            raise PermissionDenied
        return route.view(request, *args, **kwargs)

    return guarded


site = DeskSite()
