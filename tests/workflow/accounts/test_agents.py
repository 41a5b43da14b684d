import pytest

from social.contract.errors import PostdeskError
from social.contract.toolsets import DEFAULT_TOOLSETS, TOOLSETS
from social.models import Agent, AuditLog
from social.workflow.accounts import agents


def test_a_new_name_becomes_an_agent_once_and_has_no_limits_of_its_own(db):
    agent = agents.admit("claude")
    assert (agents.admit("claude"), agent.profile, agent.toolsets) == (agent, "", [])
    assert AuditLog.objects.filter(verb="create_agent").count() == 1


def test_closed_to_new_agents_only_known_names_connect(db, settings):
    known = agents.admit("known")
    settings.POSTDESK_OPEN_AGENTS = False
    assert agents.admit("known") == known
    with pytest.raises(PostdeskError, match="POSTDESK_OPEN_AGENTS"):
        agents.admit("stranger")


@pytest.mark.parametrize("name", ["", "two words", "-flag", "a" * 65, "line\n"])
def test_a_bad_name_is_refused(db, name):
    with pytest.raises(PostdeskError, match="cannot name an agent"):
        agents.admit(name)


def test_a_token_is_kept_only_as_a_hash_and_rotating_keeps_the_profile(administrator):
    old = agents.issue_token(administrator, "remote", "readonly")
    new = agents.issue_token(administrator, "remote")
    assert (agents.holder_of(old), agents.holder_of(new).profile) == (None, "readonly")
    assert new not in str([*Agent.objects.values(), *AuditLog.objects.values()])
    assert agents.holder_of(agents.issue_token(administrator, "fresh")).profile == "write"


def test_only_an_administrator_issues_tokens(reviewer):
    with pytest.raises(PostdeskError, match="may not manage"):
        agents.issue_token(reviewer, "remote")


@pytest.mark.parametrize(
    ("granted", "asked", "effective"),
    [
        ([], (), DEFAULT_TOOLSETS),
        ([], ("raw",), ("raw",)),
        (["lists"], (), ("lists",)),
        (["all"], (), TOOLSETS),
        (["drafts", "read"], ("drafts", "raw"), ("drafts",)),
        (["drafts"], ("raw",), ()),
    ],
)
def test_the_toolsets_that_staff_set_cap_the_flag(granted, asked, effective):
    assert agents.effective_toolsets(Agent(toolsets=granted), asked) == effective
