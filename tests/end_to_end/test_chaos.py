"""A short seeded run of `make chaos`, and the same run made to fail."""

import os

import pytest

from benchmarks.chaos.run import run
from benchmarks.joining import in_own_process

pytestmark = pytest.mark.slow
SERVER = os.environ.get("POSTDESK_TEST_DATABASE_URL", "")


def test_kills_and_faults_cause_no_duplicate_and_lose_nothing():
    counts = in_own_process(run, SERVER, 30, 4, 1)
    assert counts.failures() == [], counts


def test_with_the_claim_removed_the_run_reports_duplicates():
    counts = in_own_process(run, SERVER, 12, 1, 1, True)
    assert "duplicates" in counts.failures(), counts
