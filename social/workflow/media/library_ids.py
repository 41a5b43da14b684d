"""The library as an agent sees it: which files, and under which media ids.

An id stands for a file together with an alt text, and is worked out from the two. So every file has one
without a write, and an id never comes to mean other words.
"""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from social.contract.actors import Actor, Right
from social.models import AltText, Attachment, AuditLog, MediaFile, MediaUpload
from social.models.search import matching
from social.workflow.media import library

# As long as the longest id that a draft stores. X's own ids are digits alone.
_ID = re.compile(r"m([0-9a-f]{12})[0-9a-f]{7}")

_Described = QuerySet[AltText] | QuerySet[Attachment] | QuerySet[MediaUpload]


@dataclass(frozen=True)
class Item:
    file: MediaFile
    alt_text: str

    @property
    def media_id(self) -> str:
        return f"m{self.file.sha256[:12]}{hashlib.sha256(self.alt_text.encode()).hexdigest()[:7]}"


def is_library_id(media_id: str) -> bool:
    return _ID.fullmatch(media_id) is not None


def find(actor: Actor, media_ids: Collection[str]) -> dict[str, Item]:
    starts = Q()
    for match in filter(None, map(_ID.fullmatch, media_ids)):
        starts |= Q(sha256__startswith=match[1])
    if not starts:
        return {}
    # The oldest comes last and wins, should two files ever begin alike.
    files = list(_visible(actor, MediaFile.objects.filter(starts)).order_by("-last_added_at"))
    texts = _alt_texts(actor, files)
    items = (Item(file, text) for file in files for text in ("", *texts[file.pk]))
    return {item.media_id: item for item in items if item.media_id in media_ids}


def search(actor: Actor, words: str, limit: int, offset: int = 0) -> tuple[list[Item], bool]:
    """By name or alt text, newest first, and whether there are more."""
    actor.require(Right.READ_PRIVATE)
    files = library.search(words)
    if words.strip():
        for rows in _described(actor):
            files |= MediaFile.objects.filter(pk__in=matching(rows, "alt_text", words).values("file"))
    page = list(_visible(actor, files).order_by("-last_added_at", "pk")[offset : offset + limit + 1])
    texts = _alt_texts(actor, page)
    return [Item(file, next(iter(texts[file.pk]), "")) for file in page[:limit]], len(page) > limit


def _visible(actor: Actor, files: QuerySet[MediaFile]) -> QuerySet[MediaFile]:
    """An agent that is held to some accounts sees their files and its own."""
    accounts = actor.account_ids
    if accounts is None:
        return files
    added = AuditLog.objects.filter(Q(account__in=accounts) | Q(actor=actor.label), verb="add_media")
    return files.filter(
        Q(pk__in=added.values("object_id"))
        | Q(pk__in=Attachment.objects.filter(part__draft__account__in=accounts).values("file"))
        | Q(pk__in=MediaUpload.objects.filter(account__in=accounts).values("file"))
    )


def _described(actor: Actor) -> tuple[_Described, ...]:
    """The rows with an alt text that the actor may read, in the order in which one is chosen."""
    added, attached, uploaded = (
        AltText.objects.all(),
        Attachment.objects.exclude(alt_text=""),
        MediaUpload.objects.exclude(alt_text=""),
    )
    accounts = actor.account_ids
    if accounts is None:
        return added, attached, uploaded
    return (
        added.filter(Q(account__in=accounts) | Q(author=actor.label)),
        attached.filter(part__draft__account__in=accounts),
        uploaded.filter(account__in=accounts),
    )


def _alt_texts(actor: Actor, files: Sequence[MediaFile]) -> dict[str, list[str]]:
    """For each file, with the one to offer first."""
    found: dict[str, list[str]] = {file.pk: [] for file in files}
    for rows in _described(actor):
        for sha256, text in rows.filter(file__in=files).order_by("-pk").values_list("file", "alt_text"):
            found[sha256].append(text)
    return found
