"""The media library, a file's page, and the list of uploads."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince, timeuntil

from social.admin import media_progress
from social.admin.acting import actor_of, showing_errors
from social.admin.media_files import file_or_404
from social.admin.setup.base import RecordAdmin, badge
from social.admin.site import site
from social.contract.content import MediaKind
from social.models import Attachment, Draft, MediaFile, MediaUpload
from social.workflow.accounts import lookup
from social.workflow.core.audit import storable
from social.workflow.media import ledger, library, limits, removal
from social.workflow.media.progress import Progress

PAGE_SIZE = 48
MOST_AT_ONCE = 20
_MOST_DRAFTS_SHOWN = 50
_KINDS = {None: "All", MediaKind.IMAGE: "Images", MediaKind.GIF: "GIFs", MediaKind.VIDEO: "Videos"}
# The colours of the draft states that are most alike.
_BADGE_STATES = {"ready": "published", "failed": "failed", ledger.EXPIRED: "cancelled"}


def media_library(request: HttpRequest) -> HttpResponse:
    query = storable(request.GET.get("q", "")).strip()
    kind = request.GET.get("kind") if request.GET.get("kind") in _KINDS else None
    files = library.search(query[:200])
    page = Paginator(files.filter(kind=kind) if kind else files, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = list(page)
    attached = Attachment.objects.filter(file__in=shown).order_by().values_list("file")
    uses = dict(attached.annotate(drafts=Count("part__draft", distinct=True)))
    return site.render(
        request,
        "desk/media/library.html",
        "Media",
        page=page,
        files=[(file, uses.get(file.pk, 0)) for file in shown],
        query=query,
        kind=kind,
        kinds=list(_KINDS.items()),
        accounts=lookup.usable_by(actor_of(request)),
        grace_days=library.GRACE.days,
    )


def add_files(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        _add_all(request)
    return redirect("admin:social_mediafile_changelist")


def _add_all(request: HttpRequest) -> None:
    """One bad file does not stop the others."""
    actor = actor_of(request)
    files, url = request.FILES.getlist("files"), request.POST.get("url", "").strip()
    if not (files or url) or len(files) > MOST_AT_ONCE:
        messages.error(request, f"Choose 1 to {MOST_AT_ONCE} files, or give a link to one.")
        return
    accounts = lookup.usable_by(actor) or [lookup.for_dry_run(actor)]
    account = next((each for each in accounts if str(each.pk) == request.POST.get("account")), accounts[0])
    for upload in files:
        _add(request, upload.name or "", partial(library.add_upload, actor, account, upload))
    if url:
        _add(request, "", partial(library.add_from_url, actor, account, url))


def _add(request: HttpRequest, name: str, add: Callable[[Progress], MediaFile]) -> None:
    with showing_errors(request, name), media_progress.shared(request, name) as progress:
        file = add(progress)
        messages.success(request, ". ".join([f"Added {name or file}", *file.notes]) + ".")


def file_page(request: HttpRequest, sha256: str) -> HttpResponse:
    file = file_or_404(sha256)
    drafts = Draft.objects.filter(pk__in=file.attachments.values("part__draft")).select_related("account")
    newest = drafts.order_by("-pk")[:_MOST_DRAFTS_SHOWN]
    return site.render(
        request,
        "desk/media/file.html",
        str(file),
        file=file,
        drafts=newest,
        other_names=library.other_names(file),
        alt_text=library.last_alt_text(file),
        why_kept=removal.why_kept(file),
    )


def remove_file(request: HttpRequest, sha256: str) -> HttpResponse:
    file = file_or_404(sha256)
    if request.method == "POST":
        with showing_errors(request):
            removal.remove(actor_of(request), file)
            messages.success(request, f"Removed {file}.")
            return redirect("admin:social_mediafile_changelist")
    return redirect("admin:social_mediafile_change", sha256)


class MediaUploadAdmin(RecordAdmin):
    title = "Uploads"
    intro = "A network keeps a file for a while. An expired one is uploaded again when a post needs it."
    list_display = ["stored_file", "upload_status", "time_left", "account", "started"]
    list_display_links = None
    list_filter = ["status", "account"]
    list_select_related = ["file", "account"]
    ordering = ["-pk"]
    search_fields = ["media_id"]  # this only shows the box
    search_help_text = "A file name, a media id or a SHA-256."
    fields = readonly_fields = ("stored_file", "alt_text", "upload_status", "time_left", "account", "started")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if words := search_term.strip():
            queryset = queryset.filter(Q(media_id=words) | Q(file=words) | Q(file__in=library.search(words)))
        return queryset, False

    @admin.display(description="File")
    def stored_file(self, upload: MediaUpload) -> str:
        if upload.file_id is None:
            return _with_detail("Not kept", upload.media_id)
        page = reverse("admin:social_mediafile_change", args=[upload.file_id])
        sent = (
            "1 call"
            if upload.strategy == limits.SIMPLE
            else f"{upload.segments} segment{pluralize(upload.segments)}"
        )
        link = format_html('<a href="{}" dir="auto">{}</a>', page, upload.file)
        return _with_detail(link, f"{upload.media_id}, in {sent}" if upload.media_id else "")

    @admin.display(description="Status")
    def upload_status(self, upload: MediaUpload) -> str:
        status = ledger.detailed_status(upload)
        percent = f" {upload.progress_percent}%" if status == ledger.PROCESSING else ""
        shown = badge(status.capitalize() + percent, _BADGE_STATES.get(status, "sending"))
        return _with_detail(shown, ledger.problem(upload))

    @admin.display(description="Time left", ordering="expires_at")
    def time_left(self, upload: MediaUpload) -> str | None:
        usable = ledger.detailed_status(upload) == ledger.Status.READY
        return timeuntil(upload.expires_at, timezone.now()) if usable and upload.expires_at else None

    @admin.display(description="Started", ordering="created_at")
    def started(self, upload: MediaUpload) -> str:
        return f"{timesince(upload.created_at, timezone.now(), depth=1)} ago"


def _with_detail(html: str, detail: str) -> str:
    return format_html('{}<div class="muted user-text">{}</div>', html, detail)
