"""The description of an X endpoint, and the endpoints that publishing itself needs."""

from dataclasses import dataclass, replace

from social.contract.auth import AuthMode
from social.contract.prices import Item

USER_AUTH = frozenset({AuthMode.OAUTH1, AuthMode.OAUTH2})
ANY_AUTH = USER_AUTH | {AuthMode.APP_ONLY}

READ_SCOPES = ("tweet.read", "users.read")
POST_SCOPES = (*READ_SCOPES, "tweet.write")
MEDIA_SCOPES = ("media.write",)


@dataclass(frozen=True)
class Endpoint:
    name: str
    group: str
    method: str
    path: str
    scopes: tuple[str, ...]
    auth: frozenset[AuthMode] = USER_AUTH
    price: Item | None = None  # for each item read or change made; None is free
    repeatable: bool = False  # a write that does no harm when made twice
    in_sandbox: bool = False
    everywhere: bool = False  # every network has its like
    enterprise_only: bool = False  # X has taken it off its self-serve plans

    @property
    def mutation(self) -> bool:
        return self.method != "GET"

    @property
    def safe(self) -> bool:
        return self.repeatable or not self.mutation

    @property
    def route(self) -> str:
        """What X counts rate limits by."""
        return f"{self.method} {self.path}"


def _media(name: str, method: str, path: str, price: Item | None = None) -> Endpoint:
    return Endpoint(
        name,
        "media",
        method,
        path,
        MEDIA_SCOPES,
        price=price,
        repeatable=True,
        in_sandbox=True,
        everywhere=True,
    )


def _read(
    name: str, path: str, auth: frozenset[AuthMode], price: Item, *, everywhere: bool = True
) -> Endpoint:
    return Endpoint(
        name, "read", "GET", path, READ_SCOPES, auth, price, in_sandbox=True, everywhere=everywhere
    )


CREATE_POST = Endpoint(
    "create_post",
    "publish",
    "POST",
    "/2/tweets",
    POST_SCOPES,
    price=Item.POST,
    in_sandbox=True,
    everywhere=True,
)
DELETE_POST = Endpoint(
    "delete_post",
    "publish",
    "DELETE",
    "/2/tweets/{id}",
    POST_SCOPES,
    price=Item.POST_DELETE,
    repeatable=True,
    in_sandbox=True,
    everywhere=True,
)
# X's own are rows of the catalogue. These go to a provider that is a `Reposter`.
REPOST = replace(DELETE_POST, name="repost", method="POST", path="repost", price=Item.INTERACTION)
UNDO_REPOST = replace(DELETE_POST, name="undo_repost", path="repost", price=Item.INTERACTION_DELETE)

ME = _read("me", "/2/users/me", USER_AUTH, Item.USER_READ)
TIMELINE = _read("timeline", "/2/users/{id}/tweets", ANY_AUTH, Item.POST_READ)
POST_LOOKUP = _read("post_lookup", "/2/tweets/{id}", ANY_AUTH, Item.POST_READ)
POSTS_LOOKUP = _read("posts_lookup", "/2/tweets", ANY_AUTH, Item.POST_READ)
SEARCH = _read("search", "/2/tweets/search/recent", ANY_AUTH, Item.POST_READ, everywhere=False)
MENTIONS = _read("user_mentions", "/2/users/{id}/mentions", ANY_AUTH, Item.POST_READ)
# Looking up a handle, or a post by our own key.
LOOKUP = _read("lookup", "/2/users/by/username/{username}", ANY_AUTH, Item.USER_READ)
CREDITS = Endpoint(
    "credits", "read", "GET", "/2/usage/credits", (), frozenset({AuthMode.OAUTH2, AuthMode.APP_ONLY})
)

UPLOAD_IMAGE = _media("upload_image", "POST", "/2/media/upload", Item.MEDIA_UPLOAD)
BEGIN_UPLOAD = _media("begin_upload", "POST", "/2/media/upload/initialize", Item.MEDIA_UPLOAD)
APPEND_SEGMENT = _media("append_segment", "POST", "/2/media/upload/{id}/append")
FINISH_UPLOAD = _media("finish_upload", "POST", "/2/media/upload/{id}/finalize")
UPLOAD_STATUS = _media("upload_status", "GET", "/2/media/upload")
SET_ALT_TEXT = _media("set_alt_text", "POST", "/2/media/metadata", Item.ALT_TEXT)
