import pytest

from social.contract.actors import system
from social.workflow.core import pauses
from social.workflow.delivery import holds, immediate
from social.workflow.manage import pausing
from tests.support.drafts import fresh, submitted, texts_on
from tests.support.worker import work


@pytest.fixture
def held(agent, account):
    draft = submitted(agent, account, "Hello")
    holds.pause(system("x"), account.pk, pauses.Cause.CREDENTIALS)
    assert fresh(draft).state == "held"
    return draft


def test_resuming_releases_at_once(held, reviewer, account):
    assert (pausing.resume(reviewer, account.pk), fresh(held).state) == (1, "scheduled")


def test_a_pause_that_lifts_itself_is_followed_by_the_worker(held, account, x):
    pauses.clear_flag(system("x"), account.pk, only=pauses.Cause.CREDENTIALS)
    work()
    assert texts_on(x) == ["Hello"]


def test_with_no_worker_looking_at_the_draft_releases_it(held, agent, account):
    pauses.clear_flag(system("x"), account.pk, only=pauses.Cause.CREDENTIALS)
    assert immediate.catch_up(agent, held.pk).state == "scheduled"


def test_a_new_pause_before_the_worker_comes_keeps_it_held(held, reviewer, account, x):
    pauses.clear_flag(system("x"), account.pk, only=pauses.Cause.CREDENTIALS)
    holds.pause(reviewer, account.pk)
    work()
    assert (fresh(held).state, fresh(held).wake_at, x.posts) == ("held", None, [])
