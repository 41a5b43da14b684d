"""What surrounds every page: the navigation, the settings menu and the banner."""

from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse

from social.models import ActionRequest, Draft

MOST_COUNTED = 99

# Label, URL name and permission.
_SECTIONS = (
    ("Home", "index", ""),
    ("Review", "review", "social.approve_draft"),
    ("Calendar", "calendar", "social.view_draft"),
    ("Drafts", "social_draft_changelist", "social.view_draft"),
    ("Results", "results", "social.view_result"),
    ("Media", "social_mediafile_changelist", "social.view_mediafile"),
)


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    current: bool = False
    count: str = ""


@dataclass(frozen=True)
class Frame:
    """Each part is worked out only if the page shows it."""

    request: HttpRequest
    apps: list[dict[str, Any]]

    def sections(self) -> list[Link]:
        links = []
        for label, name, permission in _SECTIONS:
            if permission and not self.request.user.has_perm(permission):
                continue
            try:
                url = reverse(f"admin:{name}")
            except NoReverseMatch:
                continue
            here = self.request.path == url if name == "index" else self.request.path.startswith(url)
            link = Link(label, url, here)
            links.append(replace(link, count=_waiting()) if name == "review" else link)
        return links

    def settings(self) -> list[Link]:
        """Every list that the user may open and that has no section."""
        sections = {name for _, name, _ in _SECTIONS}
        return [
            Link(model["name"], model["admin_url"])
            for app in sorted(self.apps, key=lambda app: app["app_label"] != "social")
            for model in app["models"]
            if model["admin_url"]
            and f"{app['app_label']}_{model['object_name'].lower()}_changelist" not in sections
        ]


def _waiting() -> str:
    count = sum(
        model.objects.filter(state="pending")[: MOST_COUNTED + 1].count() for model in (Draft, ActionRequest)
    )
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or "")
