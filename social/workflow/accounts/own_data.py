"""An account's own posts, read from X on request."""

from collections.abc import Sequence
from dataclasses import replace

from social.contract.actors import Actor, Right
from social.contract.endpoints import TIMELINE
from social.contract.prices import Item
from social.contract.records import Paging, Post, User
from social.kernel.visible import visible
from social.models import Account
from social.workflow import reading
from social.workflow.accounts import identity
from social.workflow.gateway import calls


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
    reading.remember_posts(account, page)
    return tuple(replace(post, text=visible(post.text)) for post in page.items)  # reposts hold others' text
