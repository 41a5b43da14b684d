from hypothesis import given, settings
from hypothesis import strategies as st

from social.kernel.highlighting import Run, runs
from social.kernel.length import weighted_length

PIECES = ["a", " ", "\n", "#", "@", "$", "1", "a.com", "あ", "م", "\u0301", "\u200d", "\u202e", "🧑", "🔧"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_the_runs_are_the_text_and_overflow_only_when_it_is_too_long(text):
    found = runs(text, 30)
    assert "".join(run.text for run in found) == text
    assert any(run.over for run in found) == (weighted_length(text) > 30)


def test_nothing_is_linked_in_a_poll_option():
    assert runs("@a.com\u200b", None) == [Run("@a.com"), Run("\u200b", unseen=True)]
