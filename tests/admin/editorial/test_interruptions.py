"""The desk in a browser, while sign-ins end, the network drops and drafts change."""

import re

import pytest
from playwright.sync_api import expect

from social.contract.content import Content
from social.models import Draft, Part
from social.workflow.drafts import review, scheduling, writing
from tests.admin.editorial.pages import DRAFTS, REVIEW, page_of
from tests.support.drafts import fresh

pytestmark = pytest.mark.slow


def sign_in_by(link):
    with link.page.context.expect_page() as opened:
        link.click()
    tab = opened.value
    tab.get_by_label("Username").fill("reviewer")
    tab.get_by_label("Password").fill("a password for tests")
    tab.keyboard.press("Enter")
    tab.get_by_role("heading", name="You are signed in").wait_for()
    tab.close()


@pytest.mark.parametrize("on_review", [True, False])
def test_a_note_outlasts_an_outage_and_a_sign_in(open_page, reviewer, waiting, console_errors, on_review):
    draft = waiting("Hello")
    page = open_page(reviewer, REVIEW if on_review else page_of(draft))
    page.get_by_text("Reject…").click()
    page.get_by_label("Note for the author").fill("My long thoughts")
    reject = page.get_by_role("button", name="Reject", exact=True)
    page.context.set_offline(True)
    reject.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.context.clear_cookies()
    reject.click()
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    sign_in_by(page.get_by_role("link", name="Sign in again"))
    reject.click()
    page.get_by_text("is rejected").wait_for()
    assert fresh(draft).review_note == "My long thoughts"
    console_errors[:] = [each for each in console_errors if "ERR_INTERNET_DISCONNECTED" not in each]


def test_a_run_of_presses_stops_at_a_changed_card(open_page, reviewer, waiting):
    draft = waiting("What I read")
    page = open_page(reviewer, REVIEW)
    page.keyboard.type("rA thought")
    page.keyboard.press("Escape")
    writing.edit(waiting.agent, draft.pk, Content.of("Something else"))
    review.submit(waiting.agent, draft.pk)
    page.keyboard.press("a")
    page.get_by_text("This is the new version").wait_for()
    page.keyboard.type("aaa")
    assert (page.locator("[aria-busy=true], .decided").count(), fresh(draft).state) == (0, "pending")
    expect(page.get_by_placeholder("Why not?")).to_have_value("A thought")
    page.get_by_role("button", name="Approve and post now").click()
    page.locator(".decided").wait_for()
    assert fresh(draft).state == "scheduled"


def test_a_drag_that_fails_says_so_and_goes_back(open_page, reviewer, waiting, console_errors):
    draft = waiting("Mine", when="2090-06-10T09:15")
    waiting("Neighbour", when="2090-06-12T09:17")
    page = open_page(reviewer, "/admin/calendar/?date=2090-06-10", height=1100)
    entry, toast = page.locator(f'[data-draft="{draft.pk}"]'), page.locator("#toast")

    def drag():
        entry.drag_to(page.locator('[data-day="2090-06-12"] .day-head'))

    def fails(saying, day=10):
        with page.expect_request(re.compile(r"calendar/\?date")):
            drag()
        expect(toast).to_contain_text(re.compile(f"Not moved.*{saying}"))
        expect(page.locator(f'[data-day="2090-06-{day}"] .entry')).to_contain_text("Mine")
        assert fresh(draft).due_at.day == day

    page.context.set_offline(True)
    fails("cannot be reached")
    page.context.set_offline(False)
    page.context.clear_cookies()
    fails("signed out")
    sign_in_by(toast.get_by_role("link", name="Sign in"))
    page.route("**/move/", lambda route: route.fulfill(status=500), times=1)
    drawn = entry.element_handle()
    fails("had an error")
    drawn.wait_for_element_state("hidden")
    scheduling.schedule(reviewer, draft.pk, "2090-06-11T09:15")
    fails("was changed", day=11)
    drag()
    expect(toast).to_contain_text("within five minutes")
    expect(toast).to_have_class(re.compile("is-warning"))
    assert fresh(draft).due_at.day == 12
    console_errors[:] = [each for each in console_errors if "Failed to load resource" not in each]


def test_searching_exporting_and_approving_in_bulk(open_page, reviewer, waiting):
    timed, timeless = waiting("Café at nine", when="2090-01-01T09:00"), waiting("CAFE whenever")
    waiting("Tea")
    page = open_page(reviewer, DRAFTS)
    page.get_by_label("Search").fill("cafè")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(2)
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert re.findall("Café|CAFE|Tea", download.value.path().read_text()) == ["Café", "CAFE"]
    page.get_by_label("Select all on this page").check()
    page.get_by_label("What to do with the selected drafts").select_option("approve_for")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_label("Keep their times")).to_be_checked()
    page.get_by_label("Date and time").fill("2095-01-01T09:00")
    page.get_by_role("button", name="Approve and schedule").click()
    page.get_by_text("is approved and goes out").wait_for()
    assert [fresh(draft).due_at.year for draft in (timed, timeless)] == [2090, 2095]


def test_home_and_a_fruitless_look_tell_the_truth(open_page, reviewer, waiting, unconfirmed):
    lost, half = unconfirmed(stored=False), waiting("One", "Two")
    Part.objects.filter(draft=half, index=0).update(tweet_id="123")
    Draft.objects.filter(pk=half.pk).update(state="cancelled", begun=True, reason="At 2090-01-01T09:00:00Z.")
    page = open_page(reviewer)
    section = page.locator("section", has_text="Half posted")
    expect(section).to_contain_text("1 of 2 parts posted")
    expect(section).to_contain_text("At Sun 1 Jan 2090 at 09:00 (UTC).")
    page.goto(page_of(lost))
    page.get_by_role("button", name="Look for it again").click()
    expect(page.locator(".messagelist .warning")).to_contain_text("still unconfirmed")


def test_a_second_press_while_the_page_loads_sends_nothing(open_page, reviewer, sent):
    page = open_page(reviewer, page_of(sent("Once")))
    with page.expect_navigation():
        stopped = page.get_by_role("button", name="Use again").evaluate(
            """button => {
                const submits = [];
                addEventListener("submit", event => submits.push(event), { capture: true });
                button.click();
                button.click();
                return submits.map(event => event.defaultPrevented);
            }"""
        )
    assert (stopped, Draft.objects.count()) == ([False, True], 2)


def test_the_notice_over_a_phones_header_can_be_dismissed(open_page, reviewer, waiting):
    page = open_page(reviewer, page_of(waiting("Hello")), width=390)
    page.context.clear_cookies()
    page.get_by_role("button", name="Approve and post now").click()
    page.get_by_role("alert").get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_breadcrumb_on_a_stock_page_can_be_clicked(open_page, administrator, account):
    page = open_page(administrator, f"/admin/social/account/{account.pk}/history/")
    page.locator(".breadcrumbs").get_by_role("link", name="Accounts").click()
    expect(page.get_by_role("heading", name="Accounts")).to_be_visible()
