import pytest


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
