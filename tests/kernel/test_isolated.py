import os
import sys
import time

import pytest

from social.contract.errors import PostdeskError
from social.contract.ids import parse_post_id
from social.kernel.isolated import Cause, Failed, run


def counting(up_to, progress):
    print("A library's chatter", flush=True)
    for done in range(up_to):
        progress(done, up_to)
    return os.environ.get("TWITTER_API_KEY")


def test_progress_and_the_result_come_back_and_no_secret_goes_in(monkeypatch):
    monkeypatch.setenv("TWITTER_API_KEY", "secret")
    steps = []
    assert run(os.getenv, "TWITTER_API_KEY", "none", seconds=60, megabytes=200) == "none"
    run(counting, 2, seconds=60, megabytes=500, progress=lambda *step: steps.append(step))
    assert steps == [(0, 2), (1, 2)]


def test_a_refusal_keeps_its_words():
    with pytest.raises(PostdeskError, match="'nonsense'"):
        run(parse_post_id, "nonsense", seconds=60, megabytes=200)


@pytest.mark.parametrize(
    ("call", "seconds", "cause"),
    [
        ((time.sleep, 60), 0.3, Cause.TIME),
        ((os.abort,), 60, Cause.CRASH),
        ((int, "one"), 60, Cause.ERROR),
        pytest.param(
            (bytearray, 300 << 20),
            60,
            Cause.CRASH,
            marks=pytest.mark.skipif(sys.platform != "linux", reason="no limit"),
        ),
    ],
)
def test_any_other_end_names_its_cause(call, seconds, cause):
    with pytest.raises(Failed) as caught:
        run(*call, seconds=seconds, megabytes=200)
    assert caught.value.cause is cause
