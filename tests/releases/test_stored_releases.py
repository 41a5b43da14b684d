import zipfile
from pathlib import Path

import pytest

from tests.support.processes import Installation

STORED = sorted(Path(__file__).parent.glob("*.zip"))


def test_a_release_is_stored():
    assert STORED, "Run python -m tests.releases.make_fixture."


@pytest.mark.slow
@pytest.mark.parametrize("archive", STORED, ids=lambda path: path.stem)
@pytest.mark.both_databases
def test_it_opens_whole_after_migrating(archive):
    with Installation() as desk, zipfile.ZipFile(archive) as files:
        stored = files.extract("postdesk.sqlite3", desk.folder)
        desk.run("restore", archive)
        desk.python(f"from tests.releases import sample; sample.verify({stored!r})")
