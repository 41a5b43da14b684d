import pytest

from social.contract.errors import Code
from social.models import AuditLog, Draft, Feed, FeedItem
from social.workflow.feeds import drafting, fetching, managing, polling
from tests.support.drafts import refused

HELD = FeedItem.State.HELD


def test_each_change_needs_its_right_and_a_refusal_is_on_record(blog, add, account, author, reviewer):
    feed, options = add(), managing.Options(blog.url, review=False)
    attempts = [
        lambda: managing.add(reviewer, account, options),
        lambda: managing.change(reviewer, feed.pk, options),
        lambda: managing.remove(reviewer, feed.pk),
        lambda: managing.set_paused(author, feed.pk, True),
        lambda: managing.make_drafts(author, feed.pk, HELD, 1, 1),
        lambda: managing.skip(author, feed.pk, HELD, 1, 1),
        lambda: drafting.open_as_draft(author, feed.pk, 1),
        lambda: polling.poll(author, feed.pk),
    ]
    for attempt in (*attempts, lambda: managing.preview(reviewer, account, options)):
        with refused(Code.PERMISSION_DENIED):
            attempt()
    assert AuditLog.objects.filter(error_code=Code.PERMISSION_DENIED).count() == len(attempts)
    assert len(blog.requests) == 1


def test_a_feed_is_added_once_and_only_if_it_can_be_read(blog, add):
    add()
    with refused(Code.INVALID_INPUT, "already"):
        add(url=f" {blog.url}#top ")
    blog.pages["/gone"] = (410, {}, b"")
    with refused(Code.INVALID_INPUT, "HTTP 410"):
        add(url=f"{blog.home}/gone")
    assert Feed.objects.count() == 1


@pytest.mark.parametrize(
    "typed", ["", "file:///a", "http://a:b@127.0.0.1:1/", "http://[", "http://127.0.0.1:1/\0"]
)
def test_a_bad_address_is_refused(typed):
    with refused(Code.INVALID_INPUT, "address"):
        fetching.address(typed)


@pytest.mark.parametrize("start", ["", "feed://", "feed:https://"])
def test_an_address_may_lack_its_scheme(start):
    assert fetching.address(f"{start}127.0.0.1:1/feed") == "https://127.0.0.1:1/feed"


def test_removing_a_feed_keeps_its_drafts(blog, add, poll, administrator):
    feed = add()
    blog.publish("One")
    poll()
    managing.remove(administrator, feed.pk)
    add()
    poll()
    assert Draft.objects.get().state == "pending"
    assert AuditLog.objects.get(verb="remove_feed").object_id == str(feed.pk)
