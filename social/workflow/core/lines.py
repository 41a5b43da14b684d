"""Has a process's threads wait in order of arrival, which Python's own locks do not promise."""

import math
import threading
import time


class Place:
    def __init__(self) -> None:
        self.is_up = threading.Event()  # nobody is ahead of it any more
        self.up_since = math.inf


class Line:
    """It decides who tries next, and guards nothing: the database's locks and constraints do that.

    So a thread that stays first for `longest_turn` seconds can be passed over.
    """

    def __init__(self, longest_turn: float = math.inf) -> None:
        self._longest_turn = longest_turn
        self._lock = threading.Lock()
        self._places: list[Place] = []

    def join(self, place: Place) -> None:
        with self._lock:
            self._places.append(place)
            self._call_first()

    def leave(self, place: Place) -> None:
        """It may have left already, or have been passed over."""
        with self._lock:
            if place in self._places:
                self._places.remove(place)
                self._call_first()

    def places(self) -> list[Place]:
        with self._lock:
            return list(self._places)

    def take_turn(self) -> Place:
        """Joins a line that has a `longest_turn`, and waits. The caller must `leave`."""
        self.join(place := Place())
        while not place.is_up.is_set():
            first = next(iter(self.places()), place)
            left = first.up_since + self._longest_turn - time.monotonic()
            if left > 0:
                place.is_up.wait(min(left, self._longest_turn))
            else:
                self.leave(first)
        return place

    def _call_first(self) -> None:
        if self._places and not (first := self._places[0]).is_up.is_set():
            first.up_since = time.monotonic()
            first.is_up.set()
