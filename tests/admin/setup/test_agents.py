import json
import re
from html import unescape

import pytest
from django.urls import reverse

from social.models import Agent, AuditLog
from social.workflow.accounts import agents
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(db):
    return McpAgent()


@pytest.fixture
def page(bot):
    return reverse("admin:social_agent_change", args=[bot.row.pk])


def snippet(html, label):
    return unescape(re.search(f'aria-label="{label}">(.*?)</pre>', html, re.DOTALL)[1])


def test_an_agent_is_added_with_all_its_limits(owner, sandbox):
    limits = {"monthly_budget": "5", "hourly_limit": "3", "always_review": "on"}
    access = {"toolsets": ["drafts", "read"], "all_accounts": None, "accounts": [sandbox.pk]}
    owner.submit(reverse("admin:social_agent_add"), name="scribe", **limits, **access)
    row = Agent.objects.get()
    assert (row.profile, row.toolsets, row.accounts.get()) == ("write", ["drafts", "read"], sandbox)
    assert (row.monthly_budget, row.hourly_limit, row.always_review, row.all_accounts) == (5, 3, True, False)
    assert "accounts: @sandbox" in AuditLog.objects.get(verb="create_agent").note


def test_naming_accounts_while_all_are_allowed_is_refused(owner, page, sandbox):
    assert "Untick" in owner.submit(page, accounts=[sandbox.pk])


def test_a_change_binds_an_open_connection(owner, bot, page, sandbox):
    assert "x_post_tweet" in bot.tool_names()
    owner.submit(page, toolsets=["drafts"])
    assert "x_post_tweet" not in bot.tool_names()
    owner.submit(page, disabled="on")
    assert "disabled" in bot.error("get_spend")["message"]


@pytest.mark.parametrize("edit", [{"disabled": "on"}, {"always_review": "on"}, {"all_accounts": None}])
def test_tightening_an_agent_sends_its_unreviewed_drafts_back(owner, page, sandbox, schedule, edit):
    draft = schedule(sandbox)
    assert "1 draft went back to review" in owner.submit(page, **edit)
    draft.refresh_from_db()
    assert draft.state == "pending"


def test_a_page_opened_earlier_neither_enables_it_nor_restores_its_token(owner, page, administrator):
    opened = owner.form(page)
    Agent.objects.update(disabled=True)
    token = agents.issue_token(administrator, "writer")
    owner.submit(page, opened, hourly_limit="9", name="renamed")
    row = agents.holder_of(token)
    assert (row.name, row.disabled, row.hourly_limit) == ("writer", True, 9)


def test_a_token_is_shown_once_then_rotated_and_revoked(owner, bot, page):
    issue = reverse("admin:agent_token", args=[bot.row.pk])
    shown = owner.post(issue, {"replaces": ""})
    token = snippet(shown.text, "Token")
    server = json.loads(snippet(shown.text, "Configuration for HTTP"))["mcpServers"]["postdesk"]
    assert (server["url"], server["headers"]) == (
        "http://127.0.0.1:8000/mcp",
        {"Authorization": "Bearer ${POSTDESK_TOKEN}"},
    )
    assert "Bearer ${env:POSTDESK_TOKEN}" in snippet(shown.text, "Configuration for Cursor")
    assert "no-store" in shown["Cache-Control"]

    reloaded = owner.press(issue, replaces="")
    assert token not in reloaded + str(list(AuditLog.objects.values()))
    assert agents.holder_of(token) == bot.row

    second = snippet(owner.press(issue, replaces=re.search('"replaces" value="(.*?)"', reloaded)[1]), "Token")
    assert (agents.holder_of(token), agents.holder_of(second)) == (None, bot.row)
    owner.press(reverse("admin:agent_token_revoke", args=[bot.row.pk]))
    assert agents.holder_of(second) is None


def test_the_stdio_configuration_names_the_agent_and_the_data_folder(owner, page, settings):
    Agent.objects.update(profile="admin")
    server = json.loads(snippet(owner.get(page).text, "Configuration for stdio"))["mcpServers"]["postdesk"]
    assert server["args"][0].endswith("manage.py")
    assert server["args"][1:] == ["run_mcp", "--agent", "writer", "--profile", "admin"]
    assert server["env"] == {"POSTDESK_DATA_DIR": str(settings.POSTDESK_DATA_DIR)}


def test_the_list_and_the_page_show_its_spend(owner, bot, page, account):
    Agent.objects.update(monthly_budget=2)
    bot.data("x_post_tweet", text="Hello")
    assert "$0.015 of $2.00" in owner.get(reverse("admin:social_agent_changelist")).text
    assert "$0.015" in owner.get(page).text


def test_a_reviewer_sees_an_agent_and_gets_no_token(staff, reviewer, bot, page):
    assert "Issue a token" not in staff(reviewer).get(page).text
    assert staff(reviewer).get(page).status_code == 200
    assert staff(reviewer).post(reverse("admin:agent_token", args=[bot.row.pk])).status_code == 403
