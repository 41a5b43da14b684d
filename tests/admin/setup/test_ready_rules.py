import pytest

from social.contract.content import Content
from social.models import AuditLog, Draft, PolicyRule
from social.workflow.drafts import forecasts

READY = "/admin/social/policyrule/ready/"


@pytest.mark.parametrize(("rule", "text"), [("mentions", "Hi @someone"), ("links", "See example.com")])
def test_two_presses_add_one_rule(owner, sandbox, schedule, rule, text):
    matching, _ = schedule(sandbox, text), schedule(sandbox, "Good morning")
    assert f'name="rule" value="{rule}"' in owner.get("/admin/social/policyrule/").text
    assert "1 draft went back to review" in owner.press(READY, rule=rule)
    assert "already among the rules" in owner.press(READY, rule=rule)
    assert Draft.objects.get(state="pending") == matching
    assert PolicyRule.objects.count() == AuditLog.objects.filter(verb="create_policyrule").count() == 1


def test_it_never_softens_a_rule_that_denies(owner, agent, sandbox):
    PolicyRule.objects.create(name="No rivals", effect="deny", mentions="rival", priority=5000)
    owner.press(READY, rule="mentions")
    assert forecasts.dry_run(agent, sandbox, Content.of("Hi @rival")).verdict.rule == "No rivals"


def test_an_unknown_rule_and_a_reviewer_add_nothing(owner, staff, reviewer):
    assert "no such ready-made rule" in owner.press(READY, rule="other")
    assert staff(reviewer).post(READY, {"rule": "links"}).status_code == 403
    assert not PolicyRule.objects.exists()
