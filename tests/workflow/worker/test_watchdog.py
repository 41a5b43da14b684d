from types import SimpleNamespace

import pytest
from django.db import OperationalError

from social.models import Draft, Heartbeat
from social.workflow.core import heartbeat
from social.workflow.delivery import claims
from social.workflow.worker import watchdog
from tests.support.drafts import later, submitted


@pytest.fixture
def wait(db, monkeypatch):
    """Lets more than the allowed silence pass on the watchdog's own clock."""
    own_clock = SimpleNamespace(now=0, monotonic=lambda: own_clock.now)
    monkeypatch.setattr(watchdog, "time", own_clock)

    def wait():
        own_clock.now += heartbeat.stale_after().total_seconds() + 1

    return wait


def test_only_its_own_heartbeat_counts(wait):
    dog = watchdog.Watchdog("here:1")
    assert not dog.is_stuck()
    wait()
    Heartbeat.objects.create(worker="here:1", seen_at=later())
    assert not dog.is_stuck()
    wait()
    Heartbeat.objects.create(worker="there:1", seen_at=later())
    assert dog.is_stuck()


def test_a_send_in_flight_is_waited_for_until_its_lease_ends(wait, sandbox, agent):
    dog = watchdog.Watchdog("here:1")
    claims.take(agent, sandbox.pk, submitted(agent, sandbox, "Slow").pk)
    wait()
    assert not dog.is_stuck()
    Draft.objects.update(wake_at=later(seconds=-1))
    assert dog.is_stuck()


def test_a_database_outage_is_not_held_against_the_worker(wait, monkeypatch):
    def down(*args):
        raise OperationalError

    dog = watchdog.Watchdog("here:1")
    wait()
    with monkeypatch.context() as outage:
        outage.setattr("django.db.models.QuerySet.first", down)
        outage.setattr(watchdog, "connection", SimpleNamespace(close=lambda: None))
        assert not dog.is_stuck()
    assert not dog.is_stuck()


def test_a_lock_that_shuts_out_readers_does_not_blind_it(wait, monkeypatch):
    def locked(*args):
        raise OperationalError("database is locked")

    dog = watchdog.Watchdog("here:1")
    monkeypatch.setattr("django.db.models.QuerySet.first", locked)
    monkeypatch.setattr(watchdog, "connection", SimpleNamespace(close=lambda: None))
    assert not dog.is_stuck()
    wait()
    assert dog.is_stuck()


def test_a_worker_is_given_time_to_start(wait, settings):
    settings.POSTDESK_HEARTBEAT_SECONDS, settings.POSTDESK_X_TIMEOUT = 1, 2
    dog = watchdog.Watchdog("here:1")
    wait()
    assert not dog.is_stuck()
