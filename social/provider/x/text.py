"""A post's text as its author wrote it: X shortens links, adds one for media and escapes three signs."""

import re

from social.provider.x.values import Json, as_object, as_objects, as_text

_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_CHANGED = re.compile(r"( ?)(https?://t\.co/[A-Za-z0-9]+)|&(?:amp|lt|gt);")


def written_text(post: Json) -> str:
    note = as_object(post.get("note_tweet") or post.get("note_post"))
    links = _links(post) | _links(note)

    def restore(match: re.Match[str]) -> str:
        space, short = match.groups()
        if short is None:
            return _ESCAPES[match[0]]
        link = links.get(short, short)
        return space + link if link else ""

    # One pass, so that nothing is unescaped twice or inside an expanded link.
    return _CHANGED.sub(restore, as_text(note.get("text")) or as_text(post.get("text")))


def _links(holder: Json) -> dict[str, str]:
    """What each t.co link stands for. The link to attached media stands for nothing."""
    links = {}
    for entity in as_objects(as_object(holder.get("entities")).get("urls")):
        short = as_text(entity.get("url"))
        links[short] = "" if entity.get("media_key") else as_text(entity.get("expanded_url")) or short
    return links
