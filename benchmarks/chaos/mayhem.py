"""The faults and the kills."""

import random
import threading
from contextlib import suppress

import psutil

from tests.support.fake_x import Drop, Hang, Late, answers

TIMEOUT = 2
FAULT_RATE = 0.2
FAULTS = (
    lambda: Drop(stored=False),
    lambda: Drop(stored=True),
    lambda: Hang(TIMEOUT + 1, stored=False),
    lambda: Hang(TIMEOUT + 1, stored=True),
    lambda: answers.UNAVAILABLE,
    lambda: answers.GATEWAY_TIMEOUT.after_storing(),
    lambda: answers.rate_limited(reset_in=1),
    lambda: Late(2, then=Drop()),
)


class Mayhem:
    """Keeps two clusters running, as a service manager would, and kills them while a post is on its way."""

    def __init__(self, desk, x, counts, seed, parts):
        self.desk, self.x, self.counts, self.parts = desk, x, counts, parts
        self.faults, self.victims = random.Random(seed), random.Random(seed)
        self.lock = threading.Lock()
        self.clusters = [desk.qcluster(wait=False) for _ in range(2)]
        x.fault_picker, x.on_request = self.pick_fault, self.kill_if_due

    def restart_the_dead(self):
        with self.lock:
            self.clusters = [c if c.poll() is None else self.desk.qcluster(wait=False) for c in self.clusters]

    def pick_fault(self, request):
        with self.lock:
            self.counts.calls += 1
            if self.faults.random() >= FAULT_RATE:
                return None
            self.counts.faults += 1
            return self.faults.choice(FAULTS)()

    def kill_if_due(self, request):
        """Spread over the first nine tenths of the posts."""
        with self.lock, suppress(psutil.Error):
            share = min(len(self.x.posts) / (0.9 * self.parts), 1)
            if request.method != "POST" or self.counts.kills >= share * self.counts.kills_wanted:
                return
            cluster = self.victims.choice(self.clusters)
            if not (processes := cluster.children()):
                return
            if self.victims.random() < 0.25:
                cluster.kill_all()
                self.counts.cluster_kills += 1
            else:
                senders = [process for process in processes if self._is_calling_x(process)]
                self.victims.choice(senders or processes).kill()
            self.counts.kills += 1

    def _is_calling_x(self, process):
        return any(self.x.url.endswith(f":{c.raddr.port}") for c in process.net_connections() if c.raddr)
