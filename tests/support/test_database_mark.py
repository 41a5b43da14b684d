import os
import re
import subprocess
import sys

import pytest

from tests.support.processes import ROOT

SAMPLES = """
import pytest
from tests.support.processes import Installation

@pytest.fixture
def rows(db): ...
@pytest.fixture(scope="module")
def desk(): Installation()

def test_plain(): ...
def test_by_fixture(rows): ...
@pytest.mark.django_db
def test_by_mark(): ...
@pytest.mark.slow
def test_processes(): ...
@pytest.mark.postgresql
def test_postgresql(): ...
def test_hidden_fixture(request): request.getfixturevalue("rows")
def test_hidden_processes(desk): ...
"""


@pytest.fixture
def run_samples(tmp_path):
    (tmp_path / "test_samples.py").write_text(SAMPLES)
    # No tables are needed, and making them takes seconds.
    (tmp_path / "conftest.py").write_text(
        "import pytest\n@pytest.fixture(scope='session')\ndef django_db_setup(): ..."
    )

    def run(*arguments):
        options = ["-c", ROOT / "pyproject.toml", "--rootdir", tmp_path, "-p", "tests.support.database_mark"]
        command = [sys.executable, "-m", "pytest", *options, "-q", *arguments, tmp_path]
        env = os.environ | {"POSTDESK_TEST_DATABASE_URL": "", "COLUMNS": "300"}
        return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True).stdout

    return run


@pytest.mark.slow
def test_a_test_has_the_mark_unless_it_needs_no_database_or_fails(run_samples):
    output = run_samples("-m", "not database", "-rA")
    assert "4 deselected" in output
    assert re.search(r"PASSED \S+::test_plain", output)
    assert re.search(r"ERROR \S+::test_hidden_fixture .*pytest.mark.django_db", output)
    assert re.search(r"ERROR \S+::test_hidden_processes .*pytest.mark.slow", output)
