"""Makes a catalogue read against a backend, and gives what came back in one compact shape."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from social.contract.catalogue.rows import DEFAULT_PAGE, Read, Shape
from social.contract.endpoints import POSTS_LOOKUP, TIMELINE
from social.contract.faults import Fault, ProviderError
from social.contract.networks import Network
from social.contract.records import Miss, Page, Paging, Post, User
from social.contract.times import iso_local, iso_utc
from social.kernel.arguments import Values, build_call
from social.kernel.visible import all_visible
from social.provider.protocols import Provider, Reader

Json = dict[str, Any]

# What we ask for and keep of the objects that have no record of their own.
_FIELDS = {
    Shape.LIST: "id name description private owner_id member_count follower_count created_at",
    Shape.SPACE: "id title state creator_id participant_count is_ticketed scheduled_start started_at",
}
_TIMES = ("created_at", "scheduled_start", "started_at", "start", "end")


@dataclass(frozen=True)
class Reading:
    """One read with checked values."""

    row: Read
    values: Values
    own_id: str
    newer_names: Collection[str] = ()  # the kinds of object that X wants asked for by those

    @property
    def subject_id(self) -> str:
        return str(self.values.get("id", self.own_id))

    @property
    def paging(self) -> Paging:
        values = self.values
        return Paging(values["max_results"], values.get("pagination_token", ""), values.get("since_id", ""))

    @property
    def most(self) -> int:
        """How many items it can be charged for. The few reads that X does not page are short."""
        if self.row.single or self.row.shape is Shape.COUNT:
            return 1
        listed = (len(value) for value in self.values.values() if isinstance(value, list))
        return int(self.values.get("max_results") or next(listed, DEFAULT_PAGE))

    @property
    def most_authors(self) -> int:
        """How many users can come along. The two posts that one can refer to cost as much as a user.

        By X's newer names, an id of an author, an owner or a target comes only with its whole object.
        """
        path = self.row.endpoint.path
        if self.row.shape is not Shape.POST:
            return self.most if self.row.shape in self.newer_names else 0
        if "tweet" in self.newer_names:
            return self.most if path == TIMELINE.path else 2 * self.most
        return 0 if path in (POSTS_LOOKUP.path, TIMELINE.path) else self.most

    def charged_for(self, page: Page[Any]) -> int:
        return 1 if self.row.shape is Shape.COUNT else len(page.items)

    def fetch(self, provider: Provider) -> Page[Any]:
        """Posts and users come as records, the rest as JSON objects."""
        through_reader = _READER_CALLS.get(self.row.endpoint.path)
        page = through_reader(provider, self) if through_reader else self._call(provider)
        if not page.items and (page.misses or self.row.single):
            details = " ".join(miss.detail for miss in page.misses[:3]) or "Nothing came back."
            raise ProviderError(Fault.NOT_FOUND, f"{details} Check the ids.")
        return page

    def _call(self, provider: Provider) -> Page[Any]:
        call, shape = build_call(self.row, self.values, self.own_id), self.row.shape
        if shape is Shape.POST:
            return provider.call_for_posts(call)
        if shape is Shape.USER:
            return provider.call_for_users(call)
        if shape is Shape.COUNT:
            return _json_page(provider.call(call), _bucket)
        fields = _FIELDS[shape].split()
        answer = provider.call(replace(call, query=call.query | {f"{shape}.fields": ",".join(fields)}))
        return _json_page(answer, lambda item: {name: item[name] for name in fields if name in item})


# These need only the read Protocol, so they work on every backend.
_READER_CALLS: dict[str, Callable[[Reader, Reading], Page[Any]]] = {
    "/2/users/me": lambda x, _: Page((x.me(),)),
    "/2/users/by/username/{username}": lambda x, read: Page((x.user_by_username(read.values["username"]),)),
    "/2/tweets/{id}": lambda x, read: x.post(read.subject_id),
    "/2/tweets": lambda x, read: x.posts(read.values["ids"]),
    "/2/users/{id}/tweets": lambda x, read: x.timeline(read.subject_id, read.paging),
    "/2/users/{id}/mentions": lambda x, read: x.mentions(read.subject_id, read.paging),
    "/2/tweets/search/recent": lambda x, read: x.search(read.values["query"], read.paging),
}


@dataclass(frozen=True)
class Presenter:
    time_zone: str
    handles: dict[str, str]  # by user id
    net: Network

    def result(self, row: Read, page: Page[Any]) -> Json:
        items = [self._item(item) for item in page.items]
        if row.single:
            result = items[0]
        else:
            meta: Json = {"result_count": len(items), "next_token": page.next_token or None}
            if row.shape is Shape.COUNT:
                meta["total_tweet_count"] = sum(item["tweet_count"] for item in items)
            result = {"data": items, "includes": {"users": list(map(_user, page.users))}, "meta": meta}
        if page.misses:
            result["errors"] = [vars(miss) for miss in page.misses]
        return dict(all_visible(result))

    def _item(self, item: Post | User | Json) -> Json:
        if isinstance(item, Post):
            return self._post(item)
        if isinstance(item, User):
            return _user(item)
        times: Json = {}
        for name in _TIMES:
            with suppress(KeyError, TypeError, ValueError, OverflowError):
                moment = datetime.fromisoformat(item[name])
                times |= {name: iso_utc(moment), f"{name}_local": iso_local(moment, self.time_zone)}
        return item | times

    def _post(self, post: Post) -> Json:
        handle, at = self.handles.get(post.author_id, ""), post.created_at
        optional = {
            "author_id": post.author_id,
            "author_username": handle,
            "created_at": at and iso_utc(at),
            "created_at_local": at and iso_local(at, self.time_zone),
            "url": self.net.link_to(post.id, handle),
            "conversation_id": post.conversation_id,
            "in_reply_to_id": post.reply_to,
            "quoted_tweet_id": post.quote_of,
            "retweeted_tweet_id": post.repost_of,
            "media_count": len(post.media_keys),
            "has_poll": post.has_poll,
            "public_metrics": post.metrics,
        }
        return {"id": post.id, "text": post.text} | {key: value for key, value in optional.items() if value}


def _user(user: User) -> Json:
    return {
        "id": user.id,
        "username": user.username,
        "name": user.name,
        "description": user.description,
        "protected": user.protected,
        "verified": user.verified,
        "public_metrics": user.metrics,
    }


def _bucket(item: Json) -> Json:
    count = item.get("tweet_count", item.get("post_count"))
    return {
        "start": item.get("start"),
        "end": item.get("end"),
        "tweet_count": count if type(count) is int else 0,
    }


def objects_in(value: object) -> list[Json]:
    """X gives one object or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _json_page(answer: Json, compact: Callable[[Json], Json]) -> Page[Json]:
    misses = (
        Miss(
            str(error.get("resource_id") or error.get("value") or ""),
            str(error.get("detail") or error.get("title") or ""),
            str(error.get("type")).endswith("resource-not-found"),
        )
        for error in objects_in(answer.get("errors"))
    )
    token = next((meta.get("next_token") for meta in objects_in(answer.get("meta"))), None)
    owners = (
        User(str(user.get("id", "")), str(user.get("username", "")), str(user.get("name", "")))
        for includes in objects_in(answer.get("includes"))
        for user in objects_in(includes.get("users"))
    )
    items = tuple(map(compact, objects_in(answer.get("data"))))
    return Page(items, str(token or ""), tuple(owners), tuple(misses))
