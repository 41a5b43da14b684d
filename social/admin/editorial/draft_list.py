"""The list of drafts."""

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from social.admin.acting import actor_of
from social.admin.editorial.bulk import choices_for
from social.admin.editorial.listing import DatedFilters, choice, page_of
from social.admin.site import site
from social.contract.states import State
from social.models import Agent, Draft
from social.models.fields import choices
from social.workflow.drafts import finding

# Queued and sending pass in a moment, so they have no tab.
_TABS = choices(state for state in State if state not in (State.QUEUED, State.SENDING))
_ORDERS: dict[str, tuple[str, ...]] = {State.SCHEDULED: ("due_at", "pk"), State.PUBLISHED: ("-due_at", "-pk")}
_DATES = {"": "created_at", "due": "due_at", "published": "published_at"}


class DraftFilters(DatedFilters):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Text, draft number or link to a post", "dir": "auto"}),
    )
    tag = forms.CharField(required=False, max_length=200, widget=forms.TextInput({"placeholder": "Tag"}))
    state__exact = forms.ChoiceField(
        label="State", required=False, choices=choices(State), widget=forms.HiddenInput
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        staff = [(f"user-{pk}", name) for pk, name in User.objects.values_list("pk", "username")]
        agents = [(f"agent-{pk}", f"{name} (agent)") for pk, name in Agent.objects.values_list("pk", "name")]
        self.fields["author"] = choice("Author", "All authors", [*staff, *agents])
        self.add_days(dated=choice("Date", "Written", [("due", "Due"), ("published", "Went out")]))

    def drafts(self) -> QuerySet[Draft]:
        found = self.narrow(Draft.objects.all(), state__exact="state")
        if author := self.cleaned_data.get("author"):
            kind, pk = author.split("-")
            found = found.filter(**{f"author_{kind}": pk})
        if tag := self.cleaned_data.get("tag"):
            found = finding.tagged(found, tag)
        if text := self.cleaned_data.get("q"):
            found = finding.search(found, text)
        date, (start, end) = _DATES[self.cleaned_data.get("dated", "")], self.days()
        found = found.filter(**{f"{date}__gte": start} if start else {})
        found = found.filter(**{f"{date}__lte": end} if end else {})
        return found.order_by(*_ORDERS.get(self.cleaned_data.get("state__exact", ""), ("-pk",)))


def draft_list(request: HttpRequest) -> HttpResponse:
    filters = DraftFilters(request)
    return site.render(
        request,
        "desk/draft_list.html",
        "Drafts",
        filters=filters,
        tabs=_TABS,
        page=page_of(request, filters.drafts(), "account", "parts__attachments"),
        bulk_choices=choices_for(actor_of(request)),
    )
