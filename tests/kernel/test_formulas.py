import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from social.kernel.formulas import guard, unguard


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@ann", "\t=1", "\r=1", " =1", "'quoted'"])
def test_what_a_spreadsheet_would_run_or_swallow_gets_an_apostrophe(text):
    assert guard(text) == "'" + text


def test_ordinary_text_is_left_alone():
    assert guard("a = b") == "a = b"
    assert unguard("'Tis the season") == "'Tis the season"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("'=+-@ \t\ra", max_size=6))
def test_guarding_can_always_be_undone(text):
    assert unguard(guard(text)) == text
