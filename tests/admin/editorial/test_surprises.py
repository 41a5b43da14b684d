"""Buttons act on what was shown, and pages tell what came of it."""

import re

import pytest
from django.contrib import messages
from django.utils.html import strip_tags

from social.contract.content import Content
from social.models import Alert, AuditLog, Draft, Part
from social.workflow.action_requests import deleting
from social.workflow.core import alerts
from social.workflow.drafts import review, writing
from tests.admin.editorial.pages import DRAFTS, REVIEW, do, page_of, press
from tests.support.drafts import configure, fresh, later


def levels(page):
    return [message.level for message in page.context["messages"]]


@pytest.mark.parametrize(
    ("action", "state"),
    [
        *[(action, "pending") for action in ("reject", "cancel", "schedule", "fetch")],
        ("submit", "draft"),
        ("resume", "failed"),
        *[(action, "unconfirmed") for action in ("send_again", "look_again", "mark_published")],
    ],
)
def test_no_button_acts_on_a_draft_that_changed(desk, waiting, x, action, state):
    draft = waiting("What I read", reply_to="123")
    Draft.objects.update(state=state)
    page = desk.get(page_of(draft))
    Draft.objects.update(content_hash="another")
    page = press(desk, page, action, when="2090-01-01T09:00")
    assert "was changed after you opened it" in page.text
    assert (fresh(draft).state, fresh(draft).scheduled_for, x.requests) == (state, None, [])


@pytest.mark.parametrize(("choice", "years"), [({}, [2090, 2095]), ({"times": "replace"}, [2095, 2095])])
def test_bulk_approval_keeps_times_unless_told(desk, waiting, choice, years):
    drafts = waiting("Timed", when="2090-01-01T09:00"), waiting("Timeless")
    page = desk.post(f"{DRAFTS}bulk/", {"action": "approve_for", "id": [draft.pk for draft in drafts]})
    press(desk, page, "approve_for", when="2095-01-01T09:00", **choice)
    assert [fresh(draft).scheduled_for.year for draft in drafts] == years
    assert {fresh(draft).state for draft in drafts} == {"scheduled"}


@pytest.mark.parametrize(("stored", "level"), [(True, messages.SUCCESS), (False, messages.WARNING)])
def test_looking_again_is_green_only_if_it_found_the_post(desk, unconfirmed, stored, level):
    assert levels(do(desk, unconfirmed(stored=stored), "look_again")) == [level]


def test_an_approval_that_a_pause_holds_back_is_not_green(desk, waiting, account):
    draft = waiting("Hello")
    configure(account, paused_at=later())
    assert levels(do(desk, draft, "approve")) == [messages.WARNING]


def test_a_half_posted_thread_stays_on_home(desk, waiting, reviewer, account, x):
    def on_home():
        return desk.get("/admin/").context["half_posted"] == [draft]

    draft = waiting("One", "Two")
    assert not on_home()
    Part.objects.filter(index=0).update(tweet_id=x.add_post(x.user, "One").id)
    Draft.objects.update(state="failed", begun=True)
    assert on_home()
    review.cancel(reviewer, draft.pk)
    assert on_home()
    writing.edit(reviewer, draft.pk, Content.of("One", "Another two"))
    assert on_home()
    deleting.take_back(reviewer, draft.pk)
    assert not on_home()


def test_no_page_or_alert_has_an_iso_time_but_a_post_keeps_its_own(desk, waiting, in_berlin):
    draft = waiting("Write 1999-01-01T00:00:00Z")
    do(desk, draft, "schedule", when="2090-01-01T09:00")
    pages = [do(desk, draft, "schedule", when="2001-01-01T09:00")]
    Draft.objects.update(state="held", reason="It resets at 2090-01-01T08:00:00Z.")
    alerts.about(alerts.Kind.HELD, fresh(draft), "is held")
    alert, entry = Alert.objects.latest("pk"), AuditLog.objects.get(verb="schedule", error_code="")
    pages += map(desk.get, ("/admin/", "/admin/social/auditlog/", *map(page_of, (draft, entry, alert))))
    for text in (alert.body, *(strip_tags(page.text) for page in pages)):
        assert "1 Jan 2090 at 09:00" in text
        assert not re.search(r"20\d\d-\d\d-\d\dT", text)
    assert all("Write 1999-01-01T00:00:00Z" in text for text in (alert.body, pages[0].text))


def test_a_post_found_deleted_is_nobodys_doing(clock, desk, sent, x):
    draft = sent("Hello")
    x.posts[0].deleted = True
    clock.shift(3600)
    assert levels(desk.post("/admin/results/", {"usd": "1"}, follow=True)) == [messages.WARNING]
    assert AuditLog.objects.get(verb="part_deleted").actor == "system:results"
    last = desk.get(page_of(draft)).context["story"][-1]
    assert (last.headline, last.actor) == ("Found deleted on X", "")


@pytest.mark.parametrize(("when", "warns"), [("2090-01-01T09:03", True), ("2090-01-01T09:06", False)])
@pytest.mark.parametrize("place", ["bulk", "review", "review's script"])
def test_choosing_a_time_beside_another_post_warns(desk, waiting, place, when, warns):
    draft, neighbour = waiting("Timeless"), waiting("Timed", when="2090-01-01T09:00")
    if place == "bulk":
        page = desk.post(f"{DRAFTS}bulk/", {"action": "approve_for", "id": draft.pk})
    else:
        page = desk.get(REVIEW)
    if place == "review's script":
        desk.defaults["HTTP_X_REQUESTED_WITH"] = "fetch"
    page = press(desk, page, "approve_for", when=when)
    assert fresh(draft).state == "scheduled"
    assert (f"five minutes of this one: draft {neighbour.pk}," in page.text) == warns
