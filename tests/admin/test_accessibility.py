"""axe-core on every page of the admin. The addresses come from the site, so a new page is checked too."""

import re
from urllib.parse import urljoin

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings

from social.admin import calendar
from social.contract.content import Content, PartContent, Poll
from social.models import Agent, Slot
from social.workflow.accounts import creation
from social.workflow.drafts import review, writing
from social.workflow.inbox import fetching
from social.workflow.manage import connecting
from tests.admin.test_access import urls  # noqa: F401
from tests.support.authenticator import code_of
from tests.support.drafts import CREATE, later, submitted
from tests.support.fake_x import Drop, answers
from tests.support.groups import group_of
from tests.support.oauth import connect
from tests.support.oauth_client import OAuthClient
from tests.support.plans import published
from tests.support.staff import client_of
from tests.support.worker import work

pytestmark = pytest.mark.slow

# Width, colour scheme and axe's options. To save time, the second look has only the rules that looks can
# change, and the first leaves out "region", which is slow and never serious.
BY_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "button-name", "link-name"]
LOOKS = ((1280, "light", {"rules": {"region": {"enabled": False}}}), (360, "dark", {"runOnly": BY_LOOKS}))
RUN_AXE = """async (options) =>
    (await axe.run({ ...options, resultTypes: ["violations"], preload: false })).violations"""
# These answer a bare GET with a redirect or a refusal. `pages` reaches the first five in another way.
NO_PAGE_AT_ONCE = {
    *("login", "account_disconnect", "draft_bulk", "recovery_codes", "two_step_code"),
    *("connect_finish", "media_add", "media_remove", "autocomplete", "view_on_site"),
    "client_consent",  # `pages` opens it with a client's request
}
ADDED_OR_DELETED_BY_NOBODY = re.compile("_(add|delete)$")


@pytest.fixture
def week(x, account, agent, author, reviewer, administrator, sandbox):
    """Work in every state that has a look of its own, and accounts in good and bad health."""
    published(author, account, x, "We have shipped", later(hours=-30), impression_count=1234, like_count=7)
    x.fail(*CREATE, answers.DUPLICATE)
    failed = submitted(agent, account, "Said before")
    work()
    x.fail(*CREATE, Drop(stored=False))
    unconfirmed = submitted(agent, account, "Did it land?")
    work()
    poll = PartContent("When do you read us?", poll=Poll(("Morning", "Evening")))
    thread = Content((PartContent("Notes for @ann at https://example.com #launch"), poll))
    drafts = [failed, unconfirmed, writing.create(author, account, thread, when=later(hours=3))]
    drafts.append(submitted(agent, account, "Out tomorrow", when=later(days=1)))
    drafts.append(submitted(agent, account, "Too bold", sensitive=True))
    review.reject(reviewer, drafts[-1].pk, "Tone it down")
    drafts.append(
        writing.create(agent, account, Content.of("Too long"), submit=True, review=True, note="OK?")
    )
    review.request_changes(reviewer, drafts[-1].pk, "Shorter, please")
    review.submit(agent, drafts[-1].pk)
    x.add_post(x.add_user("reader"), f"@{account.handle} Is it out?")
    fetching.fetch_now(author, account, 1)
    others = [creation.create_sandbox(administrator, network=name) for name in ("bluesky", "mastodon")]
    drafts.append(group_of(agent, [sandbox, *others], submit=True, review=True, when=later(hours=5))[0])
    connecting.disconnect(administrator, connect(x, user=x.add_user("former")).pk)
    connected = connect(x, user=x.add_user("second"))
    Slot.objects.create(account=connected, weekday=2, time="09:00")
    return drafts, connected


def is_page(name, answer):
    if answer.status_code == 200:
        return answer["Content-Type"].startswith("text/html") and b"<html" in answer.content
    nobody_may = answer.status_code == 403 and ADDED_OR_DELETED_BY_NOBODY.search(name)
    assert answer.status_code == 405 or nobody_may or name in NO_PAGE_AT_ONCE, (
        f"{name} answers {answer.status_code}, so it is not checked. Give it a row in the `urls` fixture."
    )
    return False


def findings(page):
    found = set()
    page.evaluate(Axe().axe_script)
    page.add_style_tag(content="* { transition: none !important; }")  # or colours are read as they fade
    for width, scheme, options in LOOKS:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        found |= {
            f"{rule['id']} at {width} px, {scheme}: {node['html'][:120]}"
            for rule in page.evaluate(RUN_AXE, options)
            for node in rule["nodes"]
            if node["impact"] in ("serious", "critical")
        }
    return sorted(found)


def pages(page, actor, urls, week):  # noqa: F811
    """Shows each page in turn."""
    drafts, connected = week
    client = client_of(actor)
    addresses = [url for name, url in urls.items() if is_page(name, client.get(url))]
    addresses += [f"/admin/social/draft/{draft.pk}/change/" for draft in drafts]
    addresses += [f"/admin/social/draft/{drafts[0].pk}/{part}/" for part in ("follow-up", "terms")]
    addresses += [f"/admin/social/account/{connected.pk}/{part}/" for part in ("change", "disconnect")]
    addresses += [f"{urls['connect_account']}?account={connected.pk}"]
    addresses += [f"{urls['connect_account']}?network={name}" for name in ("bluesky", "mastodon")]
    addresses += [f"{urls['calendar']}?view={view}" for view in calendar.MOST_PER_DAY]
    asking = OAuthClient(actor)
    asking.connect(form={"agent": Agent.objects.first().pk})
    addresses += [asking.address(resource=None)]
    for address in addresses:
        assert page.goto(address).ok, address
        yield address

    page.goto(urls["social_draft_changelist"])
    for box in page.locator("[name=id]").all()[:3]:
        box.check()
    page.locator("select[name=action]").select_option("cancel")
    with page.expect_navigation():
        page.get_by_role("button", name="Continue").click()
    yield "a bulk action"

    page.goto(urls["import_drafts"])
    plan = {"name": "plan.csv", "mimeType": "text/csv", "buffer": b"text,date\nFine,\nBad,someday\n"}
    page.locator("[type=file]").set_input_files(plan)
    with page.expect_navigation():
        page.get_by_role("button", name="Preview").click()
    yield "an import's preview"

    page.goto(urls["social_agent_change"])
    with page.expect_navigation():
        page.get_by_role("button", name="Issue a token").click()
    page.locator(".topbar summary").click()
    yield "a new token, under the open menu"

    page.goto(urls["two_step_enrol"])
    page.locator("[name=code]").fill(code_of(re.search(r"secret=(\w+)", page.content())[1]))
    with page.expect_navigation():
        page.get_by_role("button", name="Turn on").click()
    assert urls["recovery_codes"] in page.url
    yield "recovery codes"

    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies(
        [{"name": name, "value": client_of(actor).cookies[name].value, "url": urljoin(page.url, "/")}]
    )
    page.goto("/admin/")
    assert urls["two_step_code"] in page.url
    yield "the second step"

    page.context.clear_cookies()
    page.goto(urls["login"])
    yield "signing in"


def test_axe_finds_nothing_serious_on_any_page(open_page, administrator, week, urls):  # noqa: F811
    page = open_page(administrator)
    found = {name: findings(page) for name in pages(page, administrator, urls, week)}
    assert not any(found.values()), "\n".join(f"{name}: {each}" for name in found for each in found[name])


def test_a_serious_fault_would_be_found(open_page):
    page = open_page(None)
    page.evaluate("document.body.append(document.createElement('button'))")
    assert "button-name at 360 px, dark: <button></button>" in findings(page)
