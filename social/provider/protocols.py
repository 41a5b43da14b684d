"""What a backend must offer. Every method fails with `ProviderError` and nothing else."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

from social.contract.content import MediaKind
from social.contract.records import Call, NewPost, Page, Paging, Post, Prepared, Uploaded, User


class Reader(Protocol):
    def me(self) -> User: ...

    def user_by_username(self, username: str) -> User: ...

    def post(self, post_id: str) -> Page[Post]:
        """Exactly one post, with its author. A missing post is the fault NOT_FOUND."""

    def posts(self, post_ids: Sequence[str]) -> Page[Post]:
        """Up to 100 posts. Missing ones are listed in `misses`, even when all are missing."""

    def timeline(self, user_id: str, paging: Paging, exclude: Sequence[str] = ()) -> Page[Post]:
        """A user's posts, newest first."""

    def mentions(self, user_id: str, paging: Paging) -> Page[Post]: ...

    def search(self, query: str, paging: Paging) -> Page[Post]: ...


@runtime_checkable
class ClickReader(Protocol):
    """Optional."""

    def with_clicks(self) -> Reader:
        """A reader that adds url_link_clicks and user_profile_clicks to the metrics of one's own posts."""


@runtime_checkable
class LimitReader(Protocol):
    """Optional. For a network whose servers set their own limits."""

    def server_limits(self) -> dict[str, Any]:
        """As `Network.at` takes them."""


class Writer(Protocol):
    def create_post(self, post: NewPost) -> str:
        """The new post's id. Only the fault NO_ANSWER leaves it open whether the post exists."""

    def delete_post(self, post_id: str) -> None:
        """An id that the backend does not know, or does not delete, is the fault NOT_FOUND."""


@runtime_checkable
class KeyedWriter(Protocol):
    """Optional. The network stores a post under our own key, so a lost answer needs no person."""

    def prepare_post(self, post: NewPost, earlier: Prepared | None = None) -> Prepared:
        """Chooses a key, or keeps the earlier one, and fixes every byte. It may read, but changes nothing."""

    def send_prepared(self, prepared: Prepared) -> str:
        """The post's id. Asked again, it makes no second post and revives no deleted one.

        On another base it stores nothing, and the fault is OVERTAKEN.
        """

    def find_prepared(self, prepared: Prepared) -> str | None:
        """The post's id, or None if the network says that it has none under that key."""

    def current_base(self) -> str: ...


@runtime_checkable
class HandleResolver(Protocol):
    """Optional. For a network where the sender says whom each mention means."""

    def user_id_of(self, handle: str) -> str:
        """A handle that nobody has is the fault NOT_FOUND."""


@runtime_checkable
class IdempotentWriter(Protocol):
    """Optional. The network may know a request again by its key. That is a second guard, and no proof."""

    def create_post_once(self, post: NewPost, key: str) -> str:
        """As `create_post`."""


@runtime_checkable
class Reposter(Protocol):
    """Optional. Both calls do no harm when made twice."""

    def repost(self, post_id: str) -> None: ...

    def undo_repost(self, post_id: str) -> None: ...


@runtime_checkable
class FileUploader(Protocol):
    """Optional. Takes the place of every other way to upload, and of `set_alt_text`."""

    def upload_file(
        self,
        chunks: Iterable[bytes],
        mime: str,
        kind: MediaKind,
        size: int,
        alt_text: str,
        tick: Callable[[], None] = lambda: None,
    ) -> Uploaded:
        """While the answer is pending, `upload_status` is asked. Its id may change until it has succeeded.

        `tick` is called about once a second while the file is on its way.
        """


class Uploader(Protocol):
    def upload_image(self, data: bytes, mime: str) -> Uploaded: ...

    def begin_upload(self, mime: str, kind: MediaKind, total_bytes: int) -> Uploaded: ...

    def append_segment(self, media_id: str, index: int, data: bytes) -> None: ...

    def finish_upload(self, media_id: str) -> Uploaded: ...

    def upload_status(self, media_id: str) -> Uploaded: ...

    def set_alt_text(self, media_id: str, alt_text: str) -> None: ...


@runtime_checkable
class Marker(Protocol):
    """Optional. A backend without it gets the media of a sensitive post unmarked."""

    def mark_sensitive(self, media_id: str, alt_text: str) -> None:
        """Puts a warning on the media, and sets its alt text, if it has any, in the same call."""


class Caller(Protocol):
    """The rest of X's API, for which a backend may have no counterpart."""

    def call(self, call: Call) -> dict[str, Any]:
        """The answer's JSON as it came. A 200 that holds only errors is a fault."""

    def call_for_posts(self, call: Call) -> Page[Post]:
        """As `call`, asking for the fields that `Post` holds."""

    def call_for_users(self, call: Call) -> Page[User]:
        """As `call`, asking for the fields that `User` holds."""


class Provider(Reader, Writer, Uploader, Caller, Protocol):
    pass
