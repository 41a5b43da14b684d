import gzip
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from social.contract.errors import Code
from social.contract.feeds import MAX_BYTES
from social.models import Alert, AuditLog, Comment, Draft, Feed, FeedItem
from social.workflow.feeds import fetching, managing, polling
from tests.support.drafts import fresh, refused, run_for, texts_on, together
from tests.support.feeds import drafted, rss

State = FeedItem.State


def states():
    return list(Draft.objects.order_by("pk").values_list("state", flat=True))


def feed_alerts():
    return list(Alert.objects.filter(kind="feed").order_by("pk"))


def test_what_is_there_at_first_makes_no_drafts_and_a_new_item_waits_for_review(blog, add, poll, x, clock):
    blog.publish("One", "Two")
    feed = add()
    poll()
    assert drafted() == []
    blog.publish("Three")
    poll()
    run_for(clock, 3600)
    assert (drafted(), states(), x.posts) == ([blog.post("Three")], ["pending"], [])
    assert Draft.objects.get().author == f"system:feed {feed.pk}"
    on_record = AuditLog.objects.filter(object_type="feed").order_by("pk").values_list("verb", flat=True)
    assert list(on_record) == ["add_feed", "poll_feed", "draft_feed_item"]


def test_a_feed_that_began_empty_gives_three_posts_oldest_first_and_spaced(blog, add, poll, x, clock):
    add(review=False)
    blog.publish("One", "Two", "Three")
    poll()
    found = timezone.now()
    blog.publish("Four")  # takes its place behind those of the last poll
    poll()
    minutes = [
        round((each.scheduled_for - found) / timedelta(minutes=1)) for each in Draft.objects.order_by("pk")
    ]
    assert minutes == [0, 10, 20, 30]
    run_for(clock, 3600)
    assert texts_on(x) == [blog.post(title) for title in ("One", "Two", "Three", "Four")]


def test_dates_give_the_order_where_each_item_has_one(blog, add, poll):
    add(template="{title}")
    for day in (9, 7, 8):
        blog.publish(f"Day {day}", pubDate=f"2027-06-0{day}T10:00:00Z")
    poll()
    assert drafted() == ["Day 7", "Day 8", "Day 9"]


def test_a_feed_without_dates_may_grow_at_its_end(blog, add, poll):
    blog.publish("One")
    add(template="{title}")
    blog.publish("Two", "Three")
    blog.items.reverse()
    poll()
    assert drafted() == ["Two", "Three"]


@pytest.mark.parametrize(
    "correction",
    [
        {"pubDate": "2027-06-08T10:00:00Z"},
        {"title": "Mended"},
        {"link": "/elsewhere"},
        {"description": "More"},
    ],
    ids=str,
)
def test_a_corrected_item_makes_no_second_draft(blog, add, poll, correction):
    add()
    blog.publish("One")
    poll()
    blog.items[0] |= correction
    poll()
    assert drafted() == [blog.post("One")]


@pytest.mark.parametrize("element", ["guid", "link"])
def test_tracking_parameters_make_no_new_item_but_others_do(blog, add, poll, element):
    add(template="{title}")
    for title, query in (("One", "p=1&utm_source=a"), ("One", "utm_medium=b&p=1#xtor=RSS"), ("Two", "p=2")):
        blog.items = [{"title": title, element: f"{blog.home}/?{query}"}]
        poll()
    assert (drafted(), FeedItem.objects.count()) == (["One", "Two"], 2)


@pytest.mark.parametrize("lacks", [{}, {"guid": ""}, {"guid": "", "link": ""}], ids=str)
def test_an_item_may_drop_out_and_come_back_with_or_without_an_id(blog, add, poll, clock, lacks):
    blog.publish("Old", **lacks)
    add(template="{title}")
    blog.publish("One", **lacks)
    both = blog.items
    for blog.items in (both, [], both + both):
        poll()
        clock.shift(400 * 86400)
    assert drafted() == ["One"]


