"""The pages under Settings, used with Back, reload and double presses."""

import pytest
from playwright.sync_api import expect

from social.models import AuditLog, PolicyRule
from tests.support.authenticator import code_of

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("width", [1280, 390])]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press_twice(page, name):
    """The second press comes while the first is on its way."""
    with page.expect_navigation():
        button(page, name).evaluate("button => { button.click(); setTimeout(() => button.click(), 20) }")


def test_two_step_sign_in_is_required_set_up_used_and_reset(open_page, administrator, make_user, width):
    page = open_page(administrator, "/admin/auth/user/", width=width)
    shows(page, "It is optional")
    press_twice(page, "Require it of all staff")
    key = page.get_by_label("Key", exact=True).inner_text()
    page.reload()
    page.get_by_label("six-digit").fill("1")
    button(page, "Turn on").click()
    shows(page, "That code is wrong")
    page.get_by_label("six-digit").fill(code_of(key))
    press_twice(page, "Turn on")
    page.reload()
    shows(page, "Save them now")
    codes = page.get_by_label("Recovery codes").inner_text().split()
    press_twice(page, "I have saved them")
    shows(page, "It is required.")
    page.go_back()
    shows(page, "You have 10 recovery codes")
    assert codes[0] not in page.content()

    visitor = open_page(None, "/admin/calendar/", width=width)
    visitor.get_by_label("Username").fill(administrator.name)
    visitor.get_by_label("Password:").fill("a password for tests")
    button(visitor, "Log in").click()
    shows(visitor, "Enter your code")
    visitor.go_back()
    visitor.reload()
    visitor.get_by_label("Code from your").fill(codes[0])
    press_twice(visitor, "Sign in")
    assert visitor.url.endswith("/admin/calendar/")
    assert not AuditLog.objects.filter(status="error").exists()

    second = open_page(make_user("Administrator", "second"), "/admin/auth/user/", width=width)
    second.get_by_label("six-digit").fill(code_of(second.get_by_label("Key", exact=True).inner_text()))
    button(second, "Turn on").click()
    button(second, "I have saved them").click()
    second.get_by_role("link", name=administrator.name, exact=True).click()
    second.get_by_role("link", name="Reset two-step sign-in").click()
    shows(second, "This forgets the app")
    press_twice(second, "Reset")
    visitor.reload()
    expect(button(visitor, "Log in")).to_be_visible()


def test_a_reactivated_user_signs_in_afresh(open_page, administrator, author, width):
    old = open_page(author, width=width)
    page = open_page(administrator, f"/admin/auth/user/{author.id}/change/", width=width)
    for active in (False, True):
        page.get_by_label("Active", exact=True).set_checked(active)
        press_twice(page, "Save and continue editing")
    old.reload()
    expect(button(old, "Log in")).to_be_visible()


def test_a_rule_says_what_it_lets_through_before_it_is_saved(open_page, administrator, width):
    page = open_page(administrator, "/admin/social/policyrule/add/", width=width)
    page.get_by_label("Name").fill("Thanks")
    page.get_by_label("Effect").select_option("allow")
    shows(page, "Deletes of any")
    page.get_by_label("Words").fill('thanks, "yes, please"')
    shows(page, "must hold “thanks” or “yes, please”")
    page.get_by_role("link", name="Policy rules").last.click()
    shows(page, "None yet.")
    page.go_back()
    shows(page, "replies to strangers")
    assert not PolicyRule.objects.exists()
    press_twice(page, "Save")
    shows(page, "says “thanks” or “yes, please”")


def test_two_slots_move_along(open_page, administrator, sandbox, width):
    for time in ("09:00", "10:00"):
        sandbox.slots.create(weekday=0, time=time)
    page = open_page(administrator, f"/admin/social/account/{sandbox.pk}/change/", width=width)
    page.locator("[name=slots-0-time]").fill("10:00")
    page.locator("[name=slots-1-time]").fill("11:00")
    press_twice(page, "Save")
    shows(page, "changed successfully")
    page.go_back()
    page.reload()
    expect(page.locator("[name=slots-1-time]")).to_have_value("11:00")
    notes = AuditLog.objects.filter(verb="change_slot").values_list("note", flat=True)
    assert sorted(notes) == ["Monday 09:00 → Monday 10:00", "Monday 10:00 → Monday 11:00"]
