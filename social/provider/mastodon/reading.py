"""Reading users and posts from a Mastodon server."""

from collections.abc import Sequence
from dataclasses import replace

from social.contract.faults import Fault, ProviderError
from social.contract.ids import quoted
from social.contract.records import Miss, Page, Paging, Post, User
from social.provider import checks
from social.provider.mastodon import parsing
from social.provider.mastodon.client import Answer, Client
from social.provider.values import Json, as_object, as_objects, as_text

_LARGEST_PAGE = 40
_MOST_IDS = 20
# A post's source takes a request, of which an account has 300 in five minutes.
_MOST_SOURCES = 20


class MastodonReader:
    def __init__(self, client: Client, domain: str) -> None:
        """`domain` ends the handles of the server's own users."""
        self._client = client
        self._domain = domain

    def me(self) -> User:
        answer = self._client.get("/api/v1/accounts/verify_credentials")
        user = parsing.read_user(answer, answer.one(), self._domain)
        return replace(user, username=f"{user.username.partition('@')[0]}@{self._domain}")

    def user_by_username(self, username: str) -> User:
        acct = username.removeprefix("@").removesuffix(f"@{self._domain}")
        answer = self._client.get("/api/v1/accounts/lookup", acct=acct)
        return parsing.read_user(answer, answer.one(), self._domain)

    def post(self, post_id: str) -> Page[Post]:
        """Also takes the link of a post on another server, and gives the post under its id on this one."""
        if "://" not in post_id:
            answer = self._client.get(f"/api/v1/statuses/{checked_id(post_id)}")
            return self._page(answer, [answer.one()])
        answer = self._client.get("/api/v2/search", q=post_id, type="statuses", resolve="true", limit=2)
        found = as_objects(answer.one().get("statuses"))
        # A server that cannot resolve links searches for the words, and finds posts that hold the link.
        if len(found) != 1 or post_id in as_text(found[0].get("content")):
            raise ProviderError(
                Fault.NOT_FOUND,
                f"{self._client.server.host} cannot find {post_id}. Check that the post is public, and that "
                "the two servers do not block each other.",
            )
        return self._page(answer, found)

    def posts(self, post_ids: Sequence[str]) -> Page[Post]:
        ids = [checked_id(each) for each in dict.fromkeys(post_ids)]
        if len(ids) > checks.MAX_PAGE:
            raise ProviderError(Fault.INVALID, f"Ask for at most {checks.MAX_PAGE} posts at a time.")
        found, misses = self._in_batches(ids), []
        for post_id in ids:
            if post_id in found:
                continue
            try:  # only the server's own word says that a post is gone
                found[post_id] = self.post(post_id).items[0]
            except ProviderError as error:
                if error.fault is not Fault.NOT_FOUND:
                    raise
                misses.append(Miss(post_id, error.message, not_found=True))
        return Page(tuple(found[each] for each in ids if each in found), misses=tuple(misses))

    def timeline(self, user_id: str, paging: Paging, exclude: Sequence[str] = ()) -> Page[Post]:
        """A read from a start time is evidence, so its posts have their text as it was typed."""
        names = {"replies": "exclude_replies", "retweets": "exclude_reblogs"}
        left_out = {names[each]: "true" for each in exclude if each in names}
        path = f"/api/v1/accounts/{checked_id(user_id)}/statuses"
        answer = self._client.get(path, **_query(paging), **left_out)
        page = _within(self._page(answer, answer.several()), answer, paging)
        if not paging.start_time or len(page.items) > _MOST_SOURCES:
            return page
        return replace(page, items=tuple(map(self._as_typed, page.items)))

    def mentions(self, user_id: str, paging: Paging) -> Page[Post]:
        answer = self._client.get("/api/v1/notifications", **_query(paging), **{"types[]": "mention"})
        statuses = [
            as_object(each.get("status")) for each in answer.several() if each.get("type") == "mention"
        ]
        return _within(self._page(answer, list(filter(None, statuses))), answer, paging)

    def _in_batches(self, ids: list[str]) -> dict[str, Post]:
        found: dict[str, Post] = {}
        for start in range(0, len(ids), _MOST_IDS):
            answer = self._client.send(
                "GET", "/api/v1/statuses", params={"id[]": ids[start : start + _MOST_IDS]}
            )
            if answer.status in (400, 404, 405):  # before Mastodon 4.3
                break
            if not answer.is_success:
                raise answer.error(answer.fault())
            found |= {post.id: post for post in self._page(answer, answer.several()).items}
        return found

    def _as_typed(self, post: Post) -> Post:
        if post.repost_of:
            return post
        answer = self._client.send("GET", f"/api/v1/statuses/{post.id}/source")
        if answer.fault() in (
            Fault.NOT_FOUND,
            Fault.FORBIDDEN,
        ):  # another's post, or a server with no sources
            return post
        if not answer.is_success:
            raise answer.error(answer.fault())
        return replace(post, text=as_text(answer.one().get("text")) or post.text)

    def _page(self, answer: Answer, statuses: list[Json]) -> Page[Post]:
        users = (parsing.read_user(answer, as_object(each.get("account")), self._domain) for each in statuses)
        posts = tuple(parsing.read_post(answer, each) for each in statuses)
        return Page(posts, users=tuple({user.id: user for user in users}.values()))


def checked_id(value: str) -> str:
    if not parsing.is_id(value):
        raise ProviderError(Fault.INVALID, f"{quoted(value)} is not an id on the account's own server.")
    return value


def _query(paging: Paging) -> dict[str, object]:
    checks.check_paging(replace(paging, since_id=""))
    after = {"max_id": checked_id(paging.token)} if paging.token else {}
    return {"limit": min(paging.max_results, _LARGEST_PAGE), **after}


def _within(page: Page[Post], answer: Answer, paging: Paging) -> Page[Post]:
    """A server pages by id alone, and by a notification's id for mentions, so the bounds are applied here."""

    def is_too_old(post: Post) -> bool:
        by_id = paging.since_id and (len(post.id), post.id) <= (len(paging.since_id), paging.since_id)
        return bool(by_id or (paging.start_time and post.created_at and post.created_at < paging.start_time))

    def is_too_new(post: Post) -> bool:
        return bool(paging.end_time and post.created_at and post.created_at >= paging.end_time)

    listed = answer.several()
    last = parsing.id_of(answer, listed[-1]) if listed else ""
    # A server may give fewer than were asked for, so evidence is read until an old post or an empty page.
    is_short = not paging.start_time and len(listed) < min(paging.max_results, _LARGEST_PAGE)
    ended = is_short or last == paging.token or any(map(is_too_old, page.items[-1:]))
    items = tuple(post for post in page.items if not (is_too_old(post) or is_too_new(post)))
    return replace(page, items=items, next_token="" if ended else last)
