from datetime import UTC, datetime, time, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from social.contract.auth import AuthMode
from social.contract.content import Content
from social.models import Draft, Slot
from social.workflow.delivery.immediate import post_now
from social.workflow.drafts import review, writing
from tests.support.drafts import configure, fresh, submitted
from tests.support.staff import client_of
from tests.support.worker import work

CALENDAR = "/admin/calendar/"


@pytest.fixture
def berlin(sandbox, clock):
    configure(sandbox, time_zone="Europe/Berlin")
    return sandbox


def days(actor, **asked):
    return {day["iso"]: day for day in client_of(actor).get(CALENDAR, asked).context["days"]}


def shown(actor, **asked):
    found = days(actor, **asked).items()
    return {
        iso: [(item["time"], item.get("text")) for item in day["items"]] for iso, day in found if day["items"]
    }


def move(actor, draft, **place):
    return client_of(actor).post(f"{CALENDAR}move/", {"draft": draft.pk, **place}).json()


@pytest.mark.parametrize("view", ["month", "week", "day"])
def test_a_day_of_25_hours_holds_all_its_drafts_in_order(author, berlin, view):
    for when in ("10-31T23:59", "10-31T02:30+01:00", "10-31T02:45+02:00", "10-31T00:00", "11-01T00:00"):
        submitted(author, berlin, when, when=f"2027-{when}")
    found = shown(author, view=view, date="2027-10-31")
    assert [clock for clock, _ in found.pop("2027-10-31")] == ["00:00", "02:45 CEST", "02:30 CET", "23:59"]
    assert found == {}


def test_an_account_is_shown_alone_and_in_its_own_zone(author, berlin, account):
    configure(account, time_zone="Asia/Tokyo")
    for each in (berlin, account):
        submitted(author, each, each.time_zone, when="2027-06-10T20:00Z")
    assert shown(author, account=account.pk) == {"2027-06-11": [("05:00", "Asia/Tokyo")]}
    assert shown(author) == {"2027-06-11": [("05:00", "Europe/Berlin"), ("05:00", "Asia/Tokyo")]}
    configure(berlin, auth_mode=AuthMode.OAUTH2)  # no longer a sandbox, so its zone counts too
    assert shown(author) == {"2027-06-10": [("20:00", "Europe/Berlin"), ("20:00", "Asia/Tokyo")]}


def test_posts_that_never_had_a_time_show_when_they_went_out(author, agent, berlin):
    post_now(agent, berlin, Content.of("Immediate"))
    submitted(author, berlin, "Submitted")
    work()
    review.cancel(author, submitted(author, berlin, "Cancelled", when="2027-06-09T09:00").pk)
    found = shown(author)
    assert ([text for _, text in found.pop("2027-06-07")], found) == (["Immediate", "Submitted"], {})


def test_drafts_without_a_time_are_listed_and_stay_text(author, berlin):
    submitted(author, berlin, "<b>Waiting", sensitive=True)
    writing.create(author, berlin, Content.of("Idea"))
    response = client_of(author).get(CALENDAR)
    assert [entry["text"] for entry in response.context["timeless"]] == ["<b>Waiting", "Idea"]
    assert "<b>Waiting" not in response.text


def test_only_free_slots_to_come_are_offered(author, berlin):
    Slot.objects.create(account=berlin, weekday=0, time=time(9))
    submitted(author, berlin, "Taken", when="next_slot")
    free = [("09:00", None)]
    assert shown(author) == {"2027-06-14": [("09:00", "Taken")], "2027-06-21": free, "2027-06-28": free}
    assert days(author)["2027-06-21"]["items"][0]["url"].endswith("when=2027-06-21T09%3A00&slot=1")


def fill(account, count, step):
    start = datetime(2027, 6, 8, 6, tzinfo=UTC)
    Draft.objects.bulk_create(Draft(account=account, due_at=start + step * each) for each in range(count))


def test_a_busy_day_is_capped_and_the_rest_can_be_reached(author, berlin):
    fill(berlin, 105, timedelta(minutes=1))
    views = [{}, {"view": "week"}, {"view": "day"}, {"view": "day", "page": 2}]
    found = [days(author, date="2027-06-08", **view)["2027-06-08"] for view in views]
    assert [(len(day["items"]), day["more"]) for day in found] == [(4, 101), (24, 81), (100, 5), (5, 0)]
    assert found[2]["link"].endswith("page=2")


@pytest.mark.parametrize("view", ["month", "week", "day"])
def test_the_number_of_queries_does_not_grow_with_the_drafts(author, berlin, view):
    Slot.objects.bulk_create(Slot(account=berlin, weekday=day, time=time(22)) for day in range(7))
    client, counts = client_of(author), []
    for count in (1, 300):
        fill(berlin, count, timedelta(hours=2))
        with CaptureQueriesContext(connection) as queries:
            client.get(CALENDAR, {"view": view})
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 19


