import io
import re

import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.test.utils import CaptureQueriesContext

from social.contract.content import Content
from social.models import Account, Alert, Stamp
from social.workflow.core import pauses
from social.workflow.delivery import holds
from social.workflow.drafts import writing
from social.workflow.worker import tasks
from tests.support.oauth import connect
from tests.support.processes import Installation


def doctor(*options):
    """What it printed, and its faults. It must fail exactly when it prints one."""
    output, failed = io.StringIO(), False
    try:
        call_command("doctor", *options, stdout=output)
    except CommandError:
        failed = True
    faults = re.findall(r"^fault +(.*)", output.getvalue(), re.MULTILINE)
    assert failed == bool(faults)
    return output.getvalue(), faults


def only_fault(*options):
    [fault] = doctor(*options)[1]
    return fault


def test_a_sound_installation_passes_with_no_write_and_no_call(db, x, settings):
    connect(x)
    tasks.write_heartbeat()
    settings.POSTDESK_ALERT_WEBHOOK = f"{x.url}/secret-path"
    with CaptureQueriesContext(connection) as queries:
        output, _ = doctor()
    topics = [
        "database",
        "migrations",
        "folders",
        "public URL",
        "keys",
        "encryption",
        "scopes",
        "worker",
        "alerts",
    ]
    assert re.findall(r"^ok +(public URL|\w+)", output, re.MULTILINE) == topics
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert (x.requests, list(settings.POSTDESK_DATA_DIR.iterdir())) == ([], [])
    assert "secret-path" not in output


def test_a_database_that_serve_would_refuse_as_newer_is_a_fault(db):
    MigrationRecorder(connection).record_applied("social", "9999_from_the_future")
    assert "newer Postdesk" in only_fault()


def test_a_copy_is_a_fault_before_its_first_start(sandbox):
    Stamp.objects.update_or_create(pk=1, defaults={"place": "elsewhere"})
    assert "next start pauses" in only_fault()
    assert not Account.objects.get().paused_at


def test_a_missing_worker_is_a_fault_once_a_draft_needs_one(sandbox, agent):
    output, faults = doctor()
    assert (faults, "qcluster" in output) == ([], True)
    writing.create(agent, sandbox, Content.of("Hello"), submit=True)
    assert "qcluster" in only_fault()


def test_partial_keys_are_a_fault(db, keys, settings):
    settings.TWITTER_ACCESS_SECRET = ""
    assert "Also set TWITTER_ACCESS_SECRET" in only_fault()


def test_a_wrong_encryption_key_is_a_fault(db, x, settings):
    connect(x)
    settings.POSTDESK_ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert "POSTDESK_ENCRYPTION_KEYS" in only_fault()


@pytest.mark.parametrize("missing", ["tweet.write", "offline.access"])
def test_a_missing_scope_is_named(db, x, missing):
    connect(x, {"tweet.read", "users.read", "tweet.write", "offline.access"} - {missing})
    assert missing in only_fault()


def test_a_folder_that_is_a_file_is_a_fault(db, settings):
    settings.POSTDESK_JOURNAL_DIR.touch()
    assert "POSTDESK_JOURNAL_DIR" in only_fault()


def test_plain_http_beyond_this_machine_is_warned_of(db, settings):
    settings.POSTDESK_PUBLIC_URL = "http://desk.example.com"
    assert "plain HTTP" in doctor()[0]


def test_alerts_that_cannot_arrive_are_a_fault(db, settings):
    settings.POSTDESK_EMAIL_ENABLED = True
    assert "POSTDESK_ALERT_EMAILS" in only_fault()
    settings.POSTDESK_ALERT_EMAILS = ["desk@example.com"]
    Alert.objects.create(cause="1", tries=1, error="Check EMAIL_URL.")
    assert "Check EMAIL_URL" in only_fault()


def test_a_pause_is_a_fault_unless_staff_chose_it(account, sandbox, reviewer):
    holds.pause(reviewer, sandbox.pk)
    holds.pause(reviewer, account.pk, pauses.Cause.BILLING, "Buy credits.")
    assert "Buy credits." in only_fault()


def test_online_says_the_cost_first_and_learns_user_level_and_tier(db, x, keys):
    output, faults = doctor("--online")
    assert output.startswith("Asking X, which will charge about $0.01.")
    learned = Account.objects.values_list("handle", "access_level", "detected_tier").get()
    assert (faults, learned) == ([], (x.user.username, "read-write", "Pay-per-use"))


def test_online_finds_keys_that_can_only_read(db, x, keys):
    x.user.access_level = "read"
    assert "can only read" in only_fault("--online")


def test_online_finds_keys_that_x_refuses(db, keys, settings):
    settings.TWITTER_ACCESS_SECRET = "wrong"
    assert "TWITTER_* keys" in only_fault("--online")


def test_online_reports_new_keys_that_x_refuses_once(account, settings):
    settings.TWITTER_ACCESS_SECRET = "wrong"
    assert "could not be checked" in only_fault("--online")


@pytest.mark.slow
def test_a_database_that_is_missing_broken_or_unreachable_gets_its_fix_and_no_traceback():
    def said():
        done = desk.run("doctor", "--online", check=False)
        assert (done.returncode, done.stderr.strip()) == (1, "CommandError: 1 fault found.")
        return done.stdout

    with Installation(database_server="") as desk:
        database = desk.data_dir / "postdesk.sqlite3"
        assert "no database" in said()
        assert not database.exists()
        database.touch()
        assert "not applied" in said()
        database.write_text("not a database, but long enough to have a header" * 10)
        assert "restore a backup" in said()
        desk.env["DATABASE_URL"] = "postgres://desk:marked-secret@127.0.0.1:1/desk"
        output = said()
        assert ("DATABASE_URL" in output, "marked-secret" in output) == (True, False)
