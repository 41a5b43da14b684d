import json

import pytest
import responses
from django.contrib.auth.models import User
from django.core import mail
from filelock import FileLock

from social.models import Alert
from tests.support.drafts import fresh, run_for, submitted
from tests.support.worker import take_tasks, work

HOOK = "http://127.0.0.1:1/services/a-secret-path"


@pytest.fixture
def hook(settings, reviewer):
    settings.POSTDESK_ALERT_WEBHOOK, settings.POSTDESK_EMAIL_ENABLED = HOOK, True
    settings.POSTDESK_RETRY_SECONDS = 2
    User.objects.update(email="desk@example.com")
    with responses.RequestsMock() as mock:
        yield mock


def test_one_cause_gives_one_email_and_one_message_with_a_link(hook, agent, sandbox, make_user):
    hook.post(HOOK)
    User.objects.filter(pk=make_user("Author").pk).update(email="author@example.com")
    draft = submitted(agent, sandbox, "Hello", sensitive=True)
    [deliver] = take_tasks()
    deliver()
    deliver()
    work()
    [email], [call] = mail.outbox, hook.calls
    link = f"http://127.0.0.1:8000/admin/social/draft/{draft.pk}/change/"
    assert (email.to, link in email.body, link in json.loads(call.request.body)["text"]) == (
        ["desk@example.com"],
        True,
        True,
    )
    assert email.subject == f"[Postdesk] Draft {draft.pk} for @sandbox (sandbox) is waiting for review"


def test_mentions_and_markup_in_a_post_are_defused(hook, agent, sandbox):
    hook.post(HOOK)
    submitted(agent, sandbox, "<!channel> @here <https://a.example|click> & *bold*", sensitive=True)
    work()
    message = json.loads(hook.calls[0].request.body)
    assert "&lt;!channel&gt; @\u200bhere &lt;https://a.example|click&gt; &amp; *bold*" in message["text"]
    assert message["mrkdwn"] is False


def test_only_the_channel_that_failed_is_retried(hook, agent, sandbox, clock):
    hook.post(HOOK, status=500)
    hook.post(HOOK)
    submitted(agent, sandbox, "Hello", sensitive=True)
    run_for(clock, 60)
    assert (len(mail.outbox), len(hook.calls), Alert.objects.get().error) == (1, 2, "")


def test_a_dead_webhook_blocks_no_post_and_is_given_up_on_without_naming_its_address(
    hook, agent, sandbox, clock, caplog
):
    submitted(agent, sandbox, "Waits", sensitive=True)
    draft = submitted(agent, sandbox, "Goes")
    run_for(clock, 86400)
    alert = Alert.objects.get()
    assert (fresh(draft).state, len(hook.calls), alert.wake_at) == ("published", 8, None)
    assert "Check POSTDESK_ALERT_WEBHOOK" in alert.error
    assert "a-secret-path" not in alert.error + caplog.text


def test_while_one_worker_delivers_the_others_stay_free(hook, agent, sandbox, clock, settings):
    hook.post(HOOK)
    submitted(agent, sandbox, "Hello", sensitive=True)
    with FileLock(settings.POSTDESK_DATA_DIR / "alerts.lock"):
        work()
    assert (mail.outbox, Alert.objects.get().tries) == ([], 0)
    run_for(clock, 3)
    assert len(mail.outbox) == 1
