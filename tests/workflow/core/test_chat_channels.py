"""Chat channels, judged by what goes over the wire. `responses` stands in for every service."""

import json
import logging
import re
import subprocess
import sys
import threading

import pytest
import responses
from cryptography.fernet import Fernet

from social.models import Alert, AlertChannel, AuditLog
from social.provider import chat
from social.workflow.core import chat_channels
from social.workflow.gateway import vault
from social.workflow.install import doctor
from social.workflow.manage.configuration import send_test_alert
from tests.support.drafts import refused, run_for, submitted
from tests.support.processes import ROOT

NTFY = "ntfy://127.0.0.1:1/s3cret-topic"
DISCORD = f"discord://{'1' * 18}/s3cret{'t' * 58}"
ADDRESSES = [
    "https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/s3cretdnlazkcOXrIdevi7FQ",
    DISCORD,
    f"{DISCORD}?format=markdown",
    "workflows://127.0.0.1:1/abcdef/s3cret",
    "tgram://123456789:s3cret_hijklmnop/100",
    NTFY,
]
HOSTILE = "<!channel> @everyone <@&1> [click](https://a.example) <b>x</b> *bold*"


@pytest.fixture
def wire(db, settings):
    settings.POSTDESK_RETRY_SECONDS = 2
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        mock.post(re.compile(r"https://hooks\.slack"), body="ok")
        mock.post(re.compile(r"https://(?!hooks)|http://127\.0\.0\.1:1/"), json={"ok": True})
        yield mock


def strings(value):
    if isinstance(value, dict | list):
        return "\n".join(map(strings, value.values() if isinstance(value, dict) else value))
    return str(value)


def sent(wire):
    return [strings(json.loads(call.request.body)) for call in wire.calls]


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_post_s_text_arrives_inert_and_the_address_is_written_nowhere(
    wire, settings, agent, sandbox, clock, caplog, address
):
    caplog.set_level(logging.DEBUG)
    settings.POSTDESK_ALERT_URLS = [address]
    draft = submitted(agent, sandbox, HOSTILE, sensitive=True)
    run_for(clock, 61)
    [message] = sent(wire)
    assert ("everyone" in message, f"/admin/social/draft/{draft.pk}/change/" in message) == (True, True)
    live = ["@everyone", "<@&1>", "](", "s://a"] + ([] if address == NTFY else ["<!channel>", "<b>"])
    assert [markup for markup in live if markup in message] == []
    assert ("*bold*" in message) != (chat.service_of(address) in ("Discord", "Teams"))
    assert AuditLog.objects.get(verb="send_alert").note.startswith(f"By {chat.service_of(address)} (")
    assert "s3cret" not in f"{caplog.text}{[*AuditLog.objects.values(), *Alert.objects.values()]}"


def test_drafts_of_one_minute_make_one_chat_message_and_the_webhook_still_hears_at_once(
    wire, settings, agent, sandbox, clock
):
    settings.POSTDESK_ALERT_URLS, settings.POSTDESK_ALERT_WEBHOOK = [NTFY], "http://127.0.0.1:1/hook"
    for number in range(12):
        submitted(agent, sandbox, f"Post {number}", sensitive=True)
        run_for(clock, 2)
        assert len(wire.calls) == 1
    run_for(clock, 60)
    _, in_chat, the_rest = sent(wire)
    assert ("12 drafts are waiting" in in_chat, "And 2 more." in in_chat) == (True, True)
    assert "11 drafts are waiting" in the_rest
    assert AuditLog.objects.filter(verb="send_alert").count() == 24
    assert not Alert.objects.filter(wake_at__isnull=False).exists()


def test_each_channel_is_retried_on_its_own_and_follows_no_redirect(wire, settings, agent, sandbox, clock):
    settings.POSTDESK_ALERT_URLS = [NTFY, "ntfy://127.0.0.1:2/s3cret"]
    moved = wire.post("http://127.0.0.1:2/", status=307, headers={"Location": "http://127.0.0.1:1/"})
    submitted(agent, sandbox, "Hello", sensitive=True)
    run_for(clock, 86400)
    assert (moved.call_count, len(wire.calls)) == (8, 9)
    assert "ntfy (address 2 of POSTDESK_ALERT_URLS) did not get it" in doctor.examine()[-1].text


def test_a_service_that_hangs_is_given_up_on(wire, settings, administrator, monkeypatch):
    settings.POSTDESK_ALERT_URLS, over = ["ntfy://127.0.0.1:2/topic"], threading.Event()
    monkeypatch.setattr(chat, "DEADLINE_SECONDS", 0.2)
    wire.add_callback("POST", "http://127.0.0.1:2/", lambda _: (over.wait(30), (200, {}, "{}"))[1])
    error = send_test_alert(administrator).error
    over.set()
    assert "did not answer" in error


@pytest.mark.parametrize(
    ("address", "saying"),
    [
        ("syslog://s3cret", "not the address of"),
        ("discord://s3cret", "not a complete Discord"),
        (f"{DISCORD}?template=s3cret.json", "not allowed"),
        (f"{DISCORD}?image=no;%74emplate=s3cret.json", "not allowed"),
        (f"{NTFY} {NTFY}", "one address"),
        (NTFY, "private or local"),
        ("workflows://localhost:1/abcdef/s3cret", "private or local"),
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(wire, administrator, address, saying):
    with refused("invalid_input", saying) as caught:
        chat_channels.add(administrator, "", address)
    assert ("s3cret" in caught.value.message, AlertChannel.objects.count()) == (False, 0)


def test_a_stored_address_is_checked_again_before_each_message(wire, settings, administrator):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    chat_channels.add(administrator, "Desk", NTFY)
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    assert ("private or local" in send_test_alert(administrator).error, sent(wire)) == (True, [])


def test_stored_addresses_follow_a_new_key(wire, settings, administrator):
    row = chat_channels.add(administrator, "Desk", DISCORD)
    old, new = settings.POSTDESK_ENCRYPTION_KEYS, [Fernet.generate_key().decode()]
    settings.POSTDESK_ENCRYPTION_KEYS = new
    assert "s3cret" not in row.sealed_address
    assert "cannot be decrypted" in doctor.examine()[-1].text
    with refused("not_configured", "Nothing was changed. Discord (Desk)"):
        vault.rotate(administrator)
    settings.POSTDESK_ENCRYPTION_KEYS = new + old
    vault.rotate(administrator)
    settings.POSTDESK_ENCRYPTION_KEYS = new
    assert (send_test_alert(administrator).error, len(wire.calls)) == ("", 1)
    assert doctor.examine()[-1].text == "By Discord (Desk)."


@pytest.mark.slow
def test_no_process_loads_apprise_at_its_start():
    modules = "config.urls, mcp_bridge.server, social.workflow.worker.sweep"
    start = f"import sys, tests.settings, django; django.setup(); import {modules}"
    code = f"{start}; print('apprise' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "False\n"


def test_an_address_with_no_topic_is_not_taken_for_delivered(wire, settings, administrator):
    settings.POSTDESK_ALERT_URLS = ["ntfy://127.0.0.1:1/?mode=private"]
    assert ("Check its address" in send_test_alert(administrator).error, sent(wire)) == (True, [])
