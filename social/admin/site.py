"""Our own admin site. Only what `urls.py` lists has pages, so django-q2's never appear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from social.admin.frame import Frame


@dataclass(frozen=True)
class Route:
    address: str
    view: Callable[..., HttpResponseBase]
    name: str
    permission: str  # empty if any member of staff may open it


class DeskSite(admin.AdminSite):
    site_header = site_title = "Postdesk"
    site_url = None
    enable_nav_sidebar = False
    routes: Sequence[Route] = ()

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """Our pages come first, so they win over Django's own at the same address."""
        ours = [
            path(route.address, self.admin_view(_guarded(route)), name=route.name) for route in self.routes
        ]
        return [*ours, *super().get_urls()]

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
            context["frame"] = Frame(request, context["available_apps"])
        return context

    def render(self, request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
        request.current_app = self.name
        return TemplateResponse(request, template, self.each_context(request) | {"title": title} | context)


def _guarded(route: Route) -> Callable[..., HttpResponseBase]:
    @wraps(route.view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if route.permission and not request.user.has_perm(route.permission):
            raise PermissionDenied
        return route.view(request, *args, **kwargs)

    return guarded


site = DeskSite()
