from decimal import Decimal

import pytest
from django.urls import reverse

from social.models import AuditLog, Draft, PolicyRule, Price, SensitiveTerm
from tests.support.mcp import McpAgent

ADD = "/admin/social/policyrule/add/"
TRY = "/admin/social/policyrule/try/"


def test_a_new_rule_sends_back_only_the_drafts_that_it_matches(owner, sandbox, schedule):
    schedule(sandbox, "Our prices fall"), schedule(sandbox, "Good morning")
    assert "1 draft went back to review" in owner.submit(ADD, name="Money", words="prices\r\nrefund")
    assert "rule: Money" in Draft.objects.get(state="pending").reason
    assert "words: prices, refund" in AuditLog.objects.get(verb="create_policyrule").note


def test_deleting_a_rule_that_allowed_a_draft_sends_it_back(owner, sandbox, schedule):
    PolicyRule.objects.create(name="Everything")
    rule = PolicyRule.objects.create(name="Greetings", effect="allow", words="morning", priority=1)
    schedule(sandbox, "Good morning")
    said = owner.press(reverse("admin:social_policyrule_delete", args=[rule.pk]), post="yes")
    assert "1 draft went back to review" in said
    assert "words: morning" in AuditLog.objects.get(verb="delete_policyrule").note


def test_a_new_sensitive_term_sends_drafts_back(owner, sandbox, schedule):
    schedule(sandbox, "About the Merger")
    assert "1 draft went back" in owner.submit(reverse("admin:social_sensitiveterm_add"), term="merger")


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ({"link_domains": "https://example.com/page"}, "is not a domain"),
        ({"mentions": "@fine\r\nnot-a-handle"}, "is not a handle"),
        ({"from_hour": "9", "until_hour": "9"}, "two different hours"),
        ({"from_hour": "24"}, "less than or equal to 23"),
    ],
)
def test_a_condition_that_cannot_mean_what_it_says_is_refused(owner, condition, said):
    assert said in owner.submit(ADD, name="Odd", **condition)
    assert not PolicyRule.objects.exists()


def test_trying_a_text_names_the_rule_that_the_real_call_names(owner, sandbox):
    PolicyRule.objects.create(name="No <rivals>", effect="deny", link_domains="rival.example.com")
    text, rows = "See https://rival.example.com/x", AuditLog.objects.count()
    said = owner.press(TRY, text=text)
    assert all(part in said for part in ("Refused", "No &lt;rivals&gt;", "$0.20"))
    assert (AuditLog.objects.count(), Draft.objects.count()) == (rows, 0)
    assert "No <rivals>" in McpAgent().error("x_post_tweet", text=text)["message"]


def test_trying_a_text_takes_the_agent_and_the_local_hour_into_account(clock, owner, sandbox, agent):
    sandbox.time_zone = "Asia/Tokyo"
    sandbox.save()
    PolicyRule.objects.create(name="Nights", agent_id=agent.id, from_hour=22, until_hour=6)
    assert "Nights" in owner.press(TRY, text="Hi", agent=agent.id, hour=23)
    assert "Needs no review" in owner.press(TRY, text="Hi", agent=agent.id, hour=6)
    assert "Needs no review" in owner.press(TRY, text="Hi", hour=23)


def test_a_reviewer_can_try_a_reply_with_no_account_and_is_told_of_bad_input(staff, reviewer):
    assert "Waits for review" in staff(reviewer).press(TRY, text="Hi", reply_to="https://x.com/a/status/20")
    assert "is not a post id" in staff(reviewer).press(TRY, text="Hi", reply_to="twenty")


def test_an_edited_price_changes_estimates_and_none_is_added_or_deleted(owner):
    price = Price.objects.get(item="post")
    owner.submit(reverse("admin:social_price_change", args=[price.pk]), usd="0.03")
    assert Price.objects.get(item="post").usd == Decimal("0.03")
    assert "usd: 0.015 → 0.03" in AuditLog.objects.get(verb="change_price").note
    assert McpAgent().data("x_post_tweet_dry_run", text="Hi")["estimated_cost_usd"] == 0.03
    assert owner.get(reverse("admin:social_price_add")).status_code == 403
    assert owner.get(reverse("admin:social_price_delete", args=[price.pk])).status_code == 403


def test_stored_lists_with_commas_match_but_widen_no_allow_rule(owner, sandbox):
    PolicyRule.objects.create(name="Money", effect="deny", words="refund, $1,000")
    SensitiveTerm.objects.create(term="merger, layoffs")
    thanks = PolicyRule.objects.create(name="Thanks", effect="allow", words="thanks, cheers")
    assert "Refused" in owner.press(TRY, text="Win $1,000")
    assert "Needs no review" in owner.press(TRY, text="Only $1 today")
    assert "Waits for review" in owner.press(TRY, text="No layoffs")
    assert "Waits for review" in owner.press(TRY, text="Cheers", reply_to="20")
    owner.submit(reverse("admin:social_policyrule_change", args=[thanks.pk]))
    assert "Needs no review" in owner.press(TRY, text="Cheers", reply_to="20")


@pytest.mark.parametrize(
    ("typed", "said", "unsaid"),
    [
        ({}, "Deletes of any", "nothing through"),
        ({"words": "<b>"}, "replies to strangers", "Deletes"),
        ({"action": "like", "agent": "x"}, "Likes", "strangers"),
        ({"action": "delete", "words": "old"}, "nothing through", "Deletes"),
        ({"action": "raw"}, "always wait", "no review"),
    ],
)
def test_what_an_allow_rule_lets_through_is_said_without_saving_it(owner, typed, said, unsaid):
    page = owner.press(reverse("admin:rule_reach"), effect="allow", **typed)
    assert (said in page, unsaid in page, "<b>" in page) == (True, False, False)
    assert not PolicyRule.objects.exists()
