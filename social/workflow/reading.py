"""Reads from X: allowed, paid for by the item, and remembered where policy or a reviewer needs them."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.catalogue.raw import any_raw, raw_endpoint
from social.contract.catalogue.reads import READS
from social.contract.catalogue.rows import Read, Shape
from social.contract.endpoints import ME, POST_LOOKUP
from social.contract.errors import invalid
from social.contract.prices import Item
from social.contract.records import Page, Post
from social.kernel import raw
from social.kernel.arguments import checked, needs_own_id
from social.kernel.reading import Presenter, Reading
from social.kernel.visible import all_visible, visible
from social.models import Account, SeenPost
from social.workflow import audit
from social.workflow.accounts import identity
from social.workflow.gateway import access, calls

# X's terms give this long to drop a post that its author has removed, and we cannot know which those are.
KEEP_OTHERS_POSTS = timedelta(hours=24)

_ONE_POST = next(row for row in READS if row.endpoint is POST_LOOKUP)
_ONE_LIST = next(row for row in READS if row.shape is Shape.LIST and row.single)


def read(actor: Actor, account: Account, row: Read, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """One item, or a page of them, as an agent sees it."""
    page = _fetch(actor, account, row, arguments)
    return Presenter(account.time_zone, _handles(account, page), not account.is_sandbox).result(row, page)


def fetch_post(actor: Actor, account: Account, post_id: str) -> SeenPost | None:
    """Reads a post so that a reviewer can see it. None if it is only a repost of another."""
    (post,) = _fetch(actor, account, _ONE_POST, {"tweet_id": post_id}).items
    return SeenPost.objects.filter(post_id=post.id, sandbox=account.is_sandbox).first()


def read_raw(actor: Actor, account: Account, path: str, query: Mapping[str, Any]) -> dict[str, Any]:
    """X's answer in its own shape."""
    with audit.recording_errors(actor, "read", account):
        actor.require(Right.REVIEW, account.pk)
        call = raw.checked_call("GET", path, query, None)
        access.require(account, any_raw("GET"))
        answer = calls.call(
            actor,
            account,
            raw_endpoint(call),
            lambda x: x.call(call),
            most=raw.most_items(call),
            count=lambda answer: raw.items_in(call, answer),
            note=f"GET {call.path}",
        )
    return dict(all_visible(answer))


def forget_old_posts() -> int:
    """Drops the posts of other people that were last read over a day ago, and says how many."""
    old = SeenPost.objects.filter(seen_at__lt=timezone.now() - KEEP_OTHERS_POSTS)
    return old.exclude(author_id__in=Account.objects.values("x_user_id")).delete()[0]


def _fetch(actor: Actor, account: Account, row: Read, arguments: Mapping[str, Any]) -> Page[Any]:
    with audit.recording_errors(actor, "read", account):
        actor.require(row.right, account.pk)
        values = checked(row, arguments)
        access.require(account, row.endpoint)
        if needs_own_id(row, values):
            if account.auth_mode == AuthMode.APP_ONLY:
                raise invalid("The app-only token is nobody's, so say whose to read: pass `user_id`.")
            identity.identify(actor, account)
        public_only = not actor.may(Right.READ_PRIVATE) and account.auth_mode != AuthMode.APP_ONLY
        if public_only and row.endpoint.path.startswith(f"{_ONE_LIST.endpoint.path}/"):
            # What is on a list does not say whether the list is private.
            _fetch(actor.aside(), account, _ONE_LIST, {"list_id": values["id"]})
        reading = Reading(row, values, account.x_user_id)
        owned = row.owned and account.owns_app and reading.subject_id == account.x_user_id
        page = calls.call(
            actor,
            account,
            row.endpoint,
            reading.fetch,
            most=reading.most,
            count=reading.charged_for,
            price=Item.OWNED_READ if owned else None,
        )
        if row.endpoint is ME:
            identity.remember_user(account, page.items[0])
        if public_only and row.shape is Shape.LIST:
            page = _without_private_lists(actor, row, page)
    if row.shape is Shape.POST:
        remember_posts(account, page)
    return page


def _without_private_lists(actor: Actor, row: Read, page: Page[Any]) -> Page[Any]:
    """X shows the account's token its private lists too."""
    public = tuple(item for item in page.items if not item.get("private"))
    if row.single and not public:
        actor.require(Right.READ_PRIVATE)
    return replace(page, items=public)


def _handles(account: Account, page: Page[Any]) -> dict[str, str]:
    own = {account.x_user_id: account.handle} if account.x_user_id else {}
    return own | {user.id: user.username for user in page.users}


def remember_posts(account: Account, page: Page[Post]) -> None:
    """A repost is left out: it bears the reposter's id, but a reply to it reaches the original's author."""
    handles = _handles(account, page)
    posts = {post.id: post for post in page.items if post.author_id and not post.repost_of}
    rows = [
        SeenPost(
            sandbox=account.is_sandbox,
            post_id=post.id,
            author_id=post.author_id[:20],
            author_handle=handles.get(post.author_id, "")[:50],
            text=visible(post.text),
            quote_of=post.quote_of[:20],
            seen_at=timezone.now(),
        )
        for _, post in sorted(posts.items())  # in one order, so that two readers cannot deadlock
    ]
    # Some reads name no handles, and must not wipe those that others gave.
    named = ["author_handle"] if all(row.author_handle for row in rows) else []
    SeenPost.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["post_id", "sandbox"],
        update_fields=["text", "seen_at", *named],
    )
