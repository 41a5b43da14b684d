"""Tells a waiting caller how far a file has come."""

import time
from collections.abc import Callable
from enum import Enum

# Takes a percentage, which rises with every call, and a few words.
Listener = Callable[[float, str], None]

_QUIET_SECONDS = 0.5


class Stage(Enum):
    DOWNLOADING = ("Downloading", 0, 15)
    QUEUED = ("Waiting for another video to be converted", 15, 15)
    CONVERTING = ("Converting the video: {done}%", 15, 30)
    WAITING = ("Waiting for another upload of this file", 30, 30)
    UPLOADING = ("Uploading", 30, 80)
    PROCESSING = ("Processing the file", 80, 99)


class Progress:
    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self._stage: Stage | None = None
        self._percent = 0.0
        self._told_at = 0.0

    def tell(self, stage: Stage, done: int = 0, total: int | None = None) -> None:
        """Passes on each new stage, and within a stage at most two reports a second."""
        now = time.monotonic()
        if self._listener is None or (stage is self._stage and now - self._told_at < _QUIET_SECONDS):
            return
        words, first, last = stage.value
        reached = first + (last - first) * min(done / total, 1) if total else first
        self._percent = round(max(reached, self._percent + 0.0001), 4)
        self._stage, self._told_at = stage, now
        self._listener(self._percent, words.format(done=done))
