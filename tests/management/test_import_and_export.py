import json

import pytest
from django.core.management import CommandError, call_command

from social.management.commands import import_drafts
from social.models import AuditLog, Draft
from tests.support.plans import stored_texts

pytestmark = pytest.mark.usefixtures("clock", "sandbox")


@pytest.fixture
def plan(tmp_path):
    path = tmp_path / "plan.csv"
    path.write_bytes('\ufefftext,date,time\r\n"Two\r\nlines",08/09/2027,09:00\r\n'.encode())
    return str(path)


def test_an_ambiguous_date_is_named_and_an_answer_imports_it_once(plan, capsys):
    with pytest.raises(CommandError, match="Nothing was imported") as caught:
        call_command("import_drafts", plan)
    error = capsys.readouterr().err
    assert caught.value.returncode == 1
    assert (error.startswith("Row 2: The date '08/09/2027'"), "--day-first" in error) == (True, True)
    for said in ("Imported 1 draft.", "Imported 0 drafts. 1 already here."):
        call_command("import_drafts", plan, "--day-first")
        assert capsys.readouterr().out.splitlines()[-1] == said
    assert (stored_texts(), Draft.objects.get().scheduled_for.month) == ([["Two\nlines"]], 9)


def test_a_dry_run_writes_nothing_and_progress_stays_out_of_its_json(plan, capsys, monkeypatch):
    monkeypatch.setattr(import_drafts, "_PROGRESS_SECONDS", -1)
    before = AuditLog.objects.count()
    call_command("import_drafts", plan, "--month-first", "--dry-run", "--json")
    printed = capsys.readouterr()
    assert json.loads(printed.out)["drafts"][0]["scheduled_for"] == "2027-08-09T09:00:00Z"
    assert (printed.err, Draft.objects.count(), AuditLog.objects.count()) == (
        "Checking rows: 0 of 1\n",
        0,
        before,
    )


def test_a_missing_file_is_one_error_in_json_too(tmp_path, capsys):
    with pytest.raises(CommandError, match="Check its path"):
        call_command("import_drafts", str(tmp_path / "nothing.csv"), "--json")
    assert [error["row"] for error in json.loads(capsys.readouterr().out)["errors"]] == [None]


def test_exports_go_to_standard_output_or_a_file(plan, tmp_path, capsys):
    call_command("import_drafts", plan, "--day-first")
    capsys.readouterr()
    call_command("export_drafts", "--state", "draft", "--account", "@sandbox")
    assert capsys.readouterr().out.startswith("id,account,state")
    call_command("export_audit", "--output", tmp_path / "log.json", "--action", "import")
    assert [entry["note"] for entry in json.loads((tmp_path / "log.json").read_text())] == [
        "Row 2 of plan.csv"
    ]


def test_an_export_that_cannot_be_made_says_why(tmp_path):
    with pytest.raises(CommandError, match="Choose another --output"):
        call_command("export_drafts", "--output", tmp_path / "no" / "folder.csv")
    with pytest.raises(CommandError, match="Use one of: sandbox"):
        call_command("export_audit", "--account", "nobody")


def test_flags_map_and_dismiss_columns_and_give_a_time(tmp_path):
    path = tmp_path / "plan.csv"
    path.write_text("text,Go live,Board\nHello,2027-07-01,https://example.com/board\n")
    for flags, saying in [
        ([], "'Go live' holds times.*'Board' holds links.*--ignore-column"),
        (["--column", "when=Go live"], "FIELD=NAME"),
        (["--default-time", "25:00"], "HH:MM"),
    ]:
        with pytest.raises(CommandError, match=saying):
            call_command("import_drafts", path, *flags)
    call_command(
        "import_drafts", path, "--column=date=Go live", "--ignore-column=Board", "--default-time=8:30"
    )
    assert f"{Draft.objects.get().scheduled_for:%F %R}" == "2027-07-01 08:30"
