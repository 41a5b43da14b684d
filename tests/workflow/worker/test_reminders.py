from social.models import Alert
from social.workflow.worker import tasks
from tests.support.drafts import configure, later, submitted


def reminders():
    tasks.beat()
    return list(Alert.objects.filter(title__contains="still waits").values_list("title", flat=True))


def test_a_pending_draft_alerts_once_ahead_of_its_time(agent, sandbox, clock):
    submitted(agent, sandbox, "Approved", when=later(hours=3))
    configure(sandbox, review_mode="all")
    submitted(agent, sandbox, "For now", when="now")
    draft = submitted(agent, sandbox, "Pending", when=later(hours=3))
    assert reminders() == []
    for _ in range(2):
        clock.shift(2.1 * 3600)
        assert reminders() == [f"{draft} for {sandbox} is due soon and still waits for review"]


def test_a_time_that_passed_with_no_worker_alerts_too(agent, sandbox, clock):
    configure(sandbox, review_mode="all")
    submitted(agent, sandbox, "Pending", when=later(hours=3))
    clock.shift(86400)
    [title] = reminders()
    assert "past its time" in title
