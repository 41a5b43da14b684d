from datetime import UTC, datetime

import pytest

from social.contract.content import Content
from social.models import Account, Draft
from social.workflow.action_requests import deleting
from social.workflow.delivery import holds
from social.workflow.drafts import writing
from tests.admin.editorial.pages import DRAFTS, do, offered, page_of, press
from tests.support.fake_x import Answer
from tests.support.staff import client_of
from tests.support.worker import work


def test_a_reviewer_approves_and_the_story_tells_of_it(desk, waiting, x):
    draft = waiting("Hello", "World")
    assert "is approved and goes out now" in do(desk, draft, "approve").text
    work()
    page = desk.get(page_of(draft))
    assert [post.text for post in x.posts] == ["Hello", "World"]
    assert all(f"/status/{post.id}" in page.text for post in x.posts)
    assert [event.headline for event in page.context["story"]] == [
        *("Written", "Submitted", "Approved"),
        *("Sent part 1: accepted", "Posted", "Sent part 2: accepted", "Posted"),
    ]
    assert offered(page) == {"use_again", "take_back"}


def test_what_is_offered_follows_the_user(author, reviewer, make_user, account, waiting):
    own, other = writing.create(author, account, Content.of("Mine")), waiting("Theirs")
    assert offered(client_of(author).get(page_of(own))) == {"submit", "schedule", "publish_now", "cancel"}
    assert offered(client_of(author).get(page_of(other))) == set()
    assert offered(client_of(reviewer).get(page_of(other))) == {
        *("approve", "approve_for", "request_changes", "reject", "schedule", "publish_now", "cancel")
    }


@pytest.mark.parametrize("action", ["approve", "reject", "cancel", "publish_now", "take_back"])
def test_an_author_cannot_call_what_is_not_offered(author, waiting, action):
    draft, client = waiting("Theirs"), client_of(author)
    seen = client.get(page_of(draft)).context["card"].token
    assert client.post(page_of(draft), {"action": action, "seen": seen}).status_code == 403
    assert Draft.objects.get().state == "pending"


def test_a_second_person_is_asked_for_in_place_of_the_button(desk, reviewer, account):
    Account.objects.update(second_person=True, review_mode="all")
    page = desk.get(page_of(writing.create(reviewer, account, Content.of("Mine"), submit=True)))
    assert "approve" not in offered(page)
    assert "someone else must approve it" in page.text


@pytest.mark.parametrize("action", ["approve", "approve_for", "publish_now"])
def test_a_draft_that_changed_meanwhile_is_not_approved(desk, waiting, action):
    draft = waiting("What I read")
    page = desk.get(page_of(draft))
    writing.edit(waiting.agent, draft.pk, Content.of("Something else"))
    answer = press(desk, page, action, when="2090-01-01T09:00")
    assert "was changed after you opened it" in answer.text
    assert "Something else" in answer.text
    assert Draft.objects.get().approved_hash == ""


def test_approval_without_a_token_is_refused(desk, waiting):
    desk.post(page_of(waiting("Hello")), {"action": "approve", "seen": ""})
    assert Draft.objects.get().state == "pending"


def test_a_time_is_read_and_shown_in_the_accounts_zone(desk, in_berlin, waiting):
    draft = waiting("Hello")
    page = do(desk, draft, "approve_for", when="2090-07-01T09:00")
    assert (draft.state, draft.scheduled_for) == ("scheduled", datetime(2090, 7, 1, 7, tzinfo=UTC))
    assert "Sat 1 Jul 2090 at 09:00 (Europe/Berlin)" in page.text
    assert 'value="2090-07-01T09:00"' in page.text


def test_the_next_free_slot_is_taken(desk, account, waiting):
    account.slots.create(weekday=2, time="08:30")
    draft = waiting("Hello")
    do(desk, draft, "approve_for", slot="1")
    assert (draft.state, f"{draft.scheduled_for:%a %H:%M}") == ("scheduled", "Wed 08:30")


@pytest.mark.parametrize(
    ("when", "error"),
    [("", "Choose a date and a time"), ("2001-01-01T09:00", "in the past"), ("soon", "not a date and time")],
)
def test_a_bad_time_approves_nothing_and_is_kept(desk, waiting, when, error):
    draft = waiting("Hello")
    page = do(desk, draft, "approve_for", when=when)
    assert draft.state == "pending"
    assert error in page.text
    assert f'name="when" value="{when}"' in page.text


