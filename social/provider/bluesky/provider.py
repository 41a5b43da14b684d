"""Writing to Bluesky. A post is stored under our own key, and only on the commit that it was prepared on."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from social.contract.content import MediaKind
from social.contract.faults import Fault, ProviderError
from social.contract.networks.bluesky import POSTS
from social.contract.records import AnswerHeaders, NewPost, Prepared, Uploaded
from social.provider.bluesky import keys, parsing, records
from social.provider.bluesky.reader import BlueskyReader
from social.provider.bluesky.uploads import Uploads
from social.provider.bluesky.xrpc import Client
from social.provider.checks import MAX_PAGE
from social.provider.servers import Server
from social.provider.values import Json, as_object, as_text, as_time

_REPOSTS = "app.bsky.feed.repost"
_BANS = {"replyDisabled": "reply to", "embeddingDisabled": "quote"}
# Feeds sort by a post's own time, so an older record would be buried on arrival.
_STAYS_FRESH = timedelta(minutes=5)


class BlueskyProvider(BlueskyReader):
    def __init__(
        self,
        server: Server,
        did: str,
        token: str,
        *,
        video_service: Server,
        observe: Callable[[AnswerHeaders], None] = lambda _: None,
    ) -> None:
        super().__init__(Client(server, token, observe=observe), did)
        self._uploads = Uploads(self._client, did, video_service)

    def prepare_post(self, post: NewPost, earlier: Prepared | None = None) -> Prepared:
        reply = self._reply_to(post.reply_to) if post.reply_to else None
        quoted = (
            parsing.strong_ref(self._target(post.quote_of, "embeddingDisabled")) if post.quote_of else None
        )
        base, now = self.current_base(), datetime.now(UTC)
        record = records.post_record(post, now, reply, quoted)
        if earlier is None:
            return Prepared(keys.new_key(now), record, base)
        written_at = as_time(earlier.payload["createdAt"])
        is_fresh = written_at is not None and now - written_at < _STAYS_FRESH
        is_same = earlier.payload | {"createdAt": record["createdAt"]} == record
        return Prepared(earlier.key, earlier.payload if is_fresh and is_same else record, base)

    def send_prepared(self, prepared: Prepared) -> str:
        return self._repository.put_post(prepared.key, prepared.payload, prepared.base)

    def find_prepared(self, prepared: Prepared) -> str | None:
        return self._repository.uri(prepared.key) if self._repository.post(prepared.key) else None

    def current_base(self) -> str:
        return self._repository.latest_commit()

    def create_post(self, post: NewPost) -> str:
        return self.send_prepared(self.prepare_post(post))

    def delete_post(self, post_id: str) -> None:
        """The server would report success for a post that it never had."""
        key = self._own_key(self._by_did(post_id))
        if not (key and self._repository.post(key)):
            raise ProviderError(Fault.NOT_FOUND, f"This account has no post {post_id}. Check the link.")
        self._repository.delete(POSTS, key)

    def repost(self, post_id: str) -> None:
        """Made twice at once, the second takes the place of the first."""
        item = self._require(post_id, Fault.NOT_FOUND)
        if not self._repost_key(item["uri"]):
            now = records.timestamp(datetime.now(UTC))
            self._repository.create(
                {"$type": _REPOSTS, "subject": parsing.strong_ref(item), "createdAt": now}
            )

    def undo_repost(self, post_id: str) -> None:
        if key := self._repost_key(self._by_did(post_id)):
            self._repository.delete(_REPOSTS, key)

    def upload_file(
        self,
        chunks: Iterable[bytes],
        mime: str,
        kind: MediaKind,
        size: int,
        alt_text: str,
        tick: Callable[[], None] = lambda: None,
    ) -> Uploaded:
        if kind is MediaKind.VIDEO:
            return self._uploads.video(chunks, mime, size, alt_text, tick)
        return self._uploads.image(b"".join(chunks), mime, alt_text, tick)

    def upload_image(self, data: bytes, mime: str) -> Uploaded:
        return self.upload_file([data], mime, MediaKind.IMAGE, len(data), "")

    def upload_status(self, media_id: str) -> Uploaded:
        return self._uploads.status(media_id)

    def call(self, *args: object, **kwargs: object) -> NoReturn:
        raise ProviderError(Fault.FORBIDDEN, "Bluesky has no such call. Use an X account.")

    call_for_posts = call_for_users = begin_upload = append_segment = finish_upload = set_alt_text = call

    def _reply_to(self, post_id: str) -> Json:
        item = self._target(post_id, "replyDisabled")
        parent, above = parsing.strong_ref(item), as_object(parsing.record_of(item).get("reply"))
        return {"root": parsing.strong_ref(above.get("root")) or parent, "parent": parent}

    def _target(self, post_id: str, ban: str) -> Json:
        """The server would store a reply to a missing or closed post, and nobody would see it."""
        item = self._require(post_id, Fault.TARGET_NOT_VISIBLE)
        if as_object(item.get("viewer")).get(ban):
            message = (
                f"The author of {post_id} does not let this account {_BANS[ban]} it. Write a post of its own."
            )
            raise ProviderError(Fault.RESTRICTED, message)
        return item

    def _repost_key(self, uri: str) -> str:
        """The AppView may not know of the latest reposts yet, so it is asked only about older ones."""
        latest, more = self._repository.page(_REPOSTS, MAX_PAGE)
        ours = (
            each for each in latest if as_object(parsing.record_of(each).get("subject")).get("uri") == uri
        )
        found = next((each.get("uri") for each in ours), None)
        if not found and more:
            found = as_object(self._views([uri]).get(uri, {}).get("viewer")).get("repost")
        return as_text(found).rpartition("/")[2]
