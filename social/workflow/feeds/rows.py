"""Finding and locking a feed, and telling staff about one."""

from collections.abc import Iterator
from contextlib import contextmanager

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError
from social.models import Feed
from social.workflow.core import alerts, audit
from social.workflow.core.addresses import admin_path
from social.workflow.core.locks import locked_account


def find(feed_id: int) -> Feed:
    if feed := Feed.objects.select_related("account").filter(pk=feed_id).first():
        return feed
    raise PostdeskError(Code.NOT_FOUND, f"There is no feed {feed_id}. It may have been removed.")


def permitted(actor: Actor, feed_id: int, right: Right, verb: str) -> Feed:
    feed = find(feed_id)
    with audit.recording_refusals(actor, verb, feed):
        actor.require(right, feed.account_id)
    return feed


@contextmanager
def locked(feed: Feed) -> Iterator[Feed]:
    """The feed afresh, under its account's lock."""
    with locked_account(feed.account_id):
        yield find(feed.pk)


def alert(feed: Feed, cause: str, what: str, body: str) -> None:
    title = f"The feed of {feed.host} for {feed.account} {what}"
    path = admin_path("feed", feed.pk)
    alerts.alert(alerts.Kind.FEED, cause=f"{feed.pk}:{cause}", title=title, body=body, path=path)
