"""Takes files out of the library: those that a refusal brought, and those that nothing uses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.models import Attachment, AutosavedFile, MediaFile, MediaUpload, Part
from social.workflow.core import audit
from social.workflow.media import store


@contextmanager
def taking_back_if_refused(actor: Actor, files: Iterable[MediaFile]) -> Iterator[None]:
    """`files` is read at the refusal, so the block may add to it."""
    try:
        yield
    except Exception:
        take_back(actor, files)
        raise


def take_back(actor: Actor, files: Iterable[MediaFile]) -> None:
    """Undoes one adding of each file. A file stays if anyone else has added, picked or used it."""
    for file in files:
        row = MediaFile.objects.filter(pk=file.pk)
        row.filter(times_added__gt=0).update(times_added=F("times_added") - 1)
        remove_unused(actor, row.filter(times_added=0, picked=False), step=True)


def why_kept(file: MediaFile) -> str:
    """Why a file cannot be removed now, or "" if it can."""
    if file.attachments.exists() or file.cards.exists():
        return "A draft uses this file, so it stays in the library."
    if AutosavedFile.objects.filter(file=file).exists():
        return "Someone has this file in a post that they have not saved yet."
    if file.uploads.exclude(status=MediaUpload.Status.FAILED).exists():
        return "This file was uploaded, and an agent may still post it by its media id."
    return ""


def remove(actor: Actor, file: MediaFile) -> None:
    with audit.recording_refusals(actor, "remove_media", file):
        actor.require(Right.WRITE)
        row = MediaFile.objects.filter(pk=file.pk)
        remove_unused(actor, row)
        if row.exists():
            raise invalid(why_kept(file) or "The file was in use a moment ago. Try again.")


def remove_unused(actor: Actor, candidates: QuerySet[MediaFile], *, step: bool = False) -> None:
    """A failed upload does not keep its file, and stays on record without it."""
    unused = candidates.filter(
        ~Exists(Attachment.objects.filter(file=OuterRef("pk"))),
        ~Exists(Part.objects.filter(card_image=OuterRef("pk"))),
        ~Exists(AutosavedFile.objects.filter(file=OuterRef("pk"))),
        ~Exists(MediaUpload.objects.filter(file=OuterRef("pk")).exclude(status=MediaUpload.Status.FAILED)),
    )
    for sha256 in list(unused.values_list("pk", flat=True)):
        # Asked again under the row's lock: whoever wants a file first changes its row.
        with suppress(IntegrityError):
            with transaction.atomic():
                file = unused.filter(pk=sha256).select_for_update().first()
                if file is None:
                    continue
                audit.record(actor, "remove_media", file, note=str(file), step=step)
                file.uploads.filter(status=MediaUpload.Status.FAILED).update(file=None)
                file.delete()
            store.remove(file.stored_as)
