"""Short seeded runs of `make chaos`, and one that is made to fail."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from benchmarks.chaos.run import run
from benchmarks.chaos.stages import STAGES
from benchmarks.joining import in_own_process

pytestmark = pytest.mark.slow
SERVER = os.environ.get("POSTDESK_TEST_DATABASE_URL", "")
# So short a run may have no look-alike, and no post to adopt.
BY_CHANCE = {"nothing adopted", "no outage, freeze, look-alike or restore"}


@pytest.mark.both_databases
def test_kills_and_faults_cause_no_duplicate_and_lose_nothing():
    counts = in_own_process(run, STAGES["x"], SERVER, 30, 4, 1)
    assert counts.failures() == [], counts


def test_with_the_claim_removed_the_run_reports_duplicates():
    counts = in_own_process(run, STAGES["x"], SERVER, 12, 1, 1, "without_claim")
    assert "duplicates" in counts.failures(), counts


def test_bluesky_and_mastodon_post_nothing_twice_and_lose_nothing(pds):
    stages = partial(STAGES["bluesky"], pds=pds), STAGES["mastodon-without-key"]
    with ThreadPoolExecutor() as pool:  # each mostly waits
        for counts in pool.map(lambda stage: in_own_process(run, stage, SERVER, 8, 1, 1), stages):
            assert set(counts.failures()) <= BY_CHANCE, counts
            assert counts.faults, counts
