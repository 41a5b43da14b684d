import pytest
from playwright.sync_api import expect

from social.models import Account, Draft
from social.workflow.accounts import agents
from social.workflow.core import addresses
from social.workflow.drafts import review
from tests.support.mcp import McpAgent
from tests.support.worker import work

pytestmark = pytest.mark.slow


def test_an_account_is_connected_at_the_consent_page_and_posts(
    open_page, live_server, administrator, x, settings
):
    settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET = x.client_id, x.client_secret
    # The browser is signed in on localhost, and X sends it back to 127.0.0.1.
    addresses.remember_local_url(live_server.url.replace("localhost", "127.0.0.1"))
    page = open_page(administrator, "/admin/social/account/")
    page.get_by_role("main").get_by_role("link", name="Connect account").click()
    x.redirect_uris = [page.get_by_label("Callback address").inner_text()]
    page.get_by_label("Bookmarks").check()
    page.get_by_role("button", name="Continue to X").click()
    page.get_by_role("button", name="Authorize app").click()
    expect(page.get_by_text(f"Connected @{x.user.username}")).to_be_visible()
    assert Account.objects.get().scopes.filter(scope="bookmark.write").exists()

    assert McpAgent().data("x_post_tweet", text="Hello from OAuth 2.0")["routed_to_approval"]
    review.approve(administrator, Draft.objects.get().pk)
    work()
    assert [post.text for post in x.posts] == ["Hello from OAuth 2.0"]
    assert x.calls("POST", "/2/tweets")[0].headers["authorization"] == f"Bearer {x.grants[0].access_token}"


def test_a_slot_is_added_on_a_phone(open_page, administrator, sandbox):
    page = open_page(administrator, f"/admin/social/account/{sandbox.pk}/change/", width=390)
    page.get_by_text("Add another Slot").click()
    page.locator("[name=slots-0-weekday]").select_option("Friday")
    page.locator("[name=slots-0-time]").fill("17:30")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("changed successfully")).to_be_visible()
    assert str(sandbox.slots.get()) == "Friday 17:30"


def test_a_new_token_is_copied_with_one_click(open_page, administrator, agent):
    clipboard = ["clipboard-read", "clipboard-write"]
    page = open_page(administrator, f"/admin/social/agent/{agent.id}/change/", permissions=clipboard)
    page.get_by_role("button", name="Issue a token").click()
    page.wait_for_url("**/token/")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert agents.holder_of(page.evaluate("navigator.clipboard.readText()")).pk == agent.id
