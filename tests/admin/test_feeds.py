import pytest
from django.utils.html import escape

from social.models import Draft, Feed, FeedItem, PolicyRule
from social.workflow.feeds import managing
from tests.admin.editorial.pages import Parsed
from tests.support.feeds import blog, drafted  # noqa: F401
from tests.support.staff import client_of

# ruff: noqa: F811

FEEDS = "/admin/social/feed/"


@pytest.fixture
def typed(blog, sandbox):
    return {"url": blog.url, "account": sandbox.pk, "template": "New: {title}", "when": "now", "review": "on"}


@pytest.fixture
def feed(blog, sandbox, administrator):
    return managing.add(administrator, sandbox, managing.Options(blog.url, "{title}"))


def act(client, feed, action, **fields):
    return client.post(f"{FEEDS}{feed.pk}/act/", fields | {"action": action}, follow=True)


def first_items(page):
    form = next(form for form in Parsed(page).forms if "first" in form)
    return {name: form[name] for name in ("state", "first", "last")}


def test_the_preview_shows_the_newest_item_as_text_and_stores_nothing(blog, typed, administrator):
    blog.publish("Older", "<b>{link}")
    page = client_of(administrator).post(f"{FEEDS}add/", typed)
    assert "New: &lt;b&gt;{link}" in page.text
    assert "wait for review" in page.text
    assert not Feed.objects.exists()


def test_the_preview_shows_a_refusal(blog, typed, administrator):
    blog.publish("Word " * 80)
    assert "over the limit" in client_of(administrator).post(f"{FEEDS}add/", typed).text


def test_a_home_page_leads_to_its_feed(blog, typed, administrator):
    blog.pages["/"] = (200, {}, b'<html><link rel="alternate" type="application/atom+xml" href="/feed">')
    client, typed["url"] = client_of(administrator), blog.home
    page = client.post(f"{FEEDS}add/", typed | {"save": ""})
    assert "a web page, not a feed" in page.text
    assert f'name="use" value="{blog.url}"' in page.text
    page = client.post(f"{FEEDS}add/", typed | {"use": blog.url})
    assert f'name="url" value="{blog.url}"' in page.text
    assert "Its first item will make a draft" in page.text


def test_adding_editing_and_removing(typed, administrator):
    client = client_of(administrator)
    page = client.post(f"{FEEDS}add/", typed | {"save": "", "template": "Mine {titel}"})
    assert ("no field" in page.text, "Mine {titel}</textarea>" in page.text) == (True, True)
    for _ in range(2):
        client.post(f"{FEEDS}add/", typed | {"save": ""})
    feed = Feed.objects.get(review=True)
    client.post(f"{FEEDS}{feed.pk}/edit/", typed | {"save": "", "review": "", "template": "{link}"})
    assert Feed.objects.get(review=False).template == "{link}"
    client.post(f"{FEEDS}{feed.pk}/remove/")
    assert "no feed" in act(client, feed, "poll").text


def test_polling_pausing_and_why_it_is_broken(blog, feed, reviewer):
    client = client_of(reviewer)
    blog.publish("A <b>title")
    page = act(client, feed, "poll")
    assert ("Made 1 draft." in page.text, escape("A <b>title") in page.text) == (True, True)
    assert blog.url not in page.text
    act(client, feed, "pause")
    assert "Resume it first" in act(client, feed, "poll").text
    act(client, feed, "resume")
    blog.pages["/feed"] = (404, {}, b"")
    act(client, feed, "poll")
    assert all("HTTP 404" in client.get(url).text for url in (FEEDS, f"{FEEDS}{feed.pk}/change/"))


@pytest.mark.parametrize(("action", "drafts"), [("draft", 6), ("skip", 0)])
def test_a_flood_is_decided_as_it_was_seen(blog, feed, reviewer, action, drafts):
    client = client_of(reviewer)
    blog.publish(*"ABCDEF")
    seen = first_items(act(client, feed, "poll"))
    blog.publish(*"GHIJKLM")
    act(client, feed, "poll")
    act(client, feed, action, **seen)
    assert "dealt with already" in act(client, feed, action, **seen).text
    assert (len(drafted()), feed.items.filter(state=FeedItem.State.HELD).count()) == (drafts, 7)


def test_a_refused_item_opens_in_the_composer(blog, feed, reviewer):
    PolicyRule.objects.create(name="No secrets", effect="deny", words="secret")
    client = client_of(reviewer)
    blog.publish("A secret")
    page = act(client, feed, "poll")
    assert "No secrets" in page.text
    page = act(client, feed, "edit", **first_items(page))
    assert page.wsgi_request.path == f"/admin/social/draft/{Draft.objects.get().pk}/edit/"
