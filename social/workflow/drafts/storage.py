"""Content to rows and back."""

from collections.abc import Iterable
from typing import Any

from social.contract.content import Content, PartContent
from social.kernel.fingerprint import approval_hash, part_hash, repeat_hash, texts_hash, words_hash
from social.models import Attachment, Draft, Part


def load(draft: Draft) -> Content:
    """As it now stands in the database."""
    return load_parts(draft)[1]


def load_parts(draft: Draft) -> tuple[list[Part], Content]:
    parts = list(Part.objects.filter(draft=draft))
    attached = list(Attachment.objects.filter(part__draft=draft))
    contents = (part.content(each for each in attached if each.part_id == part.pk) for part in parts)
    return parts, draft.content(contents)


def content_fields(account_id: int, content: Content) -> dict[str, Any]:
    fields = {name: value for name, value in vars(content).items() if name != "parts"}
    return fields | hashes(account_id, content)


def hashes(account_id: int, content: Content) -> dict[str, str]:
    return {
        "content_hash": approval_hash(account_id, content),
        "repeat_hash": repeat_hash(content),
        "words_hash": words_hash(content),
        "texts_hash": texts_hash(content),
    }


def add_parts(parts: Iterable[tuple[Draft, int, PartContent]]) -> list[Part]:
    """Each comes with its draft and its index."""
    parts = list(parts)
    rows = Part.objects.bulk_create(
        Part(
            draft=draft,
            index=index,
            text=part.text,
            poll_options=list(part.poll.options) if part.poll else [],
            poll_minutes=part.poll.minutes if part.poll else None,
            card=part.card and {name: text for name, text in vars(part.card).items() if name != "image"},
            card_image_id=(part.card and part.card.image) or None,
            mentions=[[each.handle, each.user_id] for each in part.mentions],
            words_hash=part_hash(part),
        )
        for draft, index, part in parts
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
        for row, (_, _, part) in zip(rows, parts, strict=True)
        for position, media in enumerate(part.media)
    )
    return rows
