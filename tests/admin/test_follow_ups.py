import pytest

from social.models import Draft
from social.workflow.drafts import review
from tests.support.drafts import configure, fresh, later, submitted
from tests.support.follow_ups import follow, two_workers
from tests.support.staff import client_of


@pytest.fixture
def parent(clock, agent, account):
    return submitted(agent, account, "First <b>", when=later(hours=1))


def test_a_follow_up_is_added_once_from_its_parents_page(parent, author):
    client, url = client_of(author), f"/admin/social/draft/{parent.pk}/follow-up/"
    assert url in client.get(f"/admin/social/draft/{parent.pk}/change/").text
    form = {"text": "More", "delay_minutes": "soon", "min_likes": "3", "token": "t", "submit": "1"}
    refusal = client.post(url, form)
    assert (refusal.status_code, "Give the delay" in refusal.text, "More<" in refusal.text) == (
        400,
        True,
        True,
    )
    for _ in range(2):
        assert client.post(url, form | {"delay_minutes": "90"}).status_code == 302
    draft = Draft.objects.get(after_draft=parent)
    assert (draft.state, draft.delay_minutes, draft.min_likes) == ("scheduled", 90, 3)
    assert f"Waits for #{parent.pk}" in client.get("/admin/social/draft/").text
    assert f"After #{parent.pk}: More" in client.get("/admin/calendar/").text
    assert client.get("/admin/").status_code == 200


def test_the_review_card_shows_the_parent_and_the_terms(parent, agent, reviewer, account):
    configure(account, review_mode="all")
    follow(agent, parent, minutes=90, min_likes=3, repost_after_minutes=1440)
    page = client_of(reviewer).get("/admin/review/").text
    for words in (
        "First &lt;b&gt;",
        "1 hour 30 minutes after",
        "3 likes on",
        "1 day after",
        "Approve to follow",
    ):
        assert words in page
    assert "Approve and schedule" not in page


def test_the_repost_is_set_by_whoever_may_edit_the_draft(parent, author, reviewer, clock):
    url, form = f"/admin/social/draft/{parent.pk}/terms/", {"repost_after_minutes": "60"}
    assert "Ask its author" in client_of(author).post(url, form).text
    client = client_of(reviewer)
    client.post(url, form)
    assert (fresh(parent).state, fresh(parent).repost_after_minutes) == ("draft", 60)
    review.approve(reviewer, parent.pk)
    two_workers(clock, 61)
    request_url = f"/admin/social/actionrequest/{parent.reposts.get().pk}/change/"
    assert request_url in client.get(f"/admin/social/draft/{parent.pk}/change/").text
    assert "Repost of" in client.get(request_url).text


def test_the_composer_keeps_the_terms(parent, agent, reviewer):
    draft = follow(agent, parent, min_likes=3)
    client, url = client_of(reviewer), f"/admin/social/draft/{draft.pk}/edit/"
    when = f"{draft.scheduled_for:%Y-%m-%dT%H:%M}"
    assert f"Replying to draft {parent.pk}" in client.get(url).text
    form = {"draft": draft.pk, "text-0": "Reworded", "when": when, "when_was": when, "action": "approve"}
    assert client.post(url, form).status_code == 302
    saved = fresh(draft)
    assert (saved.state, saved.after_draft_id, saved.min_likes) == ("scheduled", parent.pk, 3)
    assert saved.parts.get().text == "Reworded"


def test_the_composer_gives_a_follow_up_no_second_account(parent, agent, reviewer, sandbox):
    draft = follow(agent, parent)
    client, url = client_of(reviewer), f"/admin/social/draft/{draft.pk}/edit/"
    when = f"{draft.scheduled_for:%Y-%m-%dT%H:%M}"
    form = {"draft": draft.pk, "text-0": "Reworded", "when": when, "when_was": when, "also": sandbox.pk}
    page = client.post(url, form | {"based_on": draft.content_hash, "action": "approve"}).text
    assert ("account alone" in page, "Reworded" in page) == (True, True)
    assert (Draft.objects.count(), fresh(draft).content_hash) == (2, draft.content_hash)
    assert 'name="also"' not in client.get(url).text


def test_a_follow_up_that_is_saved_as_a_new_draft_follows_the_same_parent(parent, agent, reviewer, clock):
    draft = follow(agent, parent)
    when = f"{draft.scheduled_for:%Y-%m-%dT%H:%M}"
    form = {"draft": draft.pk, "account": draft.account_id, "text-0": "Mine", "token": "t", "action": "save"}
    two_workers(clock, 91)  # it goes out while the composer is open
    client = client_of(reviewer)
    for _ in range(2):
        client.post("/admin/social/draft/add/", form | {"when": when, "when_was": when})
    new = Draft.objects.get(parts__text="Mine")
    assert (new.state, new.after_draft_id, new.delay_minutes) == ("draft", parent.pk, 30)


def test_use_again_says_that_the_copy_is_no_follow_up(parent, agent, reviewer, clock):
    draft = follow(agent, parent)
    two_workers(clock, 91)
    form = {"action": "use_again", "seen": review.review_token(fresh(draft))}
    page = client_of(reviewer).post(f"/admin/social/draft/{draft.pk}/change/", form, follow=True).text
    assert "It is a post of its own" in page
