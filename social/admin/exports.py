"""Downloads of the drafts and the audit log."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django import forms
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponseBadRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.views.decorators.http import require_GET

from social.admin.acting import actor_of
from social.contract.errors import PostdeskError, invalid
from social.contract.states import State
from social.models import Account
from social.workflow import exports
from social.workflow.exports import Format, Scope

_TYPES = {Format.CSV: "text/csv; charset=utf-8", Format.JSON: "application/json"}


class Filters(forms.Form):
    format = forms.ChoiceField(choices=[(each.value, each.value) for each in Format], required=False)
    account = forms.ModelChoiceField(Account.objects.all(), required=False)
    since = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    until = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    state = forms.ChoiceField(choices=[(each.value, each.value) for each in State], required=False)
    actor = forms.CharField(required=False)
    action = forms.CharField(required=False)
    status = forms.CharField(required=False)
    object_type = forms.CharField(required=False)
    object_id = forms.CharField(required=False)


@require_GET
def export_drafts(request: HttpRequest) -> HttpResponseBase:
    def pieces(form: Format, scope: Scope, asked: dict[str, Any]) -> Iterator[str]:
        return exports.drafts(actor_of(request), form, scope, asked["state"])

    return _download(request, "drafts", pieces)


@require_GET
def export_audit(request: HttpRequest) -> HttpResponseBase:
    def pieces(form: Format, scope: Scope, asked: dict[str, Any]) -> Iterator[str]:
        return exports.audit_log(actor_of(request), form, scope, asked)

    return _download(request, "audit", pieces)


def _download(
    request: HttpRequest, name: str, pieces: Callable[[Format, Scope, dict[str, Any]], Iterator[str]]
) -> HttpResponseBase:
    filters = Filters(request.GET)
    try:
        if not filters.is_valid():
            raise invalid(" ".join(f"{field}: {errors[0]!s}" for field, errors in filters.errors.items()))
        asked = filters.cleaned_data
        form = Format(asked["format"] or Format.CSV)
        scope = Scope(asked["account"], asked["since"], asked["until"])
        chunks = exports.as_file(form, pieces(form, scope, asked))
    except PostdeskError as error:
        return HttpResponseBadRequest(error.message, content_type="text/plain; charset=utf-8")
    file_name = f"postdesk-{name}-{timezone.now():%Y-%m-%d}.{form}"
    return StreamingHttpResponse(
        _one_at_a_time(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type=_TYPES[form],
        headers={"Content-Disposition": f'attachment; filename="{file_name}"'},
    )


async def _one_at_a_time(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read the whole of a plain iterator before sending any of it."""
    following = sync_to_async(lambda: next(chunks, None))
    while (chunk := await following()) is not None:
        yield chunk
