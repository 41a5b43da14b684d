import pytest
from cryptography.fernet import Fernet

from social.contract.errors import PostdeskError
from social.workflow.accounts import identity
from social.workflow.capabilities.problems import problems
from social.workflow.core import pauses
from social.workflow.delivery import holds
from social.workflow.manage import connecting
from social.workflow.worker import tasks


@pytest.fixture
def worker(account):
    tasks.write_heartbeat()


def only_problem():
    [problem] = problems()
    return problem


def test_a_sound_installation_has_none_and_asking_is_cheap(worker, django_assert_max_num_queries):
    with django_assert_max_num_queries(4):
        assert problems() == []


def test_a_worker_that_never_ran_and_one_that_stopped_are_told_apart(clock, db):
    assert "No worker has run yet" in only_problem().text
    tasks.write_heartbeat()
    clock.shift(3 * 3600 + 60)
    assert "3\N{NO-BREAK SPACE}hours ago" in only_problem().text


@pytest.mark.parametrize(("cause", "severity"), [("staff", "warning"), ("billing", "error")])
def test_a_pause_leads_to_its_account(worker, account, reviewer, cause, severity):
    holds.pause(reviewer, account.pk, pauses.Cause(cause), "The reason.")
    problem = only_problem()
    assert (problem.severity, problem.path) == (severity, f"/admin/social/account/{account.pk}/change/")
    assert "The reason." in problem.text


def test_partial_keys_name_the_missing_one(worker, settings):
    settings.TWITTER_API_SECRET = ""
    assert "Also set TWITTER_API_SECRET" in only_problem().text


def test_new_keys_that_x_refused_are_named(worker, settings):
    settings.TWITTER_ACCESS_SECRET = "wrong"
    with pytest.raises(PostdeskError):
        identity.bind_new_keys()
    assert "could not be checked" in only_problem().text


def test_an_account_whose_keys_no_worker_has_is_named(account, settings):
    for name in ("API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_SECRET"):
        setattr(settings, f"TWITTER_{name}", "")
    tasks.write_heartbeat()
    assert f"No running worker has the keys of {account}" in only_problem().text


def test_a_disconnected_account_is_one_problem_until_it_is_archived(connected, administrator):
    tasks.write_heartbeat()
    connecting.disconnect(administrator, connected.pk)
    assert "disconnected" in only_problem().text
    connected.archived = True
    connected.save(update_fields=["archived"])
    assert problems() == []


def test_connected_accounts_need_the_client_id(connected, settings):
    tasks.write_heartbeat()
    settings.TWITTER_CLIENT_ID = ""
    assert "TWITTER_CLIENT_ID" in only_problem().text


def test_a_wrong_encryption_key_shows_before_a_post_needs_the_token(connected, settings):
    tasks.write_heartbeat()
    settings.POSTDESK_ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert f"Nothing goes out for {connected}" in only_problem().text
