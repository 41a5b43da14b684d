"""Who may approve, and what a new deny rule does about earlier approvals."""

import pytest

from social.models import Account, PolicyRule
from social.workflow.action_requests import deleting, requesting
from social.workflow.drafts import review
from tests.admin.setup.test_connect import CONNECT, come_back
from tests.support.drafts import configure, fresh, later, refused, submitted
from tests.support.mcp import McpAgent
from tests.support.worker import work

RULES = "/admin/social/policyrule/"


@pytest.fixture
def approved(agent, reviewer, sandbox):
    return lambda text: review.approve(
        reviewer, submitted(agent, sandbox, text, sensitive=True, when=later(hours=1)).pk
    )


def test_a_deny_rule_lists_what_it_matches_and_sends_back_the_chosen(owner, staff, author, approved):
    PolicyRule.objects.create(name="exception", priority=1, effect="allow", words="urgent")
    PolicyRule.objects.create(name="look", priority=2, effect="review")
    drafts = [approved(text) for text in ("Fares <b>up</b>", "Fares down", "Urgent fares", "Weather")]
    page = owner.submit(f"{RULES}add/", name="No fares", effect="deny", words="fares")
    assert [f">{each}</a>" in page for each in drafts] == [True, True, False, False]
    assert "Fares &lt;b&gt;up" in page
    path = f"{RULES}{PolicyRule.objects.get(effect='deny').pk}/matches/"
    assert staff(author).post(path, {"draft": drafts[1].pk}).status_code == 403
    assert "1 went back" in owner.press(path, draft=[drafts[0].pk, drafts[3].pk, "x"])
    assert [fresh(each).state for each in drafts] == ["pending", "scheduled", "scheduled", "scheduled"]


def test_a_changed_rule_does_the_same_for_requests(owner, agent, reviewer, sandbox):
    rule = PolicyRule.objects.create(name="No deletes", effect="review", action="delete")
    request = requesting.approve(reviewer, deleting.delete_post(agent, sandbox, "5").pk)
    assert f">{request}</a>" in owner.submit(f"{RULES}{rule.pk}/change/", effect="deny")
    owner.press(f"{RULES}{rule.pk}/matches/", request=request.pk)
    work()
    assert (fresh(request).state, fresh(request).approved_by) == ("pending", "")
    with refused("policy_error"):
        requesting.approve(reviewer, request.pk)


def test_only_staff_may_approve_is_preselected_on_connecting(owner, account, x, settings):
    settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET = x.client_id, x.client_secret
    ticked = 'name="staff_only" checked'
    assert ticked in owner.get(CONNECT).text
    assert ticked not in owner.get(f"{CONNECT}?account={account.pk}").text
    x.signed_in = x.add_user("second")
    come_back(owner, x.consent(owner.post(CONNECT, {"review_mode": "all", "staff_only": "on"})["Location"]))
    assert Account.objects.get(handle="second").staff_only


def test_an_agent_approves_only_where_it_may_and_is_marked(owner, agent, sandbox):
    bot = McpAgent("checker", "admin", "all")
    draft, request = (
        submitted(agent, sandbox, "Hello", sensitive=True),
        deleting.delete_post(agent, sandbox, "5"),
    )
    calls = {"approve_draft": {"draft_id": draft.pk}, "approve_request": {"request_id": request.pk}}
    owner.submit(f"/admin/social/account/{sandbox.pk}/change/", staff_only="on")
    for tool, arguments in calls.items():
        assert "Only staff may approve" in bot.error(tool, **arguments)["message"]
    configure(sandbox, staff_only=False)
    for tool, arguments in calls.items():
        result = bot.data(tool, **arguments)
        assert (result["approved_by"], result["reason"]) == (
            "agent:checker",
            "Approved by the agent checker.",
        )
    page = owner.get(f"/admin/social/draft/{draft.pk}/change/").text
    assert 'Approved by</dt><dd><bdi>checker</bdi> <span class="tag">agent' in page
    assert b"agent:checker" in owner.get("/admin/export/drafts/?format=csv").getvalue()
