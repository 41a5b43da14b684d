"""Programs written against a release keep working: its names resolve, and take the arguments they took."""

import inspect
import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

import pytest

from social import moved
from social.contract.actors import Profile
from social.contract.content import Content
from social.contract.errors import invalid
from social.models import Agent, AuditLog
from social.workflow.core.actors import agent_actor
from social.workflow.gateway import spend

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

# What each release offered. For 0.1.0, that is what its admin, commands and tools used of the workflow,
# and the paths that it stored or configured.
# A callable has its parameters, with = after an optional one and * before those that need their name.
RELEASED = [
    pytest.param(path, parameters, id=f"{file.stem.removesuffix('-names')}:{path}")
    for file in sorted(Path(__file__).parent.glob("releases/*-names.json"))
    for path, parameters in json.loads(file.read_text()).items()
]


@pytest.mark.parametrize(("path", "parameters"), RELEASED)
def test_a_released_name_takes_its_released_arguments(path, parameters):
    module, name = path.rsplit(".", 1)
    found = getattr(import_module(module), name)
    if parameters is None:
        return
    positional, _, named = (each.split() for each in parameters.partition("*"))
    signature = inspect.signature(found)
    every = [each.rstrip("=") for each in positional + named]
    assert list(signature.parameters)[: len(positional)] == every[: len(positional)]
    signature.bind(**dict.fromkeys(every))
    signature.bind(**dict.fromkeys(each for each in positional + named if not each.endswith("=")))


@pytest.mark.parametrize("new", sorted(set(moved.MOVED.values())))
def test_every_row_leads_somewhere(new):
    assert resolve_name(f"social.workflow{new}" if new.startswith(".") else new)


def test_an_old_program_runs_and_is_told_where_the_names_went(agent, reviewer, sandbox):
    def program():
        from social.workflow.changes.deleting import delete_post

        from social.workflow import audit
        from social.workflow.accounts import lookup, pauses
        from social.workflow.delivery import immediate
        from social.workflow.drafts import previews

        account = lookup.presume(agent)
        assert previews.preview(agent, account, Content.of("Hello")).would_go_out
        draft = immediate.post_now(agent, account, Content.of("Hello"))
        assert delete_post(agent, account, draft.parts.get().tweet_id).state == "done"
        pauses.pause(reviewer, account.pk)
        assert pauses.resume(reviewer, account.pk) == 0
        audit.record_error(agent, "refuse", invalid("No."))

    with pytest.warns(DeprecationWarning, match="has moved to") as told:
        program()
    assert AuditLog.objects.latest("pk").note == "No."
    assert {each.filename for each in told} == {__file__}
    assert "has moved to social.workflow.action_requests.deleting.delete_post" in str(told[0].message)


def test_the_contract_keeps_what_it_no_longer_uses():
    actor, error = agent_actor(Agent(name="writer"), Profile.WRITE, "x_post_tweet"), invalid("No.")
    with pytest.warns(DeprecationWarning, match="Actor.aside"):
        assert (actor.aside().tool, actor.aside().name) == ("", "writer")
    assert error.audited is False
    error.audited = True
    assert error.audited is True


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ImportError):
        from social.workflow.spend import nothing  # noqa: F401
    with pytest.raises(ImportError):
        import_module("social.workflow.changes.nothing")


def test_importing_everything_from_an_old_path_brings_its_names():
    names = {}
    exec("from social.workflow.spend import *; from social.workflow.results import *", names)
    assert {"prices", "Budget", "refresh_due"} <= names.keys()


def test_a_mock_under_an_old_path_takes_effect_and_is_undone():
    real = spend.prices
    with patch("social.workflow.spend.prices") as mock:
        assert spend.prices is mock
    assert spend.prices is real


def test_a_monkeypatch_under_an_old_path_is_undone_layer_by_layer():
    from social.workflow import spend as old

    real = spend.prices
    try:
        with pytest.MonkeyPatch.context() as outer:
            outer.setattr(old, "prices", "outer")
            with pytest.MonkeyPatch.context() as inner:
                inner.setattr(old, "prices", "inner")
                assert spend.prices == "inner"
            assert spend.prices == "outer"
        assert spend.prices is real
    finally:
        spend.prices = real
