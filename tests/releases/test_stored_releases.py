import json
import zipfile
from pathlib import Path

import pytest
import requests

from tests.releases.every_state import PASSWORD
from tests.support.fake_x import FakeX
from tests.support.processes import Installation

HERE = Path(__file__).parent
STORED = sorted(path.stem for path in HERE.glob("*[0-9].zip"))
WITH_KEPT = sorted(path.stem.removesuffix("-kept") for path in HERE.glob("*-kept.json"))

# As if the release had run in this very place: its tables and rows, and its stamp (on SQLite, 0.1.0's form).
_MOVE_IN = """
from django.conf import settings
from social.workflow.core import database, database_identity
from social.workflow.install import table_copy
if database.is_sqlite():
    place = ":".join(database_identity.identity().split(":")[:2])
else:
    table_copy.from_file(file := settings.POSTDESK_DATA_DIR / "postdesk.sqlite3")
    file.unlink()
    place = database_identity.identity()
Stamp.objects.update(place=place)
print(*sorted(name for app, name in database.applied_migrations() if app == "social"))
"""


def test_each_release_is_stored():
    assert {"0.1.0", "0.2.0"} <= set(STORED)
    assert {"0.1.0-every-state", "0.2.0"} <= set(WITH_KEPT)


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
@pytest.mark.both_databases
def test_it_opens_whole_after_a_restore(name):
    archive = HERE / f"{name}.zip"
    with Installation() as desk, zipfile.ZipFile(archive) as files:
        stored = files.extract("postdesk.sqlite3", desk.folder)
        desk.run("restore", archive)
        desk.python(f"from tests.releases import sample; sample.verify({stored!r}, restored=True)")


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_KEPT)
@pytest.mark.both_databases
def test_it_upgrades_in_place_and_its_approvals_vetoes_tokens_and_keys_hold(name):
    kept = json.loads((HERE / f"{name}-kept.json").read_text())
    archive = HERE / f"{name}.zip"
    with FakeX() as x, Installation(x, **kept["keys"]) as desk, zipfile.ZipFile(archive) as files:
        stored = files.extract("postdesk.sqlite3", desk.folder)
        files.extractall(desk.data_dir)
        migrations = desk.run("shell", "--verbosity", 0, "--command", _MOVE_IN).stdout.split()
        assert (migrations == ["0001_initial"]) == name.startswith("0.1.0")

        server = desk.serve("--no-worker")
        desk.sign_in(password=PASSWORD)
        assert _get_draft(desk, kept["token"])["state"] == "held"
        assert (server.stop(), x.requests) == (0, [])

        desk.python(
            f"from tests.releases import in_use, sample; sample.verify({stored!r}); in_use.check({kept})"
        )


def _get_draft(desk, token):
    call = {"name": "get_draft", "arguments": {"draft_id": 1}}
    answer = requests.post(
        f"{desk.url}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"},
        timeout=60,
    )
    answer.raise_for_status()
    return answer.json()["result"]["structuredContent"]["data"]
