"""Runs a django-q2 cluster whose processes all end when this one does."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.core.management import CommandError
from django.db import connections
from django_q.cluster import Cluster

from social.workflow.worker import broker
from social.workflow.worker.watchdog import Watchdog

_TICK_SECONDS = 0.5


def run(*, until_stdin_closes: bool) -> None:
    """Returns after SIGTERM or Ctrl-C, once the running tasks have finished."""
    stop_asked: list[object] = []  # not an Event, whose lock a signal handler must not take
    cluster = Cluster()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop_asked.append(True))
    _end_forks_with_this_process()
    connections.close_all()  # a fork must not share one
    broker.preload()
    cluster.start()
    if until_stdin_closes:
        _when_closed(sys.stdin.fileno(), lambda: stop_asked.append(True))
    watchdog = Watchdog(settings.POSTDESK_PROCESS_NAME)
    while cluster.sentinel.is_alive() and not stop_asked and not watchdog.is_stuck():
        time.sleep(_TICK_SECONDS)
    if stop_asked:
        # Setting it waits for the sentinel to wake, which one that has been killed never does.
        threading.Thread(target=cluster.stop_event.set, daemon=True).start()
        while cluster.sentinel.is_alive() and not watchdog.is_stuck():
            cluster.sentinel.join(_TICK_SECONDS)
    cluster.sentinel.kill()
    if not stop_asked:
        raise CommandError("The worker stopped taking tasks. Start it again; no draft is lost.")


def _end_forks_with_this_process() -> None:
    """Only this process holds the pipe open, and the system closes it however the process ends."""
    if not hasattr(os, "register_at_fork"):
        return
    read_end, write_end = os.pipe()
    inherited = [write_end]

    def in_fork() -> None:
        if inherited:
            os.close(inherited.pop())
        _when_closed(read_end, lambda: os._exit(1))

    os.register_at_fork(after_in_child=in_fork)


def _when_closed(descriptor: int, action: Callable[[], None]) -> None:
    def wait() -> None:
        os.read(descriptor, 1)
        action()

    threading.Thread(target=wait, daemon=True).start()
