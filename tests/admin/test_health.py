from django.db import OperationalError

from social.workflow.core import heartbeat
from social.workflow.worker import tasks


def test_it_follows_the_heartbeat(client, db, clock):
    assert client.get("/healthz").status_code == 503
    tasks.write_heartbeat()
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["worker"]) == (200, "ok")
    assert "no-store" in answer["Cache-Control"]
    clock.shift(heartbeat.stale_after().total_seconds() + 1)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["worker"]) == (503, "stale")


def test_a_database_that_is_down_is_reported_without_its_details(client, monkeypatch):
    def down():
        raise OperationalError("password authentication failed for user postdesk")

    monkeypatch.setattr("social.admin.health.worker_health", down)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["database"]) == (503, "down")
    assert "password" not in answer.text
