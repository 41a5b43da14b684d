"""Import: upload a plan, look at what it would add, confirm."""

import secrets
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET, require_http_methods

from social.admin.acting import actor_of, showing_errors
from social.admin.site import site
from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.plans import MAX_BYTES, MAX_MEGABYTES, MAX_ROWS, DateOrder
from social.workflow.accounts import lookup
from social.workflow.imports import uploaded_files
from social.workflow.imports.preview import Report, check
from social.workflow.imports.saving import import_file

_MOST_SHOWN = 100
_LONGEST_NAME = 200


@require_http_methods(["GET", "POST"])
def import_drafts(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    chosen = {name: request.POST.get(name, "") for name in ("token", "name", "account", "order")}
    preview: dict[str, Any] = {}
    if request.method == "POST":
        with showing_errors(request):
            report = _run(request, actor, chosen)
            if "confirm" in request.POST and not report.errors:
                messages.success(request, _outcome(report, chosen["name"]))
                return redirect("admin:social_draft_changelist")
            preview = _preview(report)
    return site.render(
        request,
        "desk/imports/preview.html" if preview else "desk/imports/upload.html",
        "Import a plan",
        accounts=sorted(lookup.usable_by(actor), key=lambda account: account.is_sandbox),
        chosen=chosen,
        progress_token=secrets.token_hex(16),
        limits={"rows": f"{MAX_ROWS:,}", "megabytes": MAX_MEGABYTES, "bytes": MAX_BYTES},
        **preview,
    )


@require_GET
def import_progress(request: HttpRequest, token: str) -> HttpResponse:
    return JsonResponse(uploaded_files.progress_of(actor_of(request), token))


def _run(request: HttpRequest, actor: Actor, chosen: dict[str, str]) -> Report:
    """A new upload's token and name are put in `chosen`."""
    if upload := request.FILES.get("file"):
        chosen |= {"token": uploaded_files.keep(actor, upload), "name": upload.name or ""}
    elif not chosen["token"]:
        raise invalid("Choose a CSV, TSV or xlsx file.")
    data = uploaded_files.load(actor, chosen["token"])
    order = next((each for each in DateOrder if each == chosen["order"]), None)
    with uploaded_files.sharing_progress(actor, request.POST.get("progress", "")) as progress:
        if "confirm" in request.POST:
            return import_file(
                actor, data, chosen["name"][:_LONGEST_NAME], chosen["account"], order, progress
            )
        return check(actor, data, chosen["account"], order, progress)


def _preview(report: Report) -> dict[str, Any]:
    errors = [error for error in report.errors if not error.needs_date_order]
    new = report.new
    return {
        "report": report,
        "ambiguous": [error for error in report.errors if error.needs_date_order],
        "errors": errors[:_MOST_SHOWN],
        "error_count": len(errors),
        "entries": new[:_MOST_SHOWN],
        "new_count": len(new),
    }


def _outcome(report: Report, name: str) -> str:
    count = len(report.new)
    already = f" {report.skipped:,} were already here." if report.skipped else ""
    return f"Imported {count:,} draft{pluralize(count)} from {name}.{already}"