def test_items_that_share_an_id_are_told_apart(blog, add, poll):
    blog.publish("One", guid="same")
    add(template="{title}")
    for title in ("Two", "Three"):
        blog.publish(title, guid="same")
        poll()
    assert drafted() == ["Two", "Three"]


@pytest.mark.parametrize(
    ("item", "saying"),
    [
        ({"title": "OLD!"}, "same title"),
        ({"link": "/old/?utm_source=rss"}, "same link"),
        ({"pubDate": "2020-01-01T00:00:00Z"}, "dated before"),
        ({"link": "javascript:alert(1)"}, "no web link"),
    ],
)
def test_a_doubtful_item_waits_even_where_others_do_not(blog, add, poll, item, saying):
    blog.publish("Old", pubDate="2027-01-01T00:00:00Z")
    add(review=False)
    blog.publish("New")
    blog.items[0] |= item
    poll()
    assert states() == ["pending"]
    assert saying in Comment.objects.get().text


def test_a_feed_that_makes_up_new_ids_asks_staff_once(blog, add, poll):
    blog.publish("One")
    add()
    for blog.items[0]["guid"] in "abc":
        poll()
    assert (states(), FeedItem.objects.count()) == (["pending"], 2)


def test_an_article_in_two_feeds_of_an_account_goes_out_once(blog, add, poll):
    add(review=False)
    add(review=False, url=f"{blog.url}?category=news", template="News: {link}")
    blog.publish("One")
    poll()
    assert states() == ["scheduled", "pending"]


def test_a_feed_that_redirects_elsewhere_makes_no_second_draft(blog, add, poll):
    add()
    blog.publish("One", link="one", guid="1")
    poll()
    blog.pages["/feed"] = (301, {"Location": "/new/feed"}, b"")
    blog.publish("Two", link="two", guid="2")
    poll()
    assert drafted() == [blog.post("One"), f"Two {blog.home}/new/two"]


def test_a_new_address_makes_no_second_draft_and_misses_nothing(blog, add, poll, administrator):
    blog.publish("One", "Two", "Three")
    feed = add(review=False)
    blog.items = [item | {"guid": f"new-{item['guid']}"} for item in blog.items]
    blog.publish("Four")
    managing.change(administrator, feed.pk, managing.Options(f"{blog.home}/other", review=False))
    blog.publish("Five")
    poll()
    assert (drafted(), states()) == ([blog.post("Four"), blog.post("Five")], ["pending", "scheduled"])


@pytest.mark.parametrize(("count", "held"), [(2, 0), (3, 3), (30, 30)])
def test_a_site_that_moved_is_held_with_one_alert(blog, add, poll, count, held):
    blog.publish(*(f"Post {number}" for number in range(count)))
    feed = add(review=False)
    blog.items = [
        item | {"guid": f"new-{item['guid']}", "link": f"/new/{item['guid']}"} for item in blog.items
    ]
    poll()
    poll()
    assert feed.items.filter(state=State.HELD).count() == held
    assert (states(), len(feed_alerts())) == (([], 1) if held else (["pending"] * 2, 0))


def test_staff_decide_a_flood_and_later_items_go_on(blog, add, poll, reviewer):
    feed = add(template="{title}")
    for batch in "AB":
        blog.publish(*(f"{batch}{number}" for number in range(13)))
        poll()
    blog.publish("Later")
    poll()
    assert (drafted(), len(feed_alerts())) == (["Later"], 1)
    ids = list(feed.items.order_by("pk").values_list("pk", flat=True))
    assert managing.skip(reviewer, feed.pk, State.HELD, ids[0], ids[3]) == 4
    managing.make_drafts(reviewer, feed.pk, State.HELD, ids[0], ids[-1])
    with refused(Code.INVALID_INPUT, "already"):
        managing.make_drafts(reviewer, feed.pk, State.HELD, ids[0], ids[-1])
    polling.poll_due()  # makes the rest at once
    assert drafted() == ["Later", *(f"A{n}" for n in range(4, 13)), *(f"B{n}" for n in range(13))]


