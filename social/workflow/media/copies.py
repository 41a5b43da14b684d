"""One video may be known by two hashes: as 0.1.0 stored it, and as it is now made to fit."""

from dataclasses import replace
from itertools import islice, product

from django.db.models import F, Q

from social.contract.content import Content, MediaKind, PartContent
from social.models import MediaSource

_MOST_FORMS = 64


def other_forms(content: Content) -> list[Content]:
    """The content with other copies of its videos, so that vetoes and repeats hold for those too."""
    videos = {each.sha256 for part in content.parts for each in part.media if each.kind == MediaKind.VIDEO}
    if not videos:
        return []
    converted = MediaSource.objects.filter(Q(file__in=videos) | Q(sha256__in=videos)).exclude(
        sha256=F("file")
    )
    copies: dict[str, list[str]] = {}
    for pair in sorted(set(converted.values_list("file", "sha256"))):
        for one, other in (pair, pair[::-1]):
            if one in videos:
                copies.setdefault(one, [one]).append(other)
    # Reversed, so that the first form has another copy of every video.
    choices = islice(product(*map(reversed, copies.values())), _MOST_FORMS)
    forms = (
        replace(content, parts=tuple(_with(dict(zip(copies, hashes, strict=True)), p) for p in content.parts))
        for hashes in choices
    )
    return [form for form in forms if form != content]


def _with(hashes: dict[str, str], part: PartContent) -> PartContent:
    media = (replace(each, sha256=hashes.get(each.sha256, each.sha256)) for each in part.media)
    return replace(part, media=tuple(media))