def test_a_note_that_is_too_long_is_kept(desk, waiting):
    draft = waiting("Hello")
    assert "no " * 1000 in do(desk, draft, "reject", note="no " * 1000).text
    do(desk, draft, "reject", note="Shorter,\r\nplease")
    assert (draft.state, draft.review_note) == ("rejected", "Shorter,\nplease")


def test_a_repeat_is_refused_and_can_then_be_allowed(desk, sent):
    page = do(desk, sent("Every week"), "use_again")
    copy = Draft.objects.get(state="draft")
    assert page.redirect_chain[-1][0] == f"{DRAFTS}{copy.pk}/edit/"
    refused = do(desk, copy, "approve")
    assert copy.state == "draft"
    assert "Allow this repeat" in refused.text
    press(desk, refused, "approve", allow_repeat="1")
    assert Draft.objects.get(pk=copy.pk).state == "scheduled"


def test_half_a_thread_is_resumed(desk, sent, x):
    x.fail("POST", "/2/tweets", Answer(400, {"detail": "Not this one"}), after=1)
    draft = sent("One", "Two")
    assert "Not this one" in desk.get(page_of(draft)).text
    do(desk, draft, "resume")
    work()
    assert [post.text for post in x.posts] == ["One", "Two"]


def test_nothing_offers_to_send_from_a_paused_account(desk, reviewer, account, sent):
    holds.pause(reviewer, account.pk)
    assert offered(desk.get(page_of(sent("Held")))) == {"schedule", "cancel"}


def test_a_reviewer_deletes_a_thread_from_x(desk, sent, x):
    page = do(desk, sent("One", "Two"), "take_back")
    assert [post.deleted for post in x.posts] == [True, True]
    assert "was deleted from X" in page.text
    assert offered(page) == {"use_again"}


def test_an_authors_delete_says_that_it_waits(author, sent, x):
    page = do(client_of(author), sent("Mine", by=author), "take_back")
    assert "stays on X until its deletion is approved" in page.text
    assert not x.posts[0].deleted


def test_looking_again_finds_an_unconfirmed_post(desk, unconfirmed):
    draft = unconfirmed(stored=True)
    assert offered(desk.get(page_of(draft))) == {"look_again", "mark_published", "send_again", "cancel"}
    do(desk, draft, "look_again")
    assert draft.state == "published"


def test_marking_published_keeps_a_bad_link_and_takes_a_good_one(desk, unconfirmed, x):
    draft = unconfirmed(stored=True)
    assert 'value="x.com/oops"' in do(desk, draft, "mark_published", link="x.com/oops").text
    do(desk, draft, "mark_published", link=f"https://x.com/example/status/{x.posts[0].id}")
    assert draft.state == "published"


def test_marking_another_text_published_shows_both_and_asks(desk, unconfirmed, x):
    draft = unconfirmed(stored=False)
    page = do(desk, draft, "mark_published", link=x.add_post(x.user, "Lunch <b>now</b>").id)
    shown = page.text.partition('role="alert"')[2].partition("</form>")[0]
    assert draft.parts.get().text in shown
    assert "Lunch &lt;b&gt;now" in shown
    assert draft.state == "unconfirmed"
    do(desk, draft, "mark_published", link=x.posts[0].id, same_post="1")
    assert draft.state == "published"


def test_sending_again_comes_with_a_warning(desk, unconfirmed, x):
    draft = unconfirmed(stored=False)
    assert "This can post it twice" in desk.get(page_of(draft)).text
    do(desk, draft, "send_again")
    work()
    assert len(x.posts) == 1


def test_a_request_shows_its_call_and_then_its_result(desk, sent, waiting, x):
    draft = sent("Regrettable")
    request = deleting.delete_post(waiting.agent, draft.account, x.posts[0].id)
    page = desk.get(page_of(request))
    assert f"DELETE /2/tweets/{x.posts[0].id}" in page.text
    assert "Regrettable" in page.text
    do(desk, request, "approve")
    work()
    page = desk.get(page_of(request))
    assert "&quot;deleted&quot;: true" in page.text
    assert offered(page) == set()


def test_an_unknown_action_or_draft_is_refused(desk, waiting):
    assert "not something this page can do" in desk.post(page_of(waiting("Hi")), {"action": "drop"}).text
    assert desk.get(f"{DRAFTS}{10**30}/change/").status_code == 404