def test_requests_are_conditional_and_a_quarter_of_an_hour_apart(blog, add, poll):
    add()
    polling.poll_due()
    poll()
    assert [status for _, status in blog.requests] == [200, 304]
    date = "Mon, 07 Jun 2027 12:00:00 GMT"
    blog.pages["/feed"] = (200, {"Last-Modified": date}, rss())
    poll()
    poll()
    assert blog.requests[-1][0]["If-Modified-Since"] == date


@pytest.mark.parametrize(
    ("answer", "saying"),
    [
        ((404, {}, b""), "HTTP 404"),
        ((503, {}, b""), "HTTP 503"),
        ((302, {"Location": "/feed?token=secret"}, b""), "redirects more than"),
        ((302, {"Location": "ftp://127.0.0.1:1/"}, b""), "http://"),
        ((200, {}, b"<html>Parked</html>"), "web page"),
        ((200, {"Content-Encoding": "gzip"}, b"not gzip"), "garbled"),
        ((200, {"Content-Length": "999"}, rss()), "cut off"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * (MAX_BYTES + 1))), "larger than 10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_feed_says_why_alerts_once_and_misses_nothing(blog, add, poll, clock, answer, saying):
    feed = add(url=f"{blog.url}?token=secret")
    blog.pages["/feed?token=secret"] = answer
    blog.publish("One")
    for _ in range(3):
        poll()
        clock.shift(86400)
    (alert,) = feed_alerts()
    assert saying in fresh(feed).error
    assert saying in alert.body
    assert "secret" not in str([*Alert.objects.values(), *AuditLog.objects.values()])
    blog.pages.clear()
    poll()
    assert (fresh(feed).error, drafted()) == ("", [blog.post("One")])


def test_a_feed_that_comes_and_goes_alerts_once_a_day(blog, add, poll, clock):
    add()
    for alerts, wait in ((1, 0), (1, 86400), (2, 0)):
        for blog.pages in ({"/feed": (500, {}, b"")}, {}):
            poll()
        assert len(feed_alerts()) == alerts
        clock.shift(wait)


def test_a_silent_site_is_given_up_on(blog, add, poll, monkeypatch):
    feed = add()
    monkeypatch.setattr(fetching, "FETCH_SECONDS", 0.05)
    blog.may_answer.clear()
    poll()
    assert "too long" in fresh(feed).error


def test_a_private_address_is_not_asked(blog, add, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    with refused(Code.INVALID_INPUT, "POSTDESK_ALLOW_PRIVATE_URLS"):
        add()
    assert (blog.requests, Feed.objects.count()) == ([], 0)


def test_a_paused_feed_is_not_read_and_catches_up(blog, add, poll, reviewer):
    feed = add()
    managing.set_paused(reviewer, feed.pk, True)
    blog.publish("One")
    poll()
    assert len(blog.requests) == 1
    managing.set_paused(reviewer, feed.pk, False)
    polling.poll_due()
    assert drafted() == [blog.post("One")]


def test_two_workers_and_a_person_make_no_doubles(transactional_db, blog, add, clock, reviewer):
    feed = add(template="{title}", review=False)
    for batch in "ABC":
        blog.publish(*(f"{batch}{number}" for number in range(3)))
        clock.shift(3600)
        by_hand = [lambda: polling.poll(reviewer, feed.pk)] * 2
        together(polling.poll_due, polling.poll_due, *by_hand)
    assert drafted() == [f"{batch}{number}" for batch in "ABC" for number in range(3)]
    assert set(feed.items.values_list("state", flat=True)) == {State.DRAFTED}
    times = list(Draft.objects.order_by("pk").values_list("scheduled_for", flat=True))
    assert min(b - a for a, b in pairwise(times)) >= timedelta(minutes=10)
