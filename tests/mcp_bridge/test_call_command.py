import io
import json
import os
import signal

import pytest

from mcp_bridge import dispatch
from mcp_bridge.management.commands.call import Command
from social.models import Agent, AuditLog, Draft
from social.workflow.install import installation
from tests.support import media_files
from tests.support.processes import Installation, wait_for


@pytest.fixture
def call(transactional_db, sandbox, capsys, monkeypatch):
    """Gives the exit status and the result."""
    monkeypatch.setattr(installation, "prepare", lambda: None)

    def call(*words):
        status = 0
        try:
            Command().run_from_argv(["postdesk", "call", *words])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        result = json.loads(printed.out)
        assert printed.err.strip() == (result.get("error", result)["message"] if status else "")
        return status, result

    return call


@pytest.mark.parametrize("text", ["true", "007", '["a"]', "null", '@notes.txt a=b "c" $HOME\n\\n 🎉'])
def test_text_stays_text(call, text):
    status, result = call("create_draft", f"text={text}")
    assert (status, result["data"]["parts"][0]["text"], result["data"]["author"]) == (0, text, "agent:local")


def test_a_new_agent_is_on_record_as_made_by_this_command(call):
    call("list_drafts", "--agent", "nightly")
    assert AuditLog.objects.get(verb="create_agent").actor == "system:call"


def test_pairs_flags_and_json_mix_in_any_order(call, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b'{"tweets": ["One", "Two"]}')))
    _, result = call(
        "create_draft", "--agent", "ci", "submit=true", "--json", "-", "--json", '{"sensitive": true}',
        'poll_options=["Yes", "No"]',
    )  # fmt: skip
    draft = result["data"]
    assert (draft["author"], draft["state"], len(draft["parts"])) == ("agent:ci", "pending", 2)
    assert draft["parts"][0]["poll"]["options"] == ["Yes", "No"]
    assert call("get_draft", f"draft_id={draft['id']}")[1]["data"]["id"] == draft["id"]


def test_a_mistake_does_nothing_and_exits_with_1(call):
    mistakes = {
        "is not name=value": ["x_post_tweet", "text=Hello", "there"],
        "given twice": ["x_post_tweet", "text=Hello", "--json", '{"text": "Bye"}'],
        "not JSON": ["x_post_tweet", "text=Hello", "--json", "{"],
        "`text` holds": ["x_post_tweet", "text=\udcff"],
        "The nearest is x_post_tweet": ["x_post_twet", "text=Hello"],
        "cannot name an agent": ["x_post_tweet", "text=Hello", "--agent", ""],
    }
    for message, words in mistakes.items():
        status, result = call(*words)
        assert (status, message in result["error"]["message"]) == (1, True)
    status, result = call("twitter_create_tweet", "text=" + "word " * 99, "dry_run=false")
    assert (status, result["error_code"]) == (1, "TEXT_TOO_LONG")
    assert not Draft.objects.exists()


def test_the_agents_page_decides_and_caps_the_flags(call):
    Agent.objects.create(name="chief", profile="admin")
    Agent.objects.create(name="reader", profile="api-readonly")
    assert call("list_audit_log", "--agent", "chief")[0] == 0
    assert call("list_audit_log")[0] == 1
    assert call("list_audit_log", "--profile", "admin")[0] == 0
    assert call("list_audit_log", "--profile", "admin", "--agent", "reader")[0] == 1
    assert call("list_drafts", "--toolsets", "read")[0] == 1


def test_it_may_upload_a_file_of_this_machine(call, tmp_path):
    (tmp_path / "a.png").write_bytes(media_files.png())
    status, result = call("x_upload_media", f"file_path={tmp_path / 'a.png'}")
    assert (status, result["data"]["media_id"].isdigit()) == (0, True)


def test_a_signal_cancels_a_call_that_has_not_begun_and_the_result_says_so(call, monkeypatch):
    real = dispatch.call

    async def interrupted(*arguments, cancelled):
        os.kill(os.getpid(), signal.SIGTERM)
        wait_for(cancelled.is_set)
        return await real(*arguments, cancelled=cancelled)

    monkeypatch.setattr(dispatch, "call", interrupted)
    status, result = call("x_post_tweet", "text=Hello")
    assert (status, "cancelled" in result["error"]["message"], Draft.objects.exists()) == (1, True, False)


@pytest.mark.slow
def test_in_an_empty_data_folder_it_prints_only_the_result():
    with Installation(PYTHONIOENCODING="ascii") as desk:
        done = desk.run("call", "create_draft", "text=Hello", check=False)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (1, "not_configured")
