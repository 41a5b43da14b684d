"""A group in the review queue, in bulk actions, on the calendar and on a draft's page."""

import pytest
from django.urls import reverse

from social.contract.content import Content
from social.contract.states import State
from social.models import Draft, Slot
from social.workflow.drafts import groups, review, timing
from tests.support.drafts import configure, fresh, later
from tests.support.groups import group_of, states
from tests.support.staff import client_of


@pytest.fixture
def waiting(agent, trio):
    members = [groups.Member(each, Content.of(f"Words for {each.net.label}")) for each in trio]
    return groups.create(agent, members, submit=True, review=True, note="Please look", when=later(days=1))


@pytest.fixture
def staff(reviewer):
    return client_of(reviewer)


def test_one_card_shows_every_variant_and_approves_all(staff, waiting):
    page = staff.get(reverse("admin:review"))
    [card] = page.context["cards"]
    for words in ("Words for X", "Words for Bluesky", "Words for Mastodon", "Approve all 3", "Please look"):
        assert page.text.count(words) == 1
    sent = {"action": "approve", "id": card.work.pk, "seen": card.token}
    answer = staff.post(reverse("admin:review"), sent, headers={"X-Requested-With": "fetch"})
    assert (states(), answer["X-Waiting"]) == ([State.SCHEDULED] * 3, "0")


def test_a_group_counts_once(staff, waiting):
    sent = {"action": "comment", "note": "Hm", "id": waiting[0].pk, "seen": review.review_token(waiting[0])}
    assert (
        staff.post(reverse("admin:review"), sent, headers={"X-Requested-With": "fetch"})["X-Waiting"] == "1"
    )


def test_the_card_offers_no_approval_that_one_account_would_refuse(staff, reviewer, trio):
    configure(trio[2], second_person=True)
    group_of(reviewer, trio, submit=True, review=True)
    page = staff.get(reverse("admin:review")).text
    assert ("Approve all" in page, "someone else must approve" in page) == (False, True)


def test_a_drafts_page_links_its_siblings_and_shows_what_approving_covers(staff, waiting):
    page = staff.get(reverse("admin:social_draft_change", args=[waiting[0].pk])).text
    assert all(reverse("admin:social_draft_change", args=[each.pk]) in page for each in waiting[1:])
    assert "Words for Mastodon" in page


@pytest.mark.parametrize(
    ("action", "cards", "state"), [("approve", 1, State.SCHEDULED), ("cancel", 3, State.CANCELLED)]
)
def test_bulk_actions(staff, waiting, action, cards, state):
    url = reverse("admin:draft_bulk")
    shown = staff.post(url, {"action": action, "id": [each.pk for each in waiting]}).context["cards"]
    seen = {f"seen-{card.work.pk}": card.token for card in shown}
    done = staff.post(url, {"action": action, "confirmed": 1, "id": [card.work.pk for card in shown], **seen})
    assert (len(shown), done.status_code, states()) == (cards, 302, [state] * 3)


def entries(staff, draft):
    page = staff.get(reverse("admin:calendar"), {"view": "day", "date": f"{draft.scheduled_for:%F}"})
    return [item for item in page.context["days"][0]["items"] if "id" in item], page.context["timeless"]


def test_one_entry_on_the_calendar_moves_all_to_a_slot_of_any(staff, agent, trio, waiting):
    group_of(agent, trio, "No time")
    [entry], [timeless] = entries(staff, waiting[0])
    assert len(entry["members"]) == len(timeless["members"]) == 3
    Slot.objects.get_or_create(account=trio[2], weekday=0, time="09:07")
    at = timing.next_free_slot(trio[2])
    sent = {"draft": entry["id"], "seen": entry["seen"], "at": at.isoformat(), "slot_of": trio[2].pk}
    assert "error" not in staff.post(reverse("admin:calendar_move"), sent).json()
    assert {fresh(each).scheduled_for for each in waiting} == {at}


def test_the_entry_is_that_of_the_draft_that_needs_a_person(staff, waiting):
    Draft.objects.update(state=State.PUBLISHED)
    Draft.objects.filter(pk=waiting[1].pk).update(state=State.FAILED)
    [entry], _ = entries(staff, waiting[0])
    assert (entry["id"], entry["state"]) == (waiting[1].pk, State.FAILED)
