"""Downloads of the drafts and the audit log. Each reads its list's own filter form."""

from collections.abc import AsyncIterator, Callable, Iterator

from asgiref.sync import sync_to_async
from django import forms
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET

from social.admin.acting import actor_of
from social.admin.editorial.audit_log import AuditFilters
from social.admin.editorial.draft_list import DraftFilters
from social.admin.editorial.listing import Filters
from social.admin.site import site
from social.models.fields import choices
from social.workflow import exports
from social.workflow.exports import Format, Scope

_TYPES = {Format.CSV: "text/csv; charset=utf-8", Format.JSON: "application/json"}


@require_GET
def export_drafts(request: HttpRequest) -> HttpResponseBase:
    filters = DraftFilters(request)

    def pieces(form: Format) -> Iterator[str]:
        return exports.drafts(actor_of(request), form, Scope(), among=filters.drafts())

    return _download(request, "drafts", filters, pieces, reverse("admin:social_draft_changelist"))


@require_GET
def export_audit(request: HttpRequest) -> HttpResponseBase:
    filters = AuditFilters(request)

    def pieces(form: Format) -> Iterator[str]:
        return exports.audit_log(actor_of(request), form, Scope(), {}, among=filters.entries())

    return _download(request, "audit", filters, pieces, reverse("admin:social_auditlog_changelist"))


def _download(
    request: HttpRequest, name: str, filters: Filters, pieces: Callable[[Format], Iterator[str]], listing: str
) -> HttpResponseBase:
    filters.fields["format"] = forms.ChoiceField(choices=choices(Format), required=False)
    filters.read_export_query()
    if not filters.is_valid():
        back = f"{listing}?{filters.query.urlencode()}"
        page = site.render(request, "desk/export_error.html", "Nothing was exported", form=filters, back=back)
        page.status_code = 400
        return page
    form = Format(filters.cleaned_data["format"] or Format.CSV)
    chunks = exports.as_file(form, pieces(form))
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
