"""Each method of `Provider` as one request to X, or two if X refuses the names of a read's fields."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import astuple, replace
from typing import Any

from social.contract.auth import BearerToken, OAuth1Keys
from social.contract.content import MediaKind
from social.contract.faults import Fault, ProviderError
from social.contract.records import (
    AnswerHeaders,
    Call,
    NewPost,
    Page,
    Paging,
    Post,
    Processing,
    Uploaded,
    User,
)
from social.provider import checks
from social.provider.checks import checked_id
from social.provider.values import as_object
from social.provider.x import calls, parsing, vocabulary
from social.provider.x.answer import Answer
from social.provider.x.client import Client
from social.provider.x.session import Session

_UPLOAD = "/2/media/upload"
_CATEGORIES = {MediaKind.IMAGE: "tweet_image", MediaKind.GIF: "tweet_gif", MediaKind.VIDEO: "tweet_video"}


class XProvider:
    def __init__(
        self,
        auth: OAuth1Keys | BearerToken,
        *,
        base_url: str,
        timeout: float,
        observe: Callable[[AnswerHeaders], None],
        newer_names: set[str] | None = None,
    ) -> None:
        """`newer_names` holds the kinds of object that X wants asked for in those, and is kept up to date."""
        self._newer_names = set() if newer_names is None else newer_names
        self._client = Client(auth, Session(base_url, timeout, astuple(auth), observe))

    def me(self) -> User:
        return parsing.one_user(self._get("/2/users/me", calls.OWN_USER_QUERY))

    def user_by_username(self, username: str) -> User:
        path = f"/2/users/by/username/{checks.checked_username(username)}"
        return parsing.one_user(self._get(path, calls.USER_QUERY))

    def post(self, post_id: str) -> Page[Post]:
        answer = self._get(f"/2/tweets/{checked_id(post_id)}", calls.with_polls(calls.POST_AND_AUTHOR_QUERY))
        page = parsing.read_posts(answer)
        if len(page.items) != 1:
            raise answer.unreadable()
        return page

    def posts(self, post_ids: Sequence[str]) -> Page[Post]:
        ids = checks.checked_ids(post_ids)
        if not ids:
            return Page()
        answer = self._get("/2/tweets", {"ids": ",".join(ids)} | calls.POST_QUERY)
        if parsing.all_items_missed(answer):
            return Page(misses=parsing.read_misses(answer))
        return parsing.read_posts(answer)

    def timeline(self, user_id: str, paging: Paging, exclude: Sequence[str] = ()) -> Page[Post]:
        checks.check_paging(paging)
        query = calls.timeline_query(paging, ",".join(dict.fromkeys(exclude))) | calls.POST_QUERY
        call = Call(
            "GET",
            f"/2/users/{checked_id(user_id)}/tweets",
            calls.with_polls(query) if paging.polls else query,
        )
        page = parsing.read_posts(self._send(call, known="author_id"))
        if "tweet" not in self._newer_names:
            return page
        return replace(page, items=tuple(replace(post, author_id=user_id) for post in page.items))

    def mentions(self, user_id: str, paging: Paging) -> Page[Post]:
        checks.check_paging(paging)
        query = calls.timeline_query(paging) | calls.POST_AND_AUTHOR_QUERY
        return self._get_posts(f"/2/users/{checked_id(user_id)}/mentions", query)

    def search(self, query: str, paging: Paging) -> Page[Post]:
        checks.check_paging(paging, checks.MIN_SEARCH_PAGE)
        parameters = calls.search_query(query, paging) | calls.POST_AND_AUTHOR_QUERY
        return self._get_posts("/2/tweets/search/recent", parameters)

    def with_clicks(self) -> "XProvider":
        twin = copy(self)
        twin._client = self._client.asking_also("non_public_metrics")
        return twin

    def create_post(self, post: NewPost) -> str:
        answer = self._post("/2/tweets", calls.post_body(post))
        post_id = as_object(answer.body.get("data")).get("id")
        # Even if it lists errors, a 2xx is no proof that the post was not made.
        if not checks.is_id(post_id):
            raise answer.unreadable()
        return str(post_id)

    def delete_post(self, post_id: str) -> None:
        answer = self._client.send(Call("DELETE", f"/2/tweets/{checked_id(post_id)}"))
        deleted = as_object(answer.checked_body().get("data")).get("deleted")
        if deleted is False:
            raise answer.error(Fault.NOT_FOUND, remark="but deleted nothing")
        if deleted is not True:
            raise answer.unreadable()

    def upload_image(self, data: bytes, mime: str) -> Uploaded:
        fields = {"media_category": _CATEGORIES[MediaKind.IMAGE]}
        return parsing.read_upload(self._client.send_file(_UPLOAD, fields, data, mime))

    def begin_upload(self, mime: str, kind: MediaKind, total_bytes: int) -> Uploaded:
        body = {"media_type": mime, "total_bytes": total_bytes, "media_category": _CATEGORIES[kind]}
        return parsing.read_upload(self._post(f"{_UPLOAD}/initialize", body), unless_told=Processing.PENDING)

    def append_segment(self, media_id: str, index: int, data: bytes) -> None:
        path = f"{_UPLOAD}/{checked_id(media_id)}/append"
        fields = {"segment_index": str(index)}
        _check_done(self._client.send_file(path, fields, data, "application/octet-stream"))

    def finish_upload(self, media_id: str) -> Uploaded:
        return parsing.read_upload(self._post(f"{_UPLOAD}/{checked_id(media_id)}/finalize", None))

    def upload_status(self, media_id: str) -> Uploaded:
        return parsing.read_upload(
            self._get(_UPLOAD, {"command": "STATUS", "media_id": checked_id(media_id)})
        )

    def set_alt_text(self, media_id: str, alt_text: str) -> None:
        body = {"id": checked_id(media_id), "metadata": {"alt_text": {"text": alt_text}}}
        _check_done(self._post("/2/media/metadata", body))

    def mark_sensitive(self, media_id: str, alt_text: str) -> None:
        warning = {"adult_content": False, "graphic_violence": False, "other": True}
        described = {"alt_text": {"text": alt_text}} if alt_text else {}
        body = {"id": checked_id(media_id), "metadata": {"sensitive_media_warning": warning, **described}}
        _check_done(self._post("/2/media/metadata", body))

    def call(self, call: Call) -> dict[str, Any]:
        # A caller's own choice of post fields may be refused for a mistake in it, which says nothing of X.
        answer = self._send(calls.checked_call(call), remember="tweet.fields" not in call.query)
        return {} if answer.status == 204 else answer.checked_body()

    def call_for_posts(self, call: Call) -> Page[Post]:
        answer = self._send(calls.checked_call(call, calls.POST_AND_AUTHOR_QUERY))
        return parsing.read_posts(answer)

    def call_for_users(self, call: Call) -> Page[User]:
        answer = self._client.send(calls.checked_call(call, calls.USER_QUERY))
        return parsing.read_page(answer, parsing.read_user)

    def _get(self, path: str, query: dict[str, str]) -> Answer:
        return self._send(Call("GET", path, query))

    def _send(self, call: Call, known: str = "", *, remember: bool = True) -> Answer:
        """In the names that last worked, then in the others. The field `known` is not worth an expansion."""
        kind = vocabulary.kind_of(call.query) if call.method.upper() == "GET" else ""
        if not kind:
            return self._client.send(call)
        newer = replace(call, query=vocabulary.newer(kind, call.query, without=known))
        usual, other = (newer, call) if kind in self._newer_names else (call, newer)
        try:
            return self._client.send(usual)
        except ProviderError as error:
            if not vocabulary.refuses_names(error):
                raise
        answer = self._client.send(other)
        if remember:
            self._newer_names ^= {kind}
        return answer

    def _get_posts(self, path: str, query: dict[str, str]) -> Page[Post]:
        return parsing.read_posts(self._get(path, query))

    def _post(self, path: str, body: dict[str, Any] | None) -> Answer:
        return self._client.send(Call("POST", path, body=body))


def _check_done(answer: Answer) -> None:
    """For calls that have nothing to return, whose success may have no body."""
    if not answer.is_empty:
        answer.checked_body()
