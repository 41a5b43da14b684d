import pytest

from social.contract.content import Content
from social.models import Draft
from social.workflow.drafts import writing
from tests.admin.editorial.pages import DRAFTS, press
from tests.support.staff import client_of

BULK = f"{DRAFTS}bulk/"


def select(client, action, *drafts):
    return client.post(BULK, {"action": action, "id": [draft.pk for draft in drafts]}, follow=True)


def values(field="state"):
    return list(Draft.objects.order_by("pk").values_list(field, flat=True))


@pytest.mark.parametrize(
    ("action", "state"),
    [("approve", "scheduled"), ("publish_now", "scheduled"), ("reject", "rejected"), ("cancel", "cancelled")],
)
def test_nothing_happens_until_the_posts_have_been_shown(desk, waiting, action, state):
    page = select(desk, action, waiting("First post"), waiting("Second post", "Its second part"))
    assert all(text in page.text for text in ("First post", "Second post", "Its second part"))
    assert values() == ["pending", "pending"]
    assert press(desk, page, action).redirect_chain == [(DRAFTS, 302)]
    assert values() == [state, state]


def test_one_that_changed_meanwhile_is_shown_again_and_the_rest_go_on(desk, waiting):
    changed, same = waiting("Before"), waiting("Same")
    page = select(desk, "approve", changed, same)
    writing.edit(waiting.agent, changed.pk, Content.of("Afterwards"))
    page = press(desk, page, "approve")
    assert values() == ["draft", "scheduled"]
    assert "was changed after you opened it" in page.text
    assert "Afterwards" in page.text


def test_each_gets_a_slot_of_its_own(desk, account, waiting):
    account.slots.create(weekday=0, time="09:00")
    press(desk, select(desk, "approve_for", waiting("One"), waiting("Two")), "approve_for", slot="1")
    first, second = values("scheduled_for")
    assert (second - first).days == 7


def test_a_bad_time_is_kept(desk, waiting):
    page = press(desk, select(desk, "schedule", waiting("One")), "schedule", when="2001-01-01T09:00")
    assert "in the past" in page.text
    assert 'value="2001-01-01T09:00"' in page.text


def test_deleting_shows_its_cost_and_leaves_out_what_is_not_on_x(desk, sent, waiting, x):
    page = select(desk, "take_back", sent("One", "Two"), waiting("Not out"))
    assert "Estimated cost: <b>$0.02</b>" in page.text
    assert "Left out" in page.text
    press(desk, page, "take_back")
    assert [post.deleted for post in x.posts] == [True, True]
    assert values() == ["published", "pending"]


def test_an_unconfirmed_draft_is_left_out(desk, unconfirmed):
    assert select(desk, "cancel", unconfirmed(stored=True)).context["cards"] == []


def test_an_author_submits_but_cannot_approve(author, account):
    client, draft = client_of(author), writing.create(author, account, Content.of("Mine"))
    assert 'value="approve"' not in client.get(DRAFTS).text
    assert select(client, "approve", draft).status_code == 403
    press(client, select(client, "submit", draft), "submit")
    assert values() == ["scheduled"]


@pytest.mark.parametrize("ids", [[], ["x", "²", "9" * 30], list(range(1, 60))])
def test_a_bad_selection_goes_back_to_the_list(desk, ids):
    page = desk.post(f"{BULK}?state__exact=held", {"action": "cancel", "id": ids}, follow=True)
    assert page.redirect_chain == [(f"{DRAFTS}?state__exact=held", 302)]
    assert "Select from 1 to 50 drafts" in page.text


@pytest.mark.slow
def test_select_all_and_approve_in_a_browser(open_page, reviewer, waiting):
    waiting("One"), waiting("Two")
    page = open_page(reviewer, DRAFTS)
    page.get_by_label("Select all on this page").check()
    page.get_by_label("What to do with the selected drafts").select_option("approve")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Approve: 2 drafts").click()
    page.get_by_text("is approved and goes out now").wait_for()
    assert values() == ["scheduled", "scheduled"]
