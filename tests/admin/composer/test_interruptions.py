"""In a browser, whatever interrupts the writer."""

import re
from types import SimpleNamespace

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from social.admin.composer import pages
from social.contract.content import Content
from social.models import Draft
from social.workflow.drafts import autosaves, writing
from tests.admin.composer.forms import ADD, edit_url
from tests.admin.composer.test_browser import HAND_OVER, press, save, texts
from tests.support import media_files as files

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("browser", "sandbox")]


def text(page):
    return page.get_by_label("Text of part 1")


def autosaved(page):
    expect(page.locator("#autosaved")).to_contain_text("Autosaved at")


def new_tab(page, path):
    tab = page.context.new_page()
    tab.goto(path)
    return tab


def sign_in(page, actor):
    page.locator("[name=username]").fill(actor.name)
    page.locator("[name=password]").fill("a password for tests")
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_work_survives_reload_back_and_a_closed_tab_until_it_is_discarded(open_page, author):
    page = open_page(author, ADD)
    text(page).evaluate(HAND_OVER, ["paste", "a.png", list(files.png())])
    page.get_by_label("Alt text of a.png").fill("A harbour")
    press(page, "+ Add to thread")
    page.keyboard.type("Two")
    page.reload()
    expect(page.get_by_label("Text of part 2")).to_have_value("Two")

    text(page).fill("One")
    page.get_by_role("link", name="Calendar").click()
    page.go_back()
    expect(text(page)).to_have_value("One")

    press(page, "Split a long text…")
    page.get_by_label("Text", exact=True).fill("An essay")
    page.close()
    page = new_tab(page, ADD)
    expect(text(page)).to_have_value("")
    page.get_by_role("link", name="Restore").click()
    expect(page.get_by_label("Text", exact=True)).to_have_value("An essay")
    press(page, "Cancel")
    expect(page.get_by_label("Alt text of a.png")).to_have_value("A harbour")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Discard")
    expect(page.locator(".attached")).to_have_count(0)
    assert (autosaves.copies_of(author).count(), Draft.objects.count()) == (0, 0)


def test_save_back_submit_is_one_draft_and_new_post_is_another(open_page, author):
    page = open_page(author, ADD)
    text(page).fill("First")
    save(page)
    page.go_back()
    expect(text(page)).to_have_value("First")
    text(page).fill("First, mended")
    with page.expect_navigation(url=re.compile("/change/$")):
        press(page, "Submit")
    page.get_by_role("link", name="New post").click()
    text(page).fill("Second")
    save(page)
    found = [(texts(each), each.state) for each in Draft.objects.order_by("pk")]
    assert found == [(["First, mended"], "scheduled"), (["Second"], "draft")]
    assert not autosaves.copies_of(author)


def test_two_tabs_on_one_draft_each_keep_their_own_words(open_page, author, sandbox):
    draft = writing.create(author, sandbox, Content.of("Start"))
    first = open_page(author, edit_url(draft))
    text(first).fill("Left")
    autosaved(first)
    second = new_tab(first, edit_url(draft))
    expect(second.locator("[name=restored]")).to_have_value("")
    text(second).fill("Right")
    autosaved(second)
    for page, words in ((first, "Left"), (second, "Right")):
        page.reload()
        expect(text(page)).to_have_value(words)


def test_words_and_files_wait_out_a_lost_connection(open_page, author, console_errors):
    page = open_page(author, ADD)
    page.context.set_offline(True)
    text(page).fill("In a tunnel")
    expect(page.locator("#autosaved")).to_contain_text("Kept in this browser only")
    text(page).evaluate(HAND_OVER, ["paste", "a.png", list(files.png())])
    expect(page.locator(".part-notes")).to_contain_text("a.png will be added")
    page.context.set_offline(False)
    expect(page.locator(".attached")).to_have_count(1)
    autosaved(page)

    page.context.set_offline(True)
    text(page).fill("In another tunnel")
    expect(page.locator("#autosaved")).to_contain_text("Kept in this browser only")
    page.close()
    page.context.set_offline(False)
    page = new_tab(page, ADD)
    expect(page.locator(".composer-copy")).to_contain_text("In another tunnel")
    page.get_by_role("link", name="Restore").click()
    save(page)
    [part] = Draft.objects.get().content().parts
    assert (part.text, len(part.media)) == ("In another tunnel", 1)
    console_errors[:] = [error for error in console_errors if "ERR_INTERNET_DISCONNECTED" not in error]


def test_work_outlasts_the_sign_in_and_is_not_shown_to_the_next_user(open_page, author, reviewer):
    page = open_page(author, ADD)
    Session.objects.all().delete()
    text(page).fill("Mine alone")
    expect(page.locator("#autosaved")).to_contain_text("You are signed out")
    other = new_tab(page, ADD)
    sign_in(other, reviewer)
    expect(page.locator("#autosaved")).to_contain_text("someone else's")
    text(other).fill("The reviewer's")
    autosaved(other)
    assert "Mine alone" not in other.content()
    assert [copy.excerpt for copy in autosaves.copies_of(reviewer)] == ["The reviewer's"]
    other.close()

    Session.objects.all().delete()
    page.reload()
    sign_in(page, author)
    expect(text(page)).to_have_value("Mine alone")


def test_a_reload_that_overtakes_its_autosave_ends_on_the_work(open_page, author, monkeypatch):
    """The copy arrives after the page has looked for it, but before it lists the others."""
    page, missed = open_page(author, ADD), []

    def find_too_early(actor, token):
        missed.append(token)
        monkeypatch.setattr(pages, "autosaves", autosaves)

    def lose_the_answer(route):
        answer = route.fetch()
        route.fulfill(response=answer) if missed else route.fulfill(json={"error": "No answer."})

    page.route("**/autosave/", lose_the_answer)
    text(page).fill("Just typed")
    expect(page.locator("#autosaved")).to_contain_text("No answer")
    monkeypatch.setattr(pages, "autosaves", SimpleNamespace(find=find_too_early))
    page.reload()
    expect(text(page)).to_have_value("Just typed", timeout=15_000)
    page.unroute_all(behavior="ignoreErrors")


def test_a_slow_reload_during_which_the_autosave_is_answered_ends_on_the_work(open_page, author, monkeypatch):
    page = open_page(author, ADD)
    text(page).evaluate("""(field) => {
        field.value = "Just typed";
        field.dispatchEvent(new Event("input", { bubbles: true }));
        window.dispatchEvent(new Event("beforeunload"));
    }""")
    autosaved(page)
    too_early = SimpleNamespace(find=lambda actor, token: monkeypatch.setattr(pages, "autosaves", autosaves))
    monkeypatch.setattr(pages, "autosaves", too_early)
    page.reload()
    expect(text(page)).to_have_value("Just typed", timeout=15_000)
