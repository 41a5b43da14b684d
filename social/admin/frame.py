"""What surrounds every page: the navigation, the settings menu and the banner."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from social.contract.auth import AuthMode
from social.contract.networks import NETWORKS
from social.contract.states import RequestState, State
from social.models import Account, ActionRequest, Draft, Series
from social.workflow.capabilities.problems import Problem, problems
from social.workflow.drafts import siblings

MOST_COUNTED = 99

# Label, URL name and permission.
_Entry = tuple[str, str, str]
_SECTIONS = (
    ("Review", "review", "social.approve_draft"),
    ("Calendar", "calendar", "social.view_draft"),
    ("Drafts", "social_draft_changelist", "social.view_draft"),
    ("Series", "series", "social.view_draft"),
    ("Inbox", "inbox", "social.view_draft"),
    ("Results", "results", "social.view_result"),
    ("Media", "social_mediafile_changelist", "social.view_mediafile"),
)
_RECORDS = (
    ("Requests", "social_actionrequest_changelist", "social.view_actionrequest"),
    ("Feeds", "feeds", "social.approve_draft"),
    ("Audit log", "social_auditlog_changelist", "social.view_auditlog"),
)
_OWN_SETTINGS = (("Webhooks", "webhooks", "social.change_account"),)


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    current: bool = False
    count: str = ""
    pinned: bool = False  # stays in the header on a phone, where the rest are in the menu


@dataclass
class Frame:
    """Each part is worked out only if the page shows it, and only once."""

    request: HttpRequest
    apps: list[dict[str, Any]] = field(default_factory=list)
    owes_no_step: bool = False  # of two-step sign-in, once that has been checked

    @classmethod
    def of(cls, request: HttpRequest) -> "Frame":
        """One for each request, so that a page and its frame share what they read."""
        frame: Frame = vars(request).setdefault("desk_frame", cls(request))
        return frame

    def sections(self) -> list[Link]:
        home = reverse("admin:index")
        return [Link("Home", home, self.request.path == home), *self._links(_SECTIONS)]

    def records(self) -> list[Link]:
        return self._links(_RECORDS)

    def settings(self) -> list[Link]:
        """Every other list that the user may open."""
        return [
            Link(model["name"], model["admin_url"])
            for app in sorted(self.apps, key=lambda app: app["app_label"] != "social")
            for model in app["models"]
            if model["admin_url"]
        ] + self._links(_OWN_SETTINGS)

    @cached_property
    def waiting(self) -> str:
        return waiting_count()

    @cached_property
    def problems(self) -> list[Problem]:
        return problems() if self.request.user.has_perm("social.view_draft") else []

    def only_sandbox(self) -> bool:
        accounts = Account.for_posting()
        return set(accounts.values_list("auth_mode", flat=True)) == {AuthMode.SANDBOX}

    def has_prices(self) -> bool:
        """False only where every account is on a free network."""
        names = set(Account.objects.filter(archived=False).values_list("network", flat=True))
        return not names or any(NETWORKS[name].priced for name in names)

    def _links(self, entries: tuple[_Entry, ...]) -> list[Link]:
        links = []
        for label, name, permission in entries:
            if self.request.user.has_perm(permission):
                url = reverse(f"admin:{name}")
                is_review = name == "review"
                count = self.waiting if is_review else ""
                links.append(Link(label, url, self.request.path.startswith(url), count, pinned=is_review))
        return links


def capped_count(*groups: QuerySet[Any]) -> str:
    """Empty for none. Stops counting where the figure stops mattering."""
    first, *others = (rows.order_by().values("pk") for rows in groups)
    count = (first.union(*others, all=True) if others else first)[: MOST_COUNTED + 1].count()
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or "")


def waiting_count() -> str:
    return capped_count(
        siblings.one_each(Draft.objects.filter(state=State.PENDING)),
        ActionRequest.objects.filter(state=RequestState.PENDING),
        Series.objects.filter(state=Series.State.PENDING),
    )
