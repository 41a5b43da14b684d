"""Content to rows and back."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.db.models import prefetch_related_objects

from social.contract.content import Content, PartContent
from social.kernel.fingerprint import approval_hash, repeat_hash
from social.models import Attachment, Draft, Part
from social.workflow.rows import rows_with


def load(draft: Draft) -> Content:
    """Reads the parts afresh, and leaves them on the draft."""
    vars(draft).pop("_prefetched_objects_cache", None)
    prefetch_related_objects([draft], "parts__attachments")
    return draft.content()


def load_parts(draft: Draft) -> tuple[list[Part], Content]:
    """As `load`, through queries that are compiled once, for the worker."""
    parts = sorted(rows_with(Part, "draft", draft.pk), key=attrgetter("index"))
    attached = sorted(rows_with(Attachment, "part__draft", draft.pk), key=attrgetter("position"))
    contents = (part.content(each for each in attached if each.part_id == part.pk) for part in parts)
    return parts, draft.content(contents)


def content_fields(account_id: int, content: Content) -> dict[str, Any]:
    fields = {name: value for name, value in vars(content).items() if name != "parts"}
    return fields | {"content_hash": approval_hash(account_id, content), "repeat_hash": repeat_hash(content)}


def add_parts(draft: Draft, parts: Iterable[tuple[int, PartContent]]) -> list[Part]:
    contents = dict(parts)
    rows = Part.objects.bulk_create(
        Part(
            draft=draft,
            index=index,
            text=part.text,
            poll_options=list(part.poll.options) if part.poll else [],
            poll_minutes=part.poll.minutes if part.poll else None,
        )
        for index, part in contents.items()
    )
    Attachment.objects.bulk_create(
        Attachment(
            part=row,
            position=position,
            file_id=media.sha256,
            kind=media.kind,
            alt_text=media.alt_text,
            media_id=media.media_id,
        )
        for row in rows
        for position, media in enumerate(contents[row.index].media)
    )
    return rows
