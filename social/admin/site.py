"""Our own admin site. Only what is registered here has pages, so django-q2's never appear."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from social.admin.frame import Frame

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class DeskSite(admin.AdminSite):
    site_header = site_title = "Postdesk"
    site_url = None
    enable_nav_sidebar = False

    def __init__(self) -> None:
        super().__init__()
        self._pages: list[URLPattern] = []
        # The permission that each page asks for, by URL name.
        self.page_permissions: dict[str, str] = {}

    def page(self, route: str, name: str, permission: str) -> Callable[[View], View]:
        """Adds a view for signed-in staff with that permission, if any. It wins over the admin's own URLs."""

        def register(view: View) -> View:
            @wraps(view)
            def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
                if permission and not request.user.has_perm(permission):
                    raise PermissionDenied
                return view(request, *args, **kwargs)

            self._pages.append(path(route, self.admin_view(guarded), name=name))
            self.page_permissions[name] = permission
            return view

        return register

    def get_urls(self) -> list[URLResolver | URLPattern]:
        return [*self._pages, *super().get_urls()]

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


site = DeskSite()
