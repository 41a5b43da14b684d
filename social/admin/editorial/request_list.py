"""The list of changes on a network other than posts."""

from django import forms
from django.http import HttpRequest, HttpResponse

from social.admin.editorial.listing import Filters, page_of
from social.admin.site import site
from social.contract.states import RequestState
from social.models import ActionRequest
from social.models.fields import choices


class RequestFilters(Filters):
    state__exact = forms.ChoiceField(
        label="State", required=False, choices=choices(RequestState), widget=forms.HiddenInput
    )


def request_list(request: HttpRequest) -> HttpResponse:
    filters = RequestFilters(request)
    found = filters.narrow(ActionRequest.objects.order_by("-pk"), state__exact="state")
    return site.render(
        request,
        "desk/request_list.html",
        "Requests",
        filters=filters,
        tabs=choices(RequestState),
        page=page_of(request, found, "account"),
    )
