"""A real process is suspended inside a transaction."""

import signal

import psycopg
import pytest

from tests.support.fake_x import FakeX
from tests.support.installed import act
from tests.support.processes import Installation, wait_for

pytestmark = pytest.mark.slow

MAKE_DUE = """
from social.models import Draft
from social.workflow.core.locks import after

soon = after(2)
Draft.objects.update(scheduled_for=soon, due_at=soon, wake_at=soon)
"""
FREEZE = """
import os, signal
from social.models import Account
from social.workflow.core import locks

def save():
    with locks.locked_account(Account.objects.earliest("pk").pk) as account:
        account.drafts.update(tries=0)
        if not frozen:
            frozen.append(print("Frozen", flush=True))
            os.kill(os.getpid(), signal.SIGSTOP)
        Account.objects.filter(pk=account.pk).update(name="Woke")

frozen = []
locks.retry_save(save, "It woke")
print("Saved")
"""


def freeze(desk):
    process = desk.start("shell", "--no-imports", "-c", FREEZE)
    process.wait_for_output("Frozen")
    return process


def test_on_sqlite_health_the_banner_and_doctor_say_what_is_wrong():
    with Installation(database_server="", POSTDESK_WORKERS=1, POSTDESK_HEARTBEAT_SECONDS=0.5) as desk:
        desk.serve()
        staff = desk.sign_in()
        frozen = freeze(desk)
        report = wait_for(lambda: (answer := desk.health()).status_code == 503 and answer.json())
        assert (report["database"], "write lock" in report["detail"]) == ("locked", True)
        assert "write lock" in staff.get(f"{desk.url}/admin/social/draft/").text
        doctor = desk.run("doctor", check=False)
        assert (doctor.returncode, "write lock" in doctor.stdout) == (1, True)
        frozen.send_signal(signal.SIGCONT)
        wait_for(lambda: desk.health().ok)


@pytest.mark.postgresql
def test_on_postgresql_only_its_own_account_waits_and_not_for_long():
    with FakeX() as x, Installation(x, POSTDESK_WORKERS=1) as desk:
        desk.qcluster()
        act(
            desk,
            "from social.workflow.accounts import creation",
            "from social.workflow.core.locks import after",
            "creation.create_sandbox(actor)",
            "for account in Account.objects.all():",
            "    writing.create(actor, account, Content.of('Hello'), when=after(3600), submit=True)",
        )
        frozen = desk.start("shell", "--no-imports", "-c", MAKE_DUE + FREEZE)
        frozen.wait_for_output("Frozen")
        with psycopg.connect(desk.database_url, autocommit=True) as database:
            query = "SELECT state FROM social_draft ORDER BY account_id"

            def states():
                return [state for (state,) in database.execute(query)]

            assert wait_for(lambda: "published" in (now := states()) and now) == ["scheduled", "published"]
            wait_for(lambda: states() == ["published"] * 2)
        frozen.send_signal(signal.SIGCONT)
        frozen.wait_for_output("(?s)Trying the save again.*Saved")
        assert len(x.posts) == 1
