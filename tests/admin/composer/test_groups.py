"""Writing once for X, Bluesky and Mastodon."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from social.contract.content import Content
from social.contract.networks import NETWORKS
from social.models import Account, Draft, Slot
from social.workflow.accounts import creation
from social.workflow.drafts import groups, review, writing
from tests.admin.composer.forms import ADD, Form, edit_url
from tests.support.drafts import later
from tests.support.worker import work


@pytest.fixture
def trio(sandbox, administrator):
    others = [creation.create_sandbox(administrator, network=name) for name in list(NETWORKS)[1:]]
    Account.objects.update(review_mode=Account.ReviewMode.STANDARD)
    return list(Account.objects.filter(pk__in=[sandbox.pk, *(each.pk for each in others)]).order_by("pk"))


def ticked(*accounts):
    return {"account": accounts[0].pk, "also": [each.pk for each in accounts[1:]]}


def on(account, **values):
    return {f"a{account.pk}-{name}": value for name, value in values.items()}


def own(account, text):
    return on(account, follows=[], text_0=text)


def stored(*names):
    return list(Draft.objects.order_by("pk").values_list(*names, flat=len(names) == 1))


def texts():
    return [draft.content().parts[0].text for draft in Draft.objects.order_by("pk")]


@pytest.fixture
def group(author, trio):
    contents = [Content.of("Shared"), Content.of("Its own"), Content.of("Shared")]
    return groups.create(author, list(map(groups.Member, trio, contents)), when=later(days=1))


def test_one_form_makes_a_draft_for_each_account_with_what_its_tab_says(author, trio):
    _, bluesky, mastodon = trio
    typed = ticked(*trio) | own(bluesky, "Blue") | on(mastodon, content_warning="Tea", visibility="unlisted")
    assert Form(author).press("submit", text_0="Hello", language="de", **typed).status_code == 302
    assert texts() == ["Hello", "Blue", "Hello"]
    assert stored("language", "content_warning", "visibility", "state") == [
        ("", "", "", "scheduled"),
        ("de", "", "", "scheduled"),
        ("de", "Tea", "unlisted", "scheduled"),
    ]
    assert len(set(stored("group")) - {""}) == 1


def test_each_tab_counts_in_its_own_way_and_says_what_its_network_lacks(author, trio):
    typed = ticked(*trio) | on(trio[2], content_warning="Tea")
    answer = Form(author).ask("check", text_0="日本語", option_0=["Yes", "No"], language="ja", **typed)
    assert [(tab["counts"], tab["limits"], tab.get("unready")) for tab in answer["tabs"].values()] == [
        ([6], [280], None),
        ([6], [280], False),
        ([3], [300], True),
        ([6], [500], False),
    ]
    for_x, for_bluesky, _ = answer["regions"]["outlook"].split("data-shown-on")[1:]
    assert "X has no choice of language" in for_x
    assert "X has no content warnings" in for_x
    assert "will go out" not in for_x
    assert "Bluesky has no polls" in for_bluesky
    assert "$" not in for_bluesky
    assert re.findall(r"look-(\w+)", answer["regions"]["preview"]) == list(NETWORKS)


def test_if_one_needs_review_every_tab_says_so_and_all_wait(author, trio):
    form, typed = Form(author), ticked(*trio) | on(trio[1], sensitive="on") | {"text_0": "Hello"}
    assert form.ask("check", **typed)["regions"]["outlook"].count("will wait for review") == 3
    form.press("submit", **typed)
    assert stored("state") == ["pending"] * 3


def test_unfinished_work_is_saved_but_a_refused_submit_leaves_nothing(author, trio):
    form = Form(author)
    form.press("submit", text_0="a" * 290, **ticked(trio[2], *trio[:2]))
    assert f"For {trio[0]}" in form.errors[0]
    assert not Draft.objects.exists()
    form.press("save", when="2020-01-01T09:00")
    assert texts() == ["a" * 290] * 3
    assert {at.year for at in stored("scheduled_for")} == {2020}


def test_a_form_that_is_sent_again_makes_no_second_group(author, trio):
    form = Form(author)
    for _ in range(2):
        form.press("save", text_0="One", **ticked(*trio[:2]))
    assert texts() == ["One", "One"]
    form.press("submit", text_0="Two", **ticked(trio[0], trio[2]))
    assert list(zip(texts(), stored("state"), strict=True)) == [
        ("Two", "scheduled"),
        ("One", "cancelled"),
        ("Two", "scheduled"),
    ]


def test_one_time_is_one_moment_in_every_zone(reviewer, trio):
    Account.objects.filter(pk=trio[1].pk).update(time_zone="Asia/Tokyo")
    Form(reviewer).press("approve", text_0="Hi", when=f"{later(days=2):%Y-%m-%dT09:00}", **ticked(*trio))
    assert len(set(stored("scheduled_for", "state"))) == 1
    Slot.objects.create(account=trio[2], weekday=2, time="10:30")
    form = Form(reviewer, edit_url(Draft.objects.get(account=trio[1])))
    assert "The next free slot is" in form.ask("check", next_slot="on")["regions"]["time"]
    form.press("save", next_slot="on")
    assert {(at.minute, state) for at, state in stored("scheduled_for", "state")} == {(30, "scheduled")}


def test_any_member_opens_the_group_and_a_tab_can_follow_again(author, trio, group):
    form, before = Form(author, edit_url(group[1])), stored("content_hash", "scheduled_for")
    assert (form.values["text-0"], form.values[f"a{trio[1].pk}-text-0"]) == (["Shared"], ["Its own"])
    form.press("save")
    assert stored("content_hash", "scheduled_for") == before
    Form(author, edit_url(group[2])).press("save", text_0="New")
    assert texts() == ["New", "Its own", "New"]
    Form(author, edit_url(group[0])).press("save", when="", **on(trio[1], follows="on"))
    assert (texts(), stored("scheduled_for")) == (["New"] * 3, [None] * 3)


def test_an_account_can_be_added_to_a_draft(author, trio):
    draft = writing.create(author, trio[0], Content.of("Hello"), when=later(days=1))
    Form(author, edit_url(draft)).press("submit", also=trio[2].pk)
    assert texts() == ["Hello"] * 2
    assert len(set(stored("group", "state", "scheduled_for"))) == 1


def test_editing_revives_no_cancelled_member(author, group):
    review.cancel(author, group[2].pk)
    form = Form(author, edit_url(group[0]))
    assert "is cancelled. Changes here do not reach it" in form.html
    form.press("submit", text_0="New")
    assert stored("state") == ["scheduled", "scheduled", "cancelled"]


def test_a_group_that_went_out_meanwhile_is_not_changed(reviewer, group):
    form = Form(reviewer, edit_url(group[0]))
    Form(reviewer, edit_url(group[1])).press("publish_now")
    work()
    form.press("submit", text_0="Late")
    assert stored("state") == ["published"] * 3
    assert form.values["text-0"] == ["Late"]


def test_a_conflict_shows_the_account_whose_draft_differs(author, reviewer, group):
    form = Form(author, edit_url(group[0]))
    writing.edit(reviewer, group[2].pk, Content.of("Theirs"))
    form.press("save", text_0="Mine")
    assert texts() == ["Shared", "Its own", "Theirs"]
    assert re.findall(r"Someone changed .* on (\w+) while", form.html) == ["Mastodon"]
    assert "<del>Theirs</del><ins>Mine</ins>" in form.html
    form.press("save")
    assert texts() == ["Mine", "Its own", "Mine", "Theirs"]


def test_an_account_that_joined_meanwhile_is_shown_before_anything_is_submitted(author, trio):
    draft = writing.create(author, trio[0], Content.of("Hello"))
    form = Form(author, edit_url(draft))
    Form(author, edit_url(draft)).press("save", also=trio[1].pk, **own(trio[1], "Unseen"))
    form.press("submit")
    assert (stored("state"), form.values[f"a{trio[1].pk}-text-0"]) == (["draft"] * 2, ["Unseen"])
    form.press("submit")
    assert stored("state") == ["scheduled"] * 2


def test_the_autosaved_copy_holds_the_tabs(author, trio):
    form = Form(author)
    assert form.type(**ticked(*trio), **own(trio[1], "Only here"), **on(trio[2], content_warning="Tea"))[
        "kept"
    ]
    Form(author, form.address).press("save", text_0="Hello")
    assert (texts(), stored("content_warning")) == (["Hello", "Only here", "Hello"], ["", "", "Tea"])


@pytest.mark.slow
def test_the_tabs_in_a_browser(open_page, author, trio):
    page = open_page(author, ADD, width=390)
    text, tab = page.locator(".part-text:visible"), lambda name: page.get_by_role("tab", name=name)
    text.fill("Hello")
    for network in ("Bluesky", "Mastodon"):
        page.get_by_role("checkbox", name=f"on {network}").check()
    tab("All accounts").focus()
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(text).to_have_value("Hello")
    text.fill("Hello, sky")
    expect(tab("Bluesky")).to_contain_text(re.compile("10 / 300.*Own text", re.S))
    page.get_by_role("checkbox", name="Follow the shared text").check()
    expect(text).to_have_value("Hello")
    page.get_by_role("button", name="Undo").click()
    tab("All accounts").click()
    text.fill("Hello, all")
    tab("Mastodon").click()
    page.get_by_role("textbox", name="Content warning").fill("Tea")
    expect(page.locator("#preview .post:visible")).to_contain_text(re.compile("Tea.*Hello, all", re.S))
    expect(page.locator("#autosaved")).to_contain_text("Autosaved at")
    page.reload()
    tab("Bluesky").click()
    expect(text).to_have_value("Hello, sky")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    found = Axe().run(page).response["violations"]
    assert [rule["id"] for rule in found if rule["impact"] in ("serious", "critical")] == []

    with page.expect_navigation(url=re.compile("/change/$")):
        page.get_by_role("button", name="Save draft").click()
    page.go_back()
    expect(page.get_by_role("heading", name="Edit draft")).to_be_visible()
    with page.expect_navigation(url=re.compile("/change/$")):
        page.get_by_role("button", name="Submit").click()
    assert texts() == ["Hello, all", "Hello, sky", "Hello, all"]
    assert stored("state", "content_warning") == [("scheduled", ""), ("scheduled", ""), ("scheduled", "Tea")]
