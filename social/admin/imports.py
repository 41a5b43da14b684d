"""Import: upload a plan, map its columns, look at what it would add, confirm."""

import secrets
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET, require_http_methods

from social.admin.acting import actor_of, showing_errors
from social.admin.site import site
from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.plans import (
    MAX_BYTES,
    MAX_MEGABYTES,
    MAX_ROWS,
    Choices,
    Column,
    ColumnView,
    DateOrder,
    NeedsMapping,
    Similar,
)
from social.workflow.accounts import lookup
from social.workflow.core.shared_progress import progress_of, sharing_progress
from social.workflow.imports import uploaded_files
from social.workflow.imports.preview import check
from social.workflow.imports.report import Report
from social.workflow.imports.saving import import_file

_MOST_SHOWN = 100
_LONGEST_NAME = 200
_CARRIED = ("token", "name", "account", "order", "dates_only", "default_time", "similar")
_LEFT_OUT = "ignore"
_LABELS = {
    Column.TEXT: "Text",
    Column.SCHEDULED_FOR: "Date and time",
    Column.DATE: "Date",
    Column.TIME: "Time of day",
    Column.TIME_ZONE: "Time zone",
    Column.LINK: "Link, after the text",
    Column.MEDIA_URL: "Media addresses",
    Column.ALT_TEXT: "Alt text",
    Column.TAGS: "Tags",
    Column.ACCOUNT: "Account",
    Column.PLATFORM: "Networks",
    Column.FOR_X: "For X: yes or no",
    Column.FOR_NETWORK: "For the network in its name: yes or no",
    Column.NETWORK_TEXT: "Text for the network in its name",
    Column.THREAD: "Thread name",
    Column.NEXT_PART: "Next post of the thread",
    Column.POLL_OPTIONS: "Poll options",
    Column.POLL_MINUTES: "Poll duration",
}


@require_http_methods(["GET", "POST"])
def import_drafts(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    chosen = {name: request.POST.get(name, "") for name in _CARRIED}
    preview: dict[str, Any] = {}
    if request.method == "POST":
        with showing_errors(request):
            if token := request.POST.get("refused_rows"):
                return _download(uploaded_files.load(actor, token))
            try:
                report = _run(request, actor, chosen)
            except NeedsMapping as doubt:
                preview = {"doubt": doubt.message, "columns": _columns(doubt.columns)}
            else:
                if report.is_saved:
                    messages.success(request, _outcome(report, chosen["name"]))
                if report.is_saved and not report.errors:
                    return redirect("admin:social_draft_changelist")
                preview = _preview(actor, report)
    return site.render(
        request,
        "desk/imports/preview.html" if preview else "desk/imports/upload.html",
        "Import a plan",
        accounts=sorted(lookup.usable_by(actor), key=lookup.preference),
        chosen=chosen,
        fields=[*_LABELS.items(), (_LEFT_OUT, "Leave out")],
        progress_token=secrets.token_hex(16),
        limits={"rows": f"{MAX_ROWS:,}", "megabytes": MAX_MEGABYTES, "bytes": MAX_BYTES},
        **preview,
    )


@require_GET
def import_progress(request: HttpRequest, token: str) -> HttpResponse:
    return JsonResponse(progress_of(actor_of(request), token))


def _run(request: HttpRequest, actor: Actor, chosen: dict[str, str]) -> Report:
    """A new upload's token and name are put in `chosen`."""
    if upload := request.FILES.get("file"):
        chosen |= {"token": uploaded_files.keep(actor, upload), "name": upload.name or ""}
    elif not chosen["token"]:
        raise invalid("Choose a CSV, TSV, xlsx, xls or ods file.")
    data = uploaded_files.load(actor, chosen["token"])
    order = next((each for each in DateOrder if each == chosen["order"]), None)
    choices = _choices(request, chosen)
    with sharing_progress(actor, request.POST.get("progress", "")) as progress:
        if "confirm" in request.POST or choices.good_rows_only:
            name = chosen["name"][:_LONGEST_NAME]
            return import_file(actor, data, name, chosen["account"], order, progress, choices=choices)
        return check(actor, data, chosen["account"], order, progress, choices=choices)


def _choices(request: HttpRequest, chosen: dict[str, str]) -> Choices:
    """A column that is left at our guess is posted empty."""
    posted = {name: request.POST[name] for name in request.POST if name.startswith("#")}
    columns = {
        key: next((each for each in Column if each == value), None) for key, value in posted.items() if value
    }
    try:
        clock = forms.TimeField(required=False).clean(chosen["default_time"])
    except forms.ValidationError:
        raise invalid("Write the time of day as 09:00.") from None
    return Choices(
        columns if posted else None,
        default_time=clock,
        use_slots=chosen["dates_only"] == "slots",
        similar=next((each for each in Similar if each == chosen["similar"]), None),
        good_rows_only="confirm_good" in request.POST,
    )


def _columns(views: Sequence[ColumnView]) -> list[dict[str, Any]]:
    return [
        {
            "view": view,
            "guess": _LABELS[view.read_as] if view.read_as else "Leave out",
            "value": (view.read_as or _LEFT_OUT) if view.is_chosen else "",
        }
        for view in views
    ]


def _download(data: bytes) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="rows-to-fix.csv"'}
    return HttpResponse(data, content_type="text/csv; charset=utf-8", headers=headers)


def _preview(actor: Actor, report: Report) -> dict[str, Any]:
    errors = [error for error in report.errors if not error.needs_date_order]
    new, similar = report.new, report.similar
    return {
        "report": report,
        "ambiguous": [error for error in report.errors if error.needs_date_order],
        "errors": errors[:_MOST_SHOWN],
        "error_count": len(errors),
        "entries": new[:_MOST_SHOWN],
        "new_count": len(new),
        "update_count": len(report.updated),
        "columns": _columns(report.columns),
        "needs_time": any(error.needs_time for error in errors),
        "similar": similar[:_MOST_SHOWN],
        "similar_count": len(similar),
        "refused_rows": uploaded_files.keep_bytes(actor, report.refused_rows()) if errors else "",
    }


def _outcome(report: Report, name: str) -> str:
    count = len(report.new)
    already = f" {report.skipped:,} were already here." if report.skipped else ""
    if updated := report.updated:
        already += f" {len(updated):,} earlier draft{pluralize(updated, ' was,s were')} updated."
    return f"Imported {count:,} draft{pluralize(count)} from {name}.{already}"
