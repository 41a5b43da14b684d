"""The faults, outages and look-alike posts at the server, and the kills and freezes of our processes."""

import random
import threading
import time
from contextlib import suppress

import psutil

from benchmarks.chaos.stages.base import TIMEOUT

FAULT_RATE = 0.2
# Of the requests for a post, where the stage has such faults.
LATE_OR_DELETED_RATE = 0.15
# The shares of all posts after which the server goes down, and for how many seconds.
OUTAGES = {0.2: 4, 0.7: 6}
# A run with fewer posts has shorter outages.
POSTS_FOR_WHOLE_OUTAGES = 100
KILLS_A_FREEZE = 2
# Up to longer than a claim's lease, so that another process takes the work over meanwhile.
FREEZE_SECONDS = (1, 2 * TIMEOUT + 1)


class Mayhem:
    """Keeps two clusters running, as a service manager would, and harms them while a post is on its way."""

    def __init__(self, installation, stage, counts, seed, parts, callers):
        self.installation, self.stage, self.counts, self.parts = installation, stage, counts, parts
        self.callers = callers
        self.faults, self.victims = random.Random(seed), random.Random(seed)
        self.lock = threading.Lock()
        self.outages, self.down_until = dict(OUTAGES), 0
        self.clusters = [installation.qcluster(wait=False) for _ in range(2)]
        stage.listen(self)

    @property
    def progress(self):
        return self.stage.stored() / self.parts

    def restart_the_dead(self):
        with self.lock:
            self.clusters = [
                c if c.poll() is None else self.installation.qcluster(wait=False) for c in self.clusters
            ]

    def stop_clusters(self):
        with self.lock:
            for cluster in self.clusters:
                cluster.kill_all()

    def pick_fault(self, request):
        stage = self.stage
        with self.lock:
            self.counts.calls += 1
            if due := next((share for share in self.outages if self.progress >= share), None):
                self.down_until = time.monotonic() + self.outages.pop(due) * min(
                    self.parts / POSTS_FOR_WHOLE_OUTAGES, 1
                )
                self.counts.outages += 1
            down = time.monotonic() < self.down_until
            is_open_to = stage.late_or_deleted and stage.is_post(request) and not down
            if is_open_to and self.faults.random() < LATE_OR_DELETED_RATE:
                self.counts.faults += 1
                return self.faults.choice(stage.late_or_deleted)
            if not down and self.faults.random() >= FAULT_RATE * stage.fault_share(request):
                return stage.no_fault(request)
            self.counts.faults += 1
            fault = self.faults.choice(stage.lost if down else stage.faults)
            if fault in stage.lost and stage.is_post(request):
                # Someone posts by hand, just as our request is lost: another picture, poll or ending.
                self.counts.look_alikes += stage.post_look_alike(request)
            return fault()

    def freeze_if_due(self):
        """At any moment, so that some are caught inside a transaction or just before a request."""
        with self.lock, suppress(psutil.Error):
            processes = [*self.victims.choice(self.clusters).children(), *self.callers.processes()]
            if processes and self.counts.freezes * KILLS_A_FREEZE < self.counts.kills:
                victim = self.victims.choice([each for each in processes if self._is_busy(each)] or processes)
                victim.suspend()
                threading.Timer(self.victims.uniform(*FREEZE_SECONDS), self._thaw, [victim]).start()
                self.counts.freezes += 1

    def kill_if_due(self):
        """Spread over the first eight tenths of the posts."""
        with self.lock, suppress(psutil.Error):
            if self.counts.kills >= min(self.progress / 0.8, 1) * self.counts.kills_wanted:
                return
            cluster = self.victims.choice(self.clusters)
            if not (processes := cluster.children()):
                return
            if self.victims.random() < 0.25:
                cluster.kill_all()
                self.counts.cluster_kills += 1
            else:
                senders = [each for each in (*processes, *self.callers.processes()) if self._is_calling(each)]
                self.victims.choice(senders or processes).kill()
            self.counts.kills += 1

    def _thaw(self, process):
        with suppress(psutil.Error):
            process.resume()

    def _is_busy(self, process):
        return process.status() == psutil.STATUS_RUNNING or self._is_calling(process)

    def _is_calling(self, process):
        return any(self.stage.url.endswith(f":{c.raddr.port}") for c in process.net_connections() if c.raddr)
