"""A post as the record that Bluesky stores."""

from datetime import UTC, datetime

from social.contract.content import MediaKind
from social.contract.networks.bluesky import POSTS, Blob
from social.contract.records import Attached, NewPost
from social.contract.rich_text import Facet, FacetKind, RichText
from social.provider.values import Json

# Bluesky has no label for “sensitive”. Its others say that the media is sexual.
SENSITIVE_LABEL = "graphic-media"
_FACET_FIELDS = {FacetKind.LINK: "uri", FacetKind.MENTION: "did", FacetKind.TAG: "tag"}


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def post_record(post: NewPost, now: datetime, reply: Json | None, quoted: Json | None) -> Json:
    """`reply` has the root and the parent. They, and `quoted`, are each a post's URI and CID."""
    text = post.rich_text or RichText(post.text)
    labels = {"$type": "com.atproto.label.defs#selfLabels", "values": [{"val": SENSITIVE_LABEL}]}
    optional = {
        "facets": list(map(_facet, text.facets)),
        "langs": [post.language] if post.language else None,
        "reply": reply,
        "embed": _embed(_media(post), quoted),
        "labels": labels if post.sensitive and (post.media or post.card) else None,
    }
    record = {"$type": POSTS, "text": text.text, "createdAt": timestamp(now)}
    return record | {name: value for name, value in optional.items() if value}


def _facet(facet: Facet) -> Json:
    feature = {"$type": f"app.bsky.richtext.facet#{facet.kind}", _FACET_FIELDS[facet.kind]: facet.value}
    return {"index": {"byteStart": facet.start, "byteEnd": facet.end}, "features": [feature]}


def _embed(media: Json | None, quoted: Json | None) -> Json | None:
    quote = quoted and {"$type": "app.bsky.embed.record", "record": quoted}
    if quote and media:
        return {"$type": "app.bsky.embed.recordWithMedia", "record": quote, "media": media}
    return quote or media


def _media(post: NewPost) -> Json | None:
    if post.media and post.media[0].kind is MediaKind.VIDEO:
        return {"$type": "app.bsky.embed.video", **_described("video", post.media[0])}
    if post.media:
        return {
            "$type": "app.bsky.embed.images",
            "images": [_described("image", each) for each in post.media],
        }
    if card := post.card:
        external = {"uri": card.url, "title": card.title, "description": card.description}
        thumb = {"thumb": _blob(post.card_image)} if post.card_image else {}
        return {"$type": "app.bsky.embed.external", "external": external | thumb}
    return None


def _described(field: str, file: Attached) -> Json:
    shape = (
        {"aspectRatio": {"width": file.width, "height": file.height}} if file.width and file.height else {}
    )
    return {field: _blob(file), "alt": file.alt_text, **shape}


def _blob(file: Attached) -> Json:
    """A video's blob is what the video service made of the file."""
    blob, mime = Blob.parse(file.media_id), "video/mp4" if file.kind is MediaKind.VIDEO else file.mime
    return {"$type": "blob", "ref": {"$link": blob.cid}, "mimeType": mime, "size": blob.size or file.size}
