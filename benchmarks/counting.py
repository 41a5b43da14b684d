"""Counting the hardest texts that we could make."""

import subprocess
import sys
import tempfile
import timeit

from benchmarks.table import Row
from social.kernel.length import weighted_length
from tests.support.hard_texts import HARD_TEXTS

_BASELINE = """
import time, twitter_text
started = time.perf_counter()
twitter_text.parse_tweet("a." * 1000)
print(f"{time.perf_counter() - started:.1f} s")
"""


def measure():
    def seconds(text):
        return sorted(timeit.repeat(lambda: weighted_length(text), number=1, repeat=5))[2]

    worst, name = max((seconds(text), name) for name, text in HARD_TEXTS.items())
    yield Row(
        f"Counting 25,000 characters, the hardest of {len(HARD_TEXTS)} texts",
        f"{worst * 1000:.0f} ms ({name})",
        "under 50 ms",
        worst < 0.05,
        f"twitter-text-parser at 2,000 characters: {_baseline()}",
    )


def _baseline():
    """It needs an old setuptools, so it is installed into a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        install = ["-m", "pip", "install", "--target", folder, "twitter-text-parser==3.0.0", "setuptools<80"]
        for arguments in (install, ["-c", _BASELINE]):
            done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                return "not measured, since it could not be installed"
    return done.stdout.strip()
