"""Posts and users out of Bluesky's answers. Any client may have written a record, so nothing is assumed."""

from collections.abc import Iterator

from social.contract.networks.bluesky import Blob, is_did, split_uri
from social.contract.records import Post, User
from social.provider.bluesky import keys
from social.provider.bluesky.identities import shown_handle
from social.provider.values import Json, as_count, as_object, as_objects, as_text, as_time

_POST_METRICS = {
    "likeCount": "like_count",
    "repostCount": "retweet_count",
    "replyCount": "reply_count",
    "quoteCount": "quote_count",
    "bookmarkCount": "bookmark_count",
}
_USER_METRICS = {
    "followersCount": "followers_count",
    "followsCount": "following_count",
    "postsCount": "tweet_count",
}


def record_of(item: Json) -> Json:
    """The account's own server calls it `value`, and the AppView `record`."""
    return as_object(item.get("value") or item.get("record"))


def read_post(item: Json) -> Post | None:
    uri, record = _uri(item), record_of(item)
    if not (parts := split_uri(uri)):
        return None
    reply, embed = as_object(record.get("reply")), as_object(record.get("embed"))
    quote, media = as_object(embed.get("record")), as_object(embed.get("media")) or embed
    return Post(
        id=uri,
        text=_as_typed(record) or as_text(as_object(media.get("external")).get("uri")),
        created_at=as_time(record.get("createdAt")) or keys.time_of(parts[1]),
        author_id=parts[0],
        conversation_id=_uri(reply.get("root")) or _uri(reply.get("parent")) or uri,
        reply_to=_uri(reply.get("parent")),
        quote_of=_uri(quote) or _uri(quote.get("record")),
        media_keys=tuple(_media_keys(media)),
        metrics=_metrics(item, _POST_METRICS),
    )


def read_user(profile: Json) -> User | None:
    if not is_did(did := as_text(profile.get("did"))):
        return None
    return User(
        did,
        shown_handle(profile.get("handle")),
        name=as_text(profile.get("displayName")),
        description=as_text(profile.get("description")),
        metrics=_metrics(profile, _USER_METRICS),
    )


def strong_ref(item: object) -> Json | None:
    """What a reply, quote or repost points at."""
    uri, cid = _uri(item), as_text(as_object(item).get("cid"))
    return {"uri": uri, "cid": cid} if uri and cid else None


def _uri(item: object) -> str:
    """Only a post's, and only by DID."""
    uri = as_text(as_object(item).get("uri"))
    parts = split_uri(uri)
    return uri if parts and is_did(parts[0]) else ""


def _metrics(item: Json, names: dict[str, str]) -> dict[str, int]:
    return {
        ours: count for theirs, ours in names.items() if (count := as_count(item.get(theirs))) is not None
    }


def _as_typed(record: Json) -> str:
    """With each shortened link whole again."""
    text, pieces, done = as_text(record.get("text")).encode(), [], 0
    for start, end, uri in sorted(_links(record)):
        if done <= start < end <= len(text) and not uri.encode().endswith(text[start:end]):
            pieces += [text[done:start], uri.encode()]
            done = end
    return b"".join([*pieces, text[done:]]).decode(errors="replace")


def _links(record: Json) -> Iterator[tuple[int, int, str]]:
    for facet in as_objects(record.get("facets")):
        start, end = (as_count(as_object(facet.get("index")).get(name)) for name in ("byteStart", "byteEnd"))
        for feature in as_objects(facet.get("features")):
            if start is not None and end is not None and (uri := as_text(feature.get("uri"))):
                yield start, end, uri


def _media_keys(media: Json) -> Iterator[str]:
    for each in [*as_objects(media.get("images")), *as_objects(media.get("items")), media]:
        for kind in ("image", "video"):
            if blob := as_object(each.get(kind)):
                yield f"{kind}_{read_blob(blob, Blob.mark(as_text(each.get('alt'))), sized=kind == 'video')}"


def read_blob(blob: Json, alt_mark: str, *, sized: bool) -> Blob:
    size = as_count(blob.get("size")) if sized else 0
    return Blob(as_text(as_object(blob.get("ref")).get("$link")), alt_mark, size or 0)
