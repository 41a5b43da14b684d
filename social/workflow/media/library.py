"""The files that staff add and attach. Nothing here calls X."""

import re
from collections.abc import Iterable
from datetime import timedelta

from django.core.cache import cache
from django.core.files.uploadedfile import UploadedFile
from django.db.models import F, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Media, MediaKind
from social.contract.errors import invalid
from social.contract.media import Inspected
from social.contract.scratch import write_scratch_file
from social.kernel.media import make_thumbnail
from social.models import Account, AltText, MediaFile, MediaSource
from social.models.search import matching
from social.workflow.core import audit
from social.workflow.media import intake, quota, removal, store
from social.workflow.media.limits import video_limits
from social.workflow.media.progress import Progress

# How long a file that nothing refers to is kept after it was last added or picked.
GRACE = timedelta(days=7)

_SHA256 = re.compile(r"[0-9a-f]{64}")


def add_upload(
    actor: Actor, account: Account, upload: "UploadedFile[bytes]", progress: Progress | None = None
) -> MediaFile:
    """The result's `notes` say what was done to make this file fit."""
    return add(actor, account, intake.from_chunks(upload.name or "", upload.chunks(), upload.size), progress)


def add_from_url(actor: Actor, account: Account, url: str, progress: Progress | None = None) -> MediaFile:
    return add(actor, account, intake.from_url(url, progress or Progress()), progress)


def search(words: str) -> QuerySet[MediaFile]:
    """By any name that a file was added with, newest first."""
    named = matching(MediaFile.objects.all(), "name", words)
    if words.strip():
        also_named = matching(MediaSource.objects.exclude(name=F("file__name")), "name", words)
        named |= MediaFile.objects.filter(pk__in=also_named.values("file"))
    return named.order_by("-last_added_at", "pk")


def other_names(file: MediaFile) -> list[str]:
    return sorted(set(file.sources.values_list("name", flat=True)) - {file.name, ""})


def last_alt_text(file: MediaFile) -> str:
    """The one last saved in a draft, or else the one last uploaded or added."""
    for uses in (file.attachments, file.uploads, AltText.objects.filter(file=file)):
        if text := uses.exclude(alt_text="").order_by("-pk").values_list("alt_text", flat=True).first():
            return text
    return ""


def find(sha256: str) -> MediaFile | None:
    return MediaFile.objects.filter(pk=sha256).first() if _SHA256.fullmatch(sha256) else None


def media_of(sha256: str, alt_text: str = "") -> Media:
    """A stored file, ready to be attached."""
    file = find(sha256)
    if file is None or not hold([file]):
        raise invalid("That file is not in the media library any more. Add it again.")
    return Media(file.sha256, MediaKind(file.kind), alt_text)


def hold(files: Iterable[MediaFile]) -> bool:
    """Keeps files that are about to be attached from being removed. False if one has just gone."""
    now = timezone.now()
    at_risk = {file.pk for file in files if not file.picked or file.last_added_at < now - GRACE / 2}
    rows = MediaFile.objects.filter(pk__in=at_risk)
    return not at_risk or rows.update(last_added_at=now, picked=True) == len(at_risk)


def thumbnail(file: MediaFile) -> bytes:
    """A small WebP of an image, or of a GIF's first frame."""
    if file.kind == MediaKind.VIDEO:
        raise invalid("A video has no thumbnail.")
    key = f"thumbnail:{file.sha256}"
    small: bytes | None = cache.get(key)
    if small is None:
        with intake.scratch_folder() as folder:
            small = make_thumbnail(write_scratch_file(store.read_verified(file), folder))
        cache.set(key, small, timeout=None)
    return small


def add(actor: Actor, account: Account, source: intake.Source, progress: Progress | None = None) -> MediaFile:
    saved = account if account.pk else None
    with audit.recording_refusals(actor, "add_media", saved):
        actor.require(Right.WRITE, account.pk)
        with intake.inspected(source, video_limits(account), progress or Progress()) as inspected:
            file = keep(actor, inspected, source.name)
    file.notes = list(inspected.notes)
    audit.record(actor, "add_media", file, note=". ".join([str(file), *file.notes]), account=saved)
    return file


def keep(actor: Actor, inspected: Inspected, name: str) -> MediaFile:
    file = store.keep(inspected, name)
    if file.times_added == 1:
        with removal.taking_back_if_refused(actor, [file]):
            quota.require_room(file.size, file.sha256)  # again, for files that came in together
    source = MediaSource(file=file, name=audit.storable(name)[:200], sha256=inspected.source_sha256)
    MediaSource.objects.bulk_create([source], ignore_conflicts=True)
    return file
