"""Reads from a network: allowed, paid for, and remembered where policy or a reviewer needs them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.catalogue.raw import any_raw, raw_endpoint
from social.contract.catalogue.reads import READS
from social.contract.catalogue.rows import Read, Shape
from social.contract.endpoints import ME, POST_LOOKUP, TIMELINE
from social.contract.errors import PostdeskError, invalid
from social.contract.prices import Item
from social.contract.records import Page, Paging, Post, User
from social.kernel import raw
from social.kernel.arguments import Values, checked, needs_own_id
from social.kernel.catalogue_reads import Presenter, Reading
from social.kernel.visible import all_visible, visible
from social.models import Account, SeenPost
from social.workflow.accounts import identity
from social.workflow.core import audit
from social.workflow.gateway import access, calls
from social.workflow.reads import seen_posts

_ONE_POST = next(row for row in READS if row.endpoint is POST_LOOKUP)
_ONE_LIST = next(row for row in READS if row.shape is Shape.LIST and row.single)


def read(actor: Actor, account: Account, row: Read, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """One item, or a page of them, as an agent sees it."""
    page = _read_page(actor, account, row, arguments)
    return Presenter(account.time_zone, seen_posts.handles_in(account, page), account.net).result(row, page)


def fetch_post(actor: Actor, account: Account, post_id: str) -> SeenPost | None:
    """Reads a post so that a reviewer can see it. None if it is only a repost of another."""
    (post,) = _read_page(actor, account, _ONE_POST, {"tweet_id": post_id}).items
    return seen_posts.seen_by(account).filter(post_id=post.id).first()


def named_post(actor: Actor, account: Account, link: str) -> str:
    """The id of the post that a change is aimed at.

    Where reading is free the post is read: a link may spell its id in another way, and a reviewer sees it.
    """
    post_id = account.net.parse_post_id(link)
    if not (account.net.priced or seen_posts.own_among(account, [post_id])):
        with suppress(PostdeskError):  # the change itself will say what is wrong
            page = calls.call(actor, account, POST_LOOKUP, lambda x: x.post(post_id), tries=1)
            seen_posts.remember_posts(account, page)
            return page.items[0].id
    return post_id


def read_raw(actor: Actor, account: Account, path: str, query: Mapping[str, Any]) -> dict[str, Any]:
    """X's answer in its own shape."""
    with audit.recording_refusals(actor, "read", account):
        actor.require(Right.REVIEW, account.pk)
        call = raw.checked_call("GET", path, query, None)
        access.require(account, any_raw("GET"))
        answer = calls.call(
            actor,
            account,
            raw_endpoint(call),
            lambda x: x.call(call),
            most=raw.most_items(call),
            authors=raw.most_expanded(call),
            count=lambda answer: raw.items_in(call, answer),
            note=f"GET {call.path}",
        )
    return dict(all_visible(answer))


def _read_page(actor: Actor, account: Account, row: Read, arguments: Mapping[str, Any]) -> Page[Any]:
    with audit.recording_refusals(actor, "read", account):
        actor.require(row.right, account.pk)
        return _fetch(actor, account, row, checked(row, arguments, account.net))


def _fetch(actor: Actor, account: Account, row: Read, values: Values, *, step: bool = False) -> Page[Any]:
    access.require(account, row.endpoint)
    if needs_own_id(row, values):
        if account.auth_mode == AuthMode.APP_ONLY:
            raise invalid("The app-only token is nobody's, so say whose to read: pass `user_id`.")
        identity.identify(actor, account)
    public_only = not actor.may(Right.READ_PRIVATE) and account.auth_mode != AuthMode.APP_ONLY
    if public_only and row.endpoint.path.startswith(f"{_ONE_LIST.endpoint.path}/"):
        # What is on a list does not say whether the list is private.
        _fetch(actor, account, _ONE_LIST, checked(_ONE_LIST, {"list_id": values["id"]}), step=True)
    reading = Reading(row, values, account.x_user_id, account.newer_names)
    owned = row.owned and account.owns_app and reading.subject_id == account.x_user_id
    page = calls.call(
        actor,
        account,
        row.endpoint,
        reading.fetch,
        most=reading.most,
        authors=reading.most_authors,
        count=reading.charged_for,
        price=Item.OWNED_READ if owned else None,
        step=step,
    )
    if row.endpoint is ME:
        identity.remember_user(account, page.items[0])
    if row.shape is Shape.POST:
        seen_posts.remember_posts(account, page)
    return _without_private_lists(actor, row, page) if public_only and row.shape is Shape.LIST else page


def _without_private_lists(actor: Actor, row: Read, page: Page[Any]) -> Page[Any]:
    """X shows the account's token its private lists too."""
    public = tuple(item for item in page.items if not item.get("private"))
    if row.single and not public:
        actor.require(Right.READ_PRIVATE)
    return replace(page, items=public)


def own_user(actor: Actor, account: Account) -> User:
    actor.require(Right.READ_PRIVATE, account.pk)
    return identity.read_user(actor, account)


def own_posts(actor: Actor, account: Account, most: int, exclude: Sequence[str] = ()) -> tuple[Post, ...]:
    """Newest first."""
    actor.require(Right.READ_PRIVATE, account.pk)
    user_id = identity.identify(actor, account)
    page = calls.call(
        actor,
        account,
        TIMELINE,
        lambda x: x.timeline(user_id, Paging(most), exclude),
        most=most,
        count=lambda page: len(page.items),
        price=Item.OWNED_READ if account.owns_app else None,
    )
    seen_posts.remember_posts(account, page)
    return tuple(replace(post, text=visible(post.text)) for post in page.items)  # reposts hold others' text
