import html
import re

import pytest

from social.contract.actors import system
from social.models import Draft, Inbox
from social.workflow.accounts import creation
from tests.support.drafts import submitted
from tests.support.inbox import mention_on_x, mentioned
from tests.support.staff import client_of

PAGE = "/admin/inbox/"


def press(client, **fields):
    return client.post(PAGE, fields, follow=True).text


def test_the_page_shows_the_price_and_calls_nobody(account, x, author):
    client = client_of(author)
    mention_on_x(x, 2)
    assert "Fetch for up to $0.30" in client.get(PAGE).text
    assert "Nothing was read" in press(client, action="fetch", account=account.pk)
    assert not x.requests
    after = press(client, action="fetch", account=account.pk, usd="0.30")
    assert f"2 new mentions of {account}. That cost about $0.02." in after
    assert "Question 1" in after


def test_all_accounts_share_the_page_and_strangers_text_stays_text(
    sandbox, author, agent, django_assert_max_num_queries
):
    elsewhere, client = creation.create_sandbox(system("tests"), network="bluesky"), client_of(author)
    mentioned(sandbox, "<img src=x onerror=alert(1)>", content_warning="<b>Bold</b>")
    answered = mentioned(elsewhere, "From the sky")
    with django_assert_max_num_queries(100) as few:
        page = client.get(PAGE).text
    assert "&lt;img src=x" in page
    assert "&lt;b&gt;Bold" in page
    assert "From the sky" in page
    for number in range(4):
        mentioned(sandbox, f"More {number}")
    with django_assert_max_num_queries(len(few)):
        client.get(PAGE)
    assert "From the sky" not in client.get(PAGE, {"account": sandbox.pk}).text
    draft = submitted(agent, elsewhere, "Yes", reply_to=answered.post_id)
    assert "From the sky" not in client.get(PAGE).text
    assert f"/admin/social/draft/{draft.pk}/change/" in client.get(PAGE, {"state": "answered"}).text


def test_reply_opens_the_composer_on_that_account_and_post(sandbox, author, agent):
    elsewhere, client = creation.create_sandbox(system("tests"), network="mastodon"), client_of(author)
    mention = mentioned(elsewhere, visibility="direct")
    link = html.unescape(re.search(r'href="([^"]+)">Reply<', client.get(PAGE).text)[1])
    context = client.get(link).context
    fields = context["fields"]
    assert (context["account"], fields.reply_to, fields.visibility) == (elsewhere, mention.post_id, "direct")
    assert fields.parts[0].text == "@stranger "
    assert "Is it out?" in client.get(link).text
    submitted(agent, elsewhere, "Yes", reply_to=mention.post_id, visibility="direct")
    assert "Answer it again on purpose" in client.get(link).text
    assert "no such mention" in client.get(link + "99").text


def test_only_an_administrator_sets_the_schedule(sandbox, author, administrator):
    fields = {"action": "schedule", "account": sandbox.pk, "minutes": 60}
    press(client_of(author), **fields)
    assert not Inbox.objects.exists()
    assert "are fetched every hour" in press(client_of(administrator), **fields)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"action": "dismiss", "mention": "²"},
        {"action": "fetch", "account": 10**30},
        {"action": "fetch", "usd": "NaN"},
        {"action": "schedule"},
    ],
)
def test_a_bad_form_gets_an_error(sandbox, administrator, fields):
    assert 'class="error"' in press(client_of(administrator), **{"account": sandbox.pk} | fields)


@pytest.mark.slow
def test_dismiss_undo_and_reply_in_a_browser(open_page, sandbox, author):
    mention = mentioned(sandbox)
    page = open_page(author, PAGE, width=390)
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_role("heading", name="No open mentions").wait_for()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="Reply").click()
    page.locator("[name=text-0]").fill("It is")
    with page.expect_navigation(url=re.compile("/change/")):
        page.locator("button[value=submit]").click()
    assert Draft.objects.get().reply_to == mention.post_id
