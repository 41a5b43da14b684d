"""A post's text as its author wrote it: X shortens links, adds one for media and escapes three signs."""

import re

from social.contract.ids import post_id_in_url
from social.provider.values import Json, as_list, as_object, as_objects, as_text

_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_CHANGED = re.compile(r"( ?)(https?://t\.co/[A-Za-z0-9]+)|&(?:amp|lt|gt);")


def written_text(post: Json) -> str:
    note, links = _note(post), _links(post)

    def restore(match: re.Match[str]) -> str:
        space, short = match.groups()
        if short is None:
            return _ESCAPES[match[0]]
        link = links.get(short, short)
        return space + link if link else ""

    # One pass, so that nothing is unescaped twice or inside an expanded link.
    return _CHANGED.sub(restore, as_text(note.get("text")) or as_text(post.get("text")))


def media_in_links(post: Json) -> dict[str, bool]:
    """The media keys that its links carry, and for each whether it is another post's."""
    return {key: _leads_elsewhere(post, url) for url in _urls(post) if (key := as_text(url.get("media_key")))}


def _links(post: Json) -> dict[str, str]:
    """What each t.co link stands for. The link to attached media stands for nothing."""
    links = {}
    for entity in _urls(post):
        short = as_text(entity.get("url"))
        attached = entity.get("media_key") and not _leads_elsewhere(post, entity)
        links[short] = "" if attached else as_text(entity.get("expanded_url")) or short
    return links


def _leads_elsewhere(post: Json, entity: Json) -> bool:
    """A written link to another post's /photo/1 or /video/1 has a media key too."""
    versions = as_list(post.get("edit_history_tweet_ids") or post.get("edit_history_post_ids"))
    target = post_id_in_url(as_text(entity.get("expanded_url")))
    return "id" in post and target not in (None, post["id"], *versions)


def _urls(post: Json) -> list[Json]:
    return [
        url for each in (post, _note(post)) for url in as_objects(as_object(each.get("entities")).get("urls"))
    ]


def _note(post: Json) -> Json:
    return as_object(post.get("note_tweet") or post.get("note_post"))