@pytest.mark.parametrize(
    "asked",
    [
        {"date": "0001-01-01"},
        {"date": "2100-12-31"},
        {"view": "x", "account": "²"},
        {"view": "day", "page": "9" * 30},
    ],
)
def test_a_strange_address_still_shows_a_calendar(author, berlin, asked):
    assert days(author, **asked)


def test_with_no_account_it_is_empty(author):
    assert shown(author) == {}


def test_moving_to_a_day_keeps_the_local_time_across_a_clock_change_and_can_be_undone(author, berlin):
    draft = submitted(author, berlin, "Hello", when="2027-10-30T06:00")
    answer = move(author, draft, day="2027-10-31")
    assert (
        answer["message"]
        == f"{draft} is approved and goes out to the sandbox on Sun 31 Oct 2027 at 06:00 (Europe/Berlin)."
    )
    assert fresh(draft).due_at == datetime(2027, 10, 31, 5, tzinfo=UTC)
    move(author, draft, **answer["undo"])
    assert fresh(draft).due_at == datetime(2027, 10, 30, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("place", "saying"),
    [
        ({"day": "2027-10-31"}, "happens twice"),
        ({"day": "2028-03-26"}, "does not exist"),
        ({"day": "2027-06-07", "time": "13:00"}, "is in the past"),
        ({"day": "soon"}, "Give the day as"),
        ({"day": "2027-08-01", "time": "25:00"}, "Give the day as"),
        ({"at": "now"}, "is not a date and time"),
        ({"at": "2027-08-01T09:00Z", "slot_of": "999"}, "another account's"),
        ({"next_slot": "1"}, "has no weekly slots"),
        ({"day": "2027-08-01", "draft": "x"}, "There is no draft"),
    ],
)
def test_a_refused_move_says_why_and_changes_nothing(author, berlin, place, saying):
    draft = submitted(author, berlin, "Hello", when="2027-07-01T02:30")
    answer = client_of(author).post(f"{CALENDAR}move/", {"draft": draft.pk} | place).json()
    assert (saying in answer["error"], fresh(draft).due_at) == (True, draft.due_at)


def test_published_posts_and_other_authors_drafts_stay_put(author, reviewer, berlin):
    drafts = [
        submitted(author, berlin, "Out"),
        submitted(reviewer, berlin, "Theirs", when="2027-06-07T20:00"),
    ]
    work()
    assert [item["movable"] for item in days(author)["2027-06-07"]["items"]] == [False, False]
    errors = [move(author, draft, day="2027-07-01")["error"] for draft in drafts]
    assert ("is published" in errors[0], "Ask its author" in errors[1]) == (True, True)


def test_an_author_who_moves_an_approved_draft_earlier_is_told_that_it_waits(author, reviewer, berlin):
    draft = writing.create(author, berlin, Content.of("Hello"), when="2027-06-20T09:00")
    review.approve(reviewer, draft.pk)
    assert "waits for review. author moved it earlier" in move(author, draft, day="2027-06-10")["message"]


@pytest.mark.slow
def test_a_draft_is_dragged_to_a_day_a_slot_and_an_hour_and_moved_by_keyboard(open_page, author, sandbox):
    year = timezone.now().year + 1
    Slot.objects.create(
        account=sandbox, weekday=datetime(year, 6, 18, tzinfo=UTC).weekday(), time=time(16, 30)
    )
    draft = submitted(author, sandbox, "Hello", when=f"{year}-06-10T09:15")
    page = open_page(author, f"{CALENDAR}?date={year}-06-10", height=1100)
    entry, toast = page.locator(".entry"), page.locator("#toast")

    def lands(day, clock):
        expect(toast).to_contain_text(f"{day} Jun {year} at {clock}")
        expect(page.locator(f'[data-day="{year}-06-{day}"] .entry')).to_contain_text(clock)
        assert f"{fresh(draft).due_at:%d %H:%M}" == f"{day} {clock}"

    entry.drag_to(page.locator(f'[data-day="{year}-06-12"]'))
    lands(12, "09:15")
    page.get_by_role("button", name="Undo").click()
    lands(10, "09:15")
    entry.drag_to(page.locator(f'[data-day="{year}-06-18"] .slot'))
    lands(18, "16:30")

    page.goto(f"{CALENDAR}?view=week&date={year}-06-18")
    entry.drag_to(page.locator(f'[data-day="{year}-06-18"] .hour[data-time="07:00"]'))
    lands(18, "07:00")

    page.keyboard.press("Enter")
    page.get_by_label("Day", exact=True).fill("2020-01-01")
    page.keyboard.press("Enter")
    expect(page.locator("#move .error")).to_contain_text("is in the past")
    page.get_by_label("Day", exact=True).fill(f"{year}-06-18")
    page.get_by_label("Time (UTC)").fill("11:05")
    page.keyboard.press("Enter")
    lands(18, "11:05")
