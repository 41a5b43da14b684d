"""`Provider` for one account on a Mastodon server."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

from social.contract.content import PUBLIC, MediaKind
from social.contract.faults import Fault, ProviderError
from social.contract.records import NewPost, Uploaded
from social.provider.mastodon import instance, parsing, uploading
from social.provider.mastodon.client import Answer
from social.provider.mastodon.reading import MastodonReader, checked_id
from social.provider.values import Json, as_object

# The share of the time for a request that checking a new post may take.
_CHECKING_SHARE = 0.25


class MastodonProvider(MastodonReader):
    def create_post(self, post: NewPost) -> str:
        return self.create_post_once(post, "")

    def create_post_once(self, post: NewPost, key: str) -> str:
        body = _body(replace(post, reply_to=self._local(post.reply_to), quote_of=self._local(post.quote_of)))
        headers = {"Idempotency-Key": key} if key else {}
        answer = self._client.send("POST", "/api/v1/statuses", json=body, headers=headers)
        if not answer.is_success:
            raise answer.error(_fault_of_posting(answer, post))
        post_id = parsing.id_of(answer, answer.one())
        if _reaches_others(answer.body) and self._is_missing(post_id):
            raise answer.error(Fault.NO_ANSWER, "but then did not know the post, as after its spam filter")
        return post_id

    def delete_post(self, post_id: str) -> None:
        # Otherwise the server keeps the files, for a new draft of the post.
        self._client.request(
            "DELETE", f"/api/v1/statuses/{checked_id(post_id)}", params={"delete_media": "true"}
        )

    def repost(self, post_id: str) -> None:
        path = f"/api/v1/statuses/{self._local(post_id)}/reblog"
        self._client.request("POST", path, json={"visibility": PUBLIC}).one()

    def undo_repost(self, post_id: str) -> None:
        self._client.request("POST", f"/api/v1/statuses/{self._local(post_id)}/unreblog", json={}).one()

    def upload_file(
        self,
        chunks: Iterable[bytes],
        mime: str,
        kind: MediaKind,
        size: int,
        alt_text: str,
        tick: Callable[[], None] = lambda: None,
    ) -> Uploaded:
        return uploading.upload(self._client, chunks, mime, size, alt_text, tick)

    def upload_image(self, data: bytes, mime: str) -> Uploaded:
        return self.upload_file([data], mime, MediaKind.IMAGE, len(data), "")

    def upload_status(self, media_id: str) -> Uploaded:
        return uploading.status(self._client, media_id)

    def set_alt_text(self, media_id: str, alt_text: str) -> None:
        self._client.request("PUT", f"/api/v1/media/{checked_id(media_id)}", json={"description": alt_text})

    def server_limits(self) -> dict[str, Any]:
        described = instance.describe(self._client)
        if described is None:
            raise ProviderError(Fault.NOT_FOUND, f"{self._client.server.host} did not state its limits.")
        return described.limits

    def _lacking(self, *args: object, **kwargs: object) -> NoReturn:
        raise ProviderError(Fault.FORBIDDEN, "This call is X's alone. Use an X account.")

    search = call = call_for_posts = call_for_users = _lacking
    begin_upload = append_segment = finish_upload = _lacking

    def _local(self, post_id: str) -> str:
        """A link that could not be resolved while the post was written is resolved now."""
        if "://" not in post_id:
            return post_id and checked_id(post_id)
        try:
            return self.post(post_id).items[0].id
        except ProviderError as error:
            if error.fault is Fault.NO_ANSWER:  # of the read; the change has not been asked for
                message = f"{self._client.server.host} did not look {post_id} up, so nothing was sent."
                raise ProviderError(Fault.NOT_CONNECTED, message) from None
            raise

    def _is_missing(self, post_id: str) -> bool:
        """No failure in here may cost the id."""
        client = self._client.within(_CHECKING_SHARE)
        with suppress(ProviderError):
            return client.send("GET", f"/api/v1/statuses/{post_id}").status == 404
        return False


def _body(post: NewPost) -> Json:
    """What is left out would follow the user's own defaults. Only the language is left to them."""
    poll = post.poll and {
        "options": post.poll.options,
        "expires_in": 60 * post.poll.minutes,
        "multiple": False,
    }
    optional = {
        "spoiler_text": post.content_warning,
        "language": post.language,
        "in_reply_to_id": post.reply_to,
        "quoted_status_id": post.quote_of,
        "media_ids": post.media_ids,
        "poll": poll,
    }
    return {
        "status": post.text,
        "visibility": post.visibility or PUBLIC,
        "sensitive": post.sensitive or bool(post.content_warning),
        "content_type": "text/plain",  # for servers that may read Markdown
        **{name: value for name, value in optional.items() if value},
    }


def _fault_of_posting(answer: Answer, post: NewPost) -> Fault:
    fault, words = answer.fault(), answer.reason.lower()
    if fault is Fault.NOT_FOUND and (post.reply_to or post.quote_of):
        return Fault.TARGET_NOT_VISIBLE
    if fault is not Fault.INVALID:
        return fault
    # The words are in the user's language, but an id is the same in all.
    if post.media_ids and any(sign.lower() in words for sign in (*post.media_ids, "finished processing")):
        return Fault.MEDIA_REFUSED
    return Fault.TOO_LONG if "character limit" in words else fault


def _reaches_others(status: Json) -> bool:
    """Mastodon's spam filter looks only at such posts. It answers as if it had saved one that it drops."""
    replied_to = status.get("in_reply_to_account_id")
    return bool(status.get("mentions")) or replied_to not in (
        None,
        as_object(status.get("account")).get("id"),
    )
