"""Real processes, real files: what `backup` and `restore` do, and how a copy gives itself away."""

import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import psycopg
import pytest

from tests.support.fake_x import FakeX
from tests.support.installed import act, approving, refusal
from tests.support.processes import Installation

pytestmark = pytest.mark.slow

CAUSE = "print(Account.objects.get().pause_cause or 'running')"
RESUME = "pausing.resume(actor, Account.objects.get().pk)"
EVERY_ROW = """
import json
from django.contrib.auth.models import Group
models = (Draft, Part, MediaFile, Price, Event, Group.permissions.through)
rows = [list(model.objects.order_by("pk").values()) for model in models]
print(json.dumps(rows, default=str, sort_keys=True))
"""
ADD_PICTURE = (
    "from django.core.files.uploadedfile import SimpleUploadedFile as File",
    "from social.workflow.media import library",
    "from tests.support.media_files import png",
    "library.add_upload(actor, Account.objects.get(), File('a.png', png()))",
)


@pytest.fixture(scope="module")
def saved():
    """A backup taken while `serve` ran, with one draft due that then went out."""
    with FakeX() as x, Installation(x, database_server="") as desk:
        desk.serve("--no-worker")
        act(desk, approving("Once"), *ADD_PICTURE)
        desk.run("backup", "saved.zip")
        act(desk, "work()")
        yield x, desk, desk.folder / "saved.zip"


@pytest.fixture
def empty(saved):
    with Installation(saved[0], database_server="") as desk:
        yield desk


def contents(folder, pattern):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


def test_a_restore_brings_everything_back_and_posts_nothing_twice(saved, empty):
    x, original, archive = saved
    empty.run("restore", archive)
    for pattern in ("secret_key", "encryption_keys", "media/**/*"):
        assert contents(empty.data_dir, pattern) == contents(original.data_dir, pattern) != {}
    assert b'"submit"' in b"".join(contents(empty.data_dir, "logs/*").values())
    assert {stat.S_IMODE(path.stat().st_mode) for path in (archive, empty.data_dir / "secret_key")} == {0o600}
    printed = act(empty, CAUSE, RESUME, "work()", "print(Part.objects.get().tweet_id)")
    assert printed.split() == ["restored", x.posts[0].id]
    assert len(x.calls("POST", "/2/tweets")) == 1


def test_a_running_installation_and_an_existing_backup_are_never_overwritten(saved):
    _, original, archive = saved
    assert "Stop serve" in refusal(original, "restore", archive, "--replace")
    assert "already exists" in refusal(original, "backup", archive)
    assert "could not be written" in refusal(original, "backup", "no/such/folder.zip")
    assert "no folder" in refusal(original, "backup", "backups-not-mounted/")


def test_replacing_needs_the_flag_and_keeps_what_was_there(saved, empty):
    act(empty, approving("Here before"))
    assert "--replace" in refusal(empty, "restore", saved[2])
    empty.run("restore", saved[2], "--replace")
    assert empty.python("print(Part.objects.get().text)") == "Once"
    (aside,) = empty.data_dir.glob("backups/replaced-*")
    with closing(sqlite3.connect(aside / "postdesk.sqlite3")) as db:
        assert db.execute("SELECT text FROM social_part").fetchall() == [("Here before",)]
    assert (aside / "encryption_keys").exists()


