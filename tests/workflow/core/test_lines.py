from threading import Event

import pytest

from social.workflow.core import turns
from social.workflow.core.lines import Line, Place
from tests.support.drafts import in_thread
from tests.support.processes import wait_for


def test_places_come_up_in_order_and_any_may_leave():
    line, places = Line(), [Place() for _ in range(4)]
    for place in places:
        line.join(place)
    line.leave(places[1])
    assert [place.is_up.is_set() for place in places] == [True, False, False, False]
    line.leave(places[0])
    line.leave(places[0])
    assert [place.is_up.is_set() for place in places[2:]] == [True, False]


def test_one_that_never_leaves_is_passed_over():
    line = Line(longest_turn=0.01)
    line.take_turn()
    second = line.take_turn()
    assert line.places() == [second]


@pytest.mark.sqlite
def test_the_next_request_starts_when_the_one_at_work_steps_aside(monkeypatch):
    monkeypatch.setattr(turns, "_requests", line := Line(longest_turn=60))
    started = Event()

    def request():
        with turns.in_turn():
            started.set()

    with turns.in_turn():
        second = in_thread(request)
        wait_for(lambda: len(line.places()) == 2)
        assert not started.is_set()
        turns.step_aside()
        second.result(30)
    assert (started.is_set(), line.places()) == (True, [])
