import shutil
import sys
import time

import pytest

from social.workflow.core import database, database_identity
from social.workflow.core.database_identity import Change, change_since, identity

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a chmod from a copy.")


@pytest.fixture
def folder(db, settings, monkeypatch):
    folder = settings.POSTDESK_DATA_DIR
    (folder / "db").touch()
    monkeypatch.setattr(database, "is_sqlite", lambda: True)
    monkeypatch.setattr(database, "sqlite_file", lambda: folder / "db")
    return folder


@pytest.fixture
def stamp(folder):
    place = identity()
    time.sleep(0.02)  # file times move in ticks
    return place


def test_a_new_mode_is_no_restore_and_a_mere_touch_is_no_proof_of_one(stamp):
    anchor = database_identity.anchor_file()
    anchor.chmod(anchor.stat().st_mode)
    assert change_since(stamp) is Change.UNCLEAR
    anchor.chmod(0o750)
    assert change_since(stamp) is Change.NONE


def test_a_stamp_of_the_first_release_matches(folder, stamp):
    old = f"{(folder / 'db').stat().st_ino}:{database_identity.anchor_file().stat().st_ctime_ns}"
    assert change_since(old) is Change.NONE
    database_identity.anchor_file().chmod(0o750)
    assert change_since(old) is Change.UNCLEAR


def test_a_new_anchor_is_a_restore_whatever_its_mode(stamp):
    database_identity.anchor_file().unlink()
    database_identity.anchor_file().touch(0o700)
    assert change_since(stamp) is Change.RESTORED


def test_an_old_folder_written_over_this_one_is_a_restore_even_after_a_chmod(folder, stamp, tmp_path):
    shutil.copytree(folder, tmp_path / "old")
    database_identity.note_attempt(7)
    shutil.copytree(tmp_path / "old", folder, dirs_exist_ok=True)
    database_identity.anchor_file().chmod(0o750)
    assert change_since(stamp) is Change.RESTORED
