"""Reading. The account's own posts come from its server; counts and all else from the AppView behind it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from social.contract.errors import PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.networks.bluesky import BLUESKY, POSTS, is_did, split_uri
from social.contract.records import Miss, Page, Paging, Post, User
from social.provider.bluesky import identities, keys, parsing, sessions
from social.provider.bluesky.repository import Repository
from social.provider.bluesky.xrpc import Client
from social.provider.checks import MAX_PAGE
from social.provider.values import Json, as_object, as_objects, as_text

_URIS_A_CALL = 25
_MENTIONING = ("mention", "reply", "quote")


class BlueskyReader:
    def __init__(self, client: Client, did: str) -> None:
        self._client = client
        self._did = did
        self._repository = Repository(client, did)

    def me(self) -> User:
        return self._with_profile(
            sessions.read_user(self._client, self._client.get("com.atproto.server.getSession"))
        )

    def user_id_of(self, handle: str) -> str:
        return identities.resolve_handle(self._client, _handle(handle))

    def user_by_username(self, username: str) -> User:
        return self._with_profile(User(self.user_id_of(username), _handle(username)))

    def post(self, post_id: str) -> Page[Post]:
        item = self._require(post_id, Fault.NOT_FOUND)
        if "author" not in item:
            with suppress(ProviderError):  # only its counts and its author's name are lacking
                item = self._views([item["uri"]]).get(item["uri"], item)
        return _page([item])

    def posts(self, post_ids: Sequence[str]) -> Page[Post]:
        uris = list(dict.fromkeys(map(self._by_did, post_ids)))
        if len(uris) > MAX_PAGE:
            raise ProviderError(Fault.INVALID, f"Ask for at most {MAX_PAGE} posts at a time.")
        views = self._views(uris)
        # That the AppView lacks one of ours does not mean that it was deleted.
        found = {uri: views.get(uri) or self._own(uri) for uri in uris}
        misses = (Miss(uri, f"Bluesky has no post {uri}.", True) for uri, item in found.items() if not item)
        return replace(_page(filter(None, found.values())), misses=tuple(misses))

    def timeline(self, user_id: str, paging: Paging, exclude: Sequence[str] = ()) -> Page[Post]:
        if user_id == self._did:
            items, cursor = self._repository.page(POSTS, _size(paging), paging.token)
            # Any client may backdate a post, so only the keys tell that the rest is older.
            oldest = keys.time_of(cursor)
            cursor = "" if oldest and paging.start_time and oldest < paging.start_time else cursor
        else:
            answer = self._list("app.bsky.feed.getAuthorFeed", paging, actor=user_id)
            written = (each for each in as_objects(answer.get("feed")) if not each.get("reason"))
            items, cursor = [as_object(each.get("post")) for each in written], as_text(answer.get("cursor"))
        page = _within(replace(_page(items), next_token=cursor), paging)
        # A post with nothing that we know of in it would pass for a partial answer.
        posts = (post for post in page.items if post.text or post.media_keys or post.quote_of)
        return replace(
            page, items=tuple(post for post in posts if not ("replies" in exclude and post.reply_to))
        )

    def mentions(self, user_id: str, paging: Paging) -> Page[Post]:
        if user_id != self._did:
            raise ProviderError(Fault.FORBIDDEN, "Bluesky shows an account only its own mentions.")
        answer = self._list("app.bsky.notification.listNotifications", paging, reasons=_MENTIONING)
        items = (
            each for each in as_objects(answer.get("notifications")) if each.get("reason") in _MENTIONING
        )
        return _within(replace(_page(items), next_token=as_text(answer.get("cursor"))), paging)

    def search(self, query: str, paging: Paging) -> Page[Post]:
        raise ProviderError(Fault.FORBIDDEN, "Postdesk does not search Bluesky. Use Bluesky's own app.")

    def _list(self, method: str, paging: Paging, **query: object) -> Json:
        return self._client.get(method, limit=_size(paging), cursor=paging.token or None, **query)

    def _with_profile(self, user: User) -> User:
        with suppress(ProviderError):  # the account works without its name and figures
            profile = parsing.read_user(self._client.get("app.bsky.actor.getProfile", actor=user.id))
            return replace(profile, id=user.id, username=user.username) if profile else user
        return user

    def _require(self, post_id: str, fault: Fault) -> Json:
        """The post with its URI and CID."""
        uri = self._by_did(post_id)
        item = self._own(uri) if self._own_key(uri) else self._views([uri]).get(uri)
        if item is None:
            message = f"Bluesky has no post {uri} that this account may see. Check that it still exists."
            raise ProviderError(fault, message)
        if not parsing.strong_ref(item):
            raise self._client.unreadable()
        return item

    def _by_did(self, post_id: str) -> str:
        if not (parts := split_uri(post_id)):
            raise ProviderError(Fault.INVALID, f"{post_id[:80]!r} is not a post's at:// address.")
        author, key = parts
        return post_id if is_did(author) else f"at://{self.user_id_of(author)}/{POSTS}/{key}"

    def _own_key(self, uri: str) -> str:
        author, key = split_uri(uri) or ("", "")
        return key if author == self._did else ""

    def _own(self, uri: str) -> Json | None:
        return self._repository.post(key) if (key := self._own_key(uri)) else None

    def _views(self, uris: list[str]) -> dict[str, Json]:
        views: dict[str, Json] = {}
        for start in range(0, len(uris), _URIS_A_CALL):
            answer = self._client.get("app.bsky.feed.getPosts", uris=uris[start : start + _URIS_A_CALL])
            if not isinstance(answer.get("posts"), list):
                raise self._client.unreadable()
            views |= {as_text(view.get("uri")): view for view in as_objects(answer["posts"])}
        return views


def _page(items: Iterable[Json]) -> Page[Post]:
    items = list(items)
    authors = filter(None, (parsing.read_user(as_object(item.get("author"))) for item in items))
    users = tuple({user.id: user for user in authors}.values())
    return Page(tuple(filter(None, map(parsing.read_post, items))), users=users)


def _within(page: Page[Post], paging: Paging) -> Page[Post]:
    """Bluesky pages by cursor alone."""
    newer = list(takewhile(lambda post: post.id != paging.since_id, page.items))

    def in_time(post: Post) -> bool:
        at, start, end = post.created_at, paging.start_time, paging.end_time
        return at is not None and (start is None or start <= at) and (end is None or at < end)

    token = page.next_token if len(newer) == len(page.items) else ""
    return replace(page, items=tuple(filter(in_time, newer)), next_token=token)


def _size(paging: Paging) -> int:
    if not 1 <= paging.max_results <= MAX_PAGE:
        raise ProviderError(Fault.INVALID, f"Set max_results between 1 and {MAX_PAGE}.")
    return paging.max_results


def _handle(typed: str) -> str:
    try:
        return BLUESKY.parse_handle(typed)
    except PostdeskError as error:
        raise ProviderError(Fault.INVALID, error.message) from None
