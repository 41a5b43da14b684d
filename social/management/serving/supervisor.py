"""Keeps one `qcluster` running beside the web server."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

from django.db import connection

from social.workflow.worker.watchdog import Watchdog

log = logging.getLogger(__name__)

_TICK_SECONDS = 1
_LONGEST_WAIT_SECONDS = 15
_SOUND_RUN_SECONDS = 10


class Supervisor(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="supervisor", daemon=True)
        self._stopping = threading.Event()

    def run(self) -> None:
        wait = 0.0
        while not self._stopping.wait(wait):
            started = time.monotonic()
            try:
                self._run_worker()
            except OSError as error:
                log.error("The worker could not be started (%s). Trying again.", error)
            # A worker that cannot start, as with the database down, is not started in a tight loop.
            sound = time.monotonic() - started > _SOUND_RUN_SECONDS
            wait = 0 if sound else min(2 * wait + 0.5, _LONGEST_WAIT_SECONDS)
        connection.close()

    def stop(self) -> None:
        """Returns at once. The thread ends when the sends in flight have finished."""
        self._stopping.set()

    def _run_worker(self) -> None:
        # In a session of its own, Ctrl-C reaches it only through us. Its input closes if we are killed.
        command = [sys.executable, sys.argv[0], "qcluster", "--until-stdin-closes"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            watchdog = Watchdog(f"{socket.gethostname()}:{worker.pid}")
            while worker.poll() is None:
                if watchdog.is_stuck():
                    worker.kill()
                    worker.wait()
                elif self._stopping.wait(_TICK_SECONDS):
                    worker.terminate()  # the main process only: a signal to the group would cut sends short
                    time.sleep(0.1)
        if hasattr(os, "killpg"):
            # Its other processes end with it, except a frozen one, which would keep its locks.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(worker.pid, signal.SIGKILL)
        if not self._stopping.is_set():
            log.warning("The worker stopped (exit code %s). Starting another.", worker.returncode)