def test_a_damaged_archive_changes_nothing(saved, empty):
    whole = saved[2].read_bytes()
    (empty.folder / "cut.zip").write_bytes(whole[: len(whole) // 2])
    (empty.folder / "flipped.zip").write_bytes(whole[:2000] + bytes(16) + whole[2016:])
    with zipfile.ZipFile(empty.folder / "foreign.zip", "w") as foreign:
        foreign.writestr("notes.txt", "Hello")
    for name in ("cut.zip", "flipped.zip", "foreign.zip"):
        assert "not a sound backup" in refusal(empty, "restore", name)
    assert "could not be restored" in refusal(empty, "restore", "missing.zip")
    assert {path.name for path in empty.data_dir.iterdir()} == {
        "secret_key",
        "encryption_keys",
        "in-use.lock",
    }


@pytest.mark.postgresql
def test_an_installation_moves_to_postgresql_in_its_own_folder_and_back(saved):
    x, _, archive = saved
    with Installation(x) as desk:
        server, desk.env["DATABASE_URL"] = desk.database_url, ""
        desk.run("restore", archive)
        before = desk.python(EVERY_ROW)
        desk.run("backup", "sqlite.zip")

        desk.env["DATABASE_URL"] = server
        assert "no installation" in refusal(desk, "backup")
        assert "--replace" in refusal(desk, "restore", "sqlite.zip")
        desk.run("restore", "sqlite.zip", "--replace")
        assert not (desk.data_dir / "postdesk.sqlite3").exists()  # or it could be started, and post too
        assert desk.python(EVERY_ROW) == before
        desk.run("backup", "postgresql.zip")

        desk.env["DATABASE_URL"] = ""
        desk.run("restore", "postgresql.zip", "--replace")
        assert desk.python(EVERY_ROW) == before


@pytest.mark.postgresql
def test_a_restore_over_postgresql_pauses_keeps_what_was_there_and_is_all_or_none():
    with FakeX() as x, Installation(x) as desk:
        desk.python("")
        desk.run("backup", "saved.zip")
        act(desk, approving("Written since"))
        with psycopg.connect(desk.database_url):
            assert "connected" in refusal(desk, "restore", "saved.zip", "--replace")

        with zipfile.ZipFile(desk.folder / "saved.zip") as archive:
            stored, mark = archive.extract("postdesk.sqlite3", desk.folder), archive.comment
        with closing(sqlite3.connect(stored)) as db, db:
            db.execute("UPDATE social_account SET time_zone = ?", ["x" * 100])
        with zipfile.ZipFile(desk.folder / "long.zip", "w") as archive:
            archive.comment = mark
            archive.write(stored, "postdesk.sqlite3")
        assert "social_account" in refusal(desk, "restore", "long.zip", "--replace")
        assert act(desk, CAUSE, "print(Part.objects.get().text)") == "running\nWritten since"

        desk.run("restore", "saved.zip", "--replace")
        assert act(desk, CAUSE, approving("New"), "print(Part.objects.get().text)") == "restored\nNew"
        aside = max(desk.data_dir.glob("backups/replaced-*"))
        with closing(sqlite3.connect(aside / "postgresql.sqlite3")) as db:
            assert db.execute("SELECT text FROM social_part").fetchall() == [("Written since",)]


@pytest.mark.both_databases
def test_a_database_that_is_due_for_an_upgrade_is_saved_as_it_is():
    with Installation() as desk:
        desk.python("from django.core.management import call_command as c; c('migrate', 'sessions', 'zero')")
        desk.run("backup", "old.zip")
        with zipfile.ZipFile(desk.folder / "old.zip") as archive:
            stored = archive.extract("postdesk.sqlite3", desk.folder)
        with closing(sqlite3.connect(stored)) as db:
            apps = {app for (app,) in db.execute("SELECT app FROM django_migrations")}
        assert ("social" in apps, "sessions" in apps) == (True, False)


def test_a_copied_folder_is_paused_and_the_original_is_not():
    with FakeX() as x, Installation(x, database_server="") as desk:
        desk.python("")
        desk.env["POSTDESK_DATA_DIR"] = str(shutil.copytree(desk.data_dir, desk.folder / "copy"))
        assert desk.python(CAUSE) == "restored"
        desk.env["POSTDESK_DATA_DIR"] = str(desk.data_dir)
        assert desk.python(CAUSE) == "running"


@pytest.mark.parametrize("pattern", ["postdesk.sqlite3", "*"])
def test_old_files_copied_back_over_the_live_ones_are_noticed(pattern):
    with FakeX(accept_duplicates=True) as x, Installation(x, database_server="") as desk:
        act(desk, approving("Once"), "from django.db import connection; connection.close()")
        old = contents(desk.data_dir, pattern)
        act(desk, "work()", "from django.db import connection; connection.close()")
        for name, content in old.items():
            (desk.data_dir / name).write_bytes(content)
        assert act(desk, CAUSE, RESUME, "work()") == "restored"
        assert (desk.python(CAUSE), len(x.posts)) == ("running", 1)


@pytest.mark.both_databases
def test_a_second_machine_is_no_copy_but_a_cloned_database_is():
    with FakeX() as x, Installation(x) as desk, Installation(x) as other:
        if not desk.database_url:  # the other way to share: one SQLite file, two data folders
            desk.env["DATABASE_URL"] = f"sqlite:///{desk.folder}/shared.sqlite3"
        act(desk, approving("Once"), "work()")
        other.env["DATABASE_URL"] = desk.env["DATABASE_URL"]
        assert other.python(CAUSE) == "running"
        if desk.database_url:
            server, _, clone = other.database_url.rpartition("/")
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"DROP DATABASE {clone}")
                connection.execute(f"CREATE DATABASE {clone} TEMPLATE {desk.database_url.rpartition('/')[2]}")
            other.env["DATABASE_URL"] = other.database_url
        else:
            clone = shutil.copy(desk.folder / "shared.sqlite3", other.folder)
            other.env["DATABASE_URL"] = f"sqlite:///{clone}"
        assert other.python(CAUSE) == "restored"
