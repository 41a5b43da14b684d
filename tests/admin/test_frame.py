import pytest
from django.test import Client
from django.views.defaults import server_error
from playwright.sync_api import expect

from social.admin import frame
from tests.support.staff import client_of


@pytest.mark.slow
def test_a_visitor_signs_in_and_finds_the_menu(open_page, make_user):
    make_user("Author")
    page = open_page(None)
    page.get_by_label("Username").fill("author")
    page.get_by_label("Password").fill("a password for tests")
    page.get_by_role("button", name="Log in").click()
    page.get_by_text("Settings", exact=True).click()
    assert page.get_by_text("Signed in as author").is_visible()
    page.keyboard.press("Escape")
    assert not page.get_by_text("Signed in as author").is_visible()


def test_a_fault_gets_a_page_of_ours_that_needs_no_database(rf):
    answer = server_error(rf.get("/admin/"))
    assert (answer.status_code, "look at the draft before you try again" in answer.text) == (500, True)


def test_a_stale_form_says_that_nothing_was_done(author):
    answer = client_of(author, Client(enforce_csrf_checks=True)).post("/admin/social/draft/add/")
    assert (answer.status_code, "Nothing was done" in answer.text) == (403, True)


def test_logging_out_leads_to_the_sign_in_page(author):
    client = client_of(author)
    assert client.post("/admin/logout/").url == "/admin/login/"
    assert client.get("/admin/").status_code == 302


def test_the_menu_calls_each_list_by_its_title(administrator):
    client = client_of(administrator)
    links = client.get("/admin/").context["frame"].settings()
    assert "Failed sign-ins" in [link.label for link in links]
    assert [client.get(link.url).context["title"] for link in links] == [link.label for link in links]


@pytest.mark.slow
def test_the_header_is_one_row_at_every_width(open_page, make_user, monkeypatch):
    monkeypatch.setattr(frame, "waiting_count", lambda: "99+")
    page = open_page(make_user("Administrator", "w" * 150))
    for width in (360, 481, 1200, 1201, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.locator(".topbar").bounding_box()["height"] < 64
        expect(page.get_by_text("99+")).to_be_in_viewport(ratio=1)
        for control in page.locator(".topbar :is(a, summary, button):visible").all():
            expect(control).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.slow
def test_the_phone_menu_works_by_touch_and_by_keyboard(open_page, make_user):
    page = open_page(make_user("Administrator", "w" * 150), width=360, height=640, has_touch=True)
    menu, sections = page.locator(".topbar summary"), page.get_by_role("navigation", name="Sections")
    menu.tap()
    page.get_by_role("button", name="Toggle theme").tap()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.touchscreen.tap(5, 400)
    expect(sections).to_be_hidden()
    menu.tap()
    sections.get_by_role("link", name="Calendar").tap()
    page.wait_for_url("**/calendar/")

    menu.press("Enter")
    expect(sections.get_by_role("link", name="Calendar")).to_have_attribute("aria-current", "page")
    page.get_by_role("button", name="Log out").press("Tab")
    expect(sections).to_be_hidden()
    menu.press("Space")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**/admin/")
