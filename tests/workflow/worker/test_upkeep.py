from django.contrib.sessions.models import Session
from django.utils.module_loading import import_string
from django_q.models import Schedule, Task

from social.models import Alert, Heartbeat
from social.workflow.install import installation
from social.workflow.worker import upkeep
from tests.support.drafts import later


def test_there_is_one_schedule_of_each_however_often_set_up_runs(db, caplog):
    installation.prepare()
    installation.prepare()
    assert sorted(Schedule.objects.values_list("schedule_type", flat=True)) == [
        Schedule.DAILY,
        Schedule.HOURLY,
    ]
    for schedule in Schedule.objects.all():
        import_string(schedule.func)()
    assert "Upkeep failed" not in caplog.text


def test_old_rows_go_and_recent_or_undelivered_ones_stay(db):
    for name, moment in (("old", later(days=-100)), ("new", later(hours=1))):
        Heartbeat.objects.create(worker=name, seen_at=moment)
        Alert.objects.create(cause=name, created_at=moment, wake_at=None)
        Task.objects.create(id=name, name=name, started=moment, stopped=moment, success=False)
        Session.objects.create(session_key=name, expire_date=moment)
    Alert.objects.create(cause="undelivered", created_at=later(days=-100))
    upkeep.daily()
    for model in (Heartbeat, Task, Session):
        assert list(model.objects.values_list("pk", flat=True)) == ["new"]
    assert set(Alert.objects.values_list("cause", flat=True)) == {"new", "undelivered"}


def test_one_failing_job_does_not_stop_the_next(db, monkeypatch, caplog):
    monkeypatch.setattr(upkeep.DAILY[0], lambda: 1 / 0)
    Heartbeat.objects.create(worker="old", seen_at=later(days=-100))
    upkeep.daily()
    assert "ZeroDivisionError" in caplog.text
    assert not Heartbeat.objects.exists()
