"""The faults, outages and look-alike posts at X, and the kills and freezes of our processes."""

import random
import threading
import time
from contextlib import suppress

import psutil

from benchmarks.chaos.sight import Bill
from tests.support.fake_x import Drop, Hang, Late, answers
from tests.support.fake_x.upload import Upload

TIMEOUT = 2
FAULT_RATE = 0.2
LOST = (lambda: Drop(stored=False), lambda: Hang(TIMEOUT + 1, stored=False), lambda: answers.UNAVAILABLE)
FAULTS = (
    *LOST,
    lambda: Drop(stored=True),
    lambda: Hang(TIMEOUT + 1, stored=True),
    lambda: answers.GATEWAY_TIMEOUT.after_storing(),
    lambda: answers.rate_limited(reset_in=1),
    lambda: Late(2, then=Drop()),
)
# The shares of all posts after which X goes down, and for how many seconds.
OUTAGES = {0.2: 4, 0.7: 6}
KILLS_A_FREEZE = 2
# Up to longer than a claim's lease, so that another process takes the work over meanwhile.
FREEZE_SECONDS = (1, 2 * TIMEOUT + 1)


class Mayhem:
    """Keeps two clusters running, as a service manager would, and harms them while a post is on its way."""

    def __init__(self, installation, x, counts, seed, parts, callers):
        self.installation, self.x, self.counts, self.parts = installation, x, counts, parts
        self.callers = callers
        self.faults, self.victims = random.Random(seed), random.Random(seed)
        self.lock = threading.Lock()
        self.bill = Bill(x)
        self.sent = 0  # requests for a post that X may have stored
        self.outages, self.down_until = dict(OUTAGES), 0
        self.clusters = [installation.qcluster(wait=False) for _ in range(2)]
        x.fault_picker, x.on_request = self.pick_fault, self.kill_if_due

    @property
    def progress(self):
        return self.sent / self.parts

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
        with self.lock:
            self.counts.calls += 1
            if due := next((share for share in self.outages if self.progress >= share), None):
                self.down_until = time.monotonic() + self.outages.pop(due)
                self.counts.outages += 1
            down = time.monotonic() < self.down_until
            if not down and self.faults.random() >= FAULT_RATE:
                self.sent += request.matches("POST", "/2/tweets")
                return self.bill if request.method == "GET" else None
            self.counts.faults += 1
            fault = self.faults.choice(LOST if down else FAULTS)
            if request.matches("POST", "/2/tweets"):
                if fault in LOST:
                    self._post_a_look_alike(request)
                else:
                    self.sent += 1
            return fault()

    def _post_a_look_alike(self, request):
        """Someone posts by hand, just as our request is lost: another picture, poll or ending."""
        body, x = request.json, self.x
        fields = {"reply_to": body.get("reply", {}).get("in_reply_to_tweet_id")}
        text = body.get("text", "")
        if "media" in body:
            picture = Upload(
                x.next_id(), request.user.id, "tweet_image", "image/png", 0, 0, state="succeeded"
            )
            x.media[picture.id] = picture
            fields["media_ids"] = [picture.id]
        elif "poll" in body:
            fields["poll"] = body["poll"] | {"options": ["Tea", "Coffee"]}
        else:
            text += " and more"
        x.add_post(request.user, text, **fields)
        self.counts.look_alikes += 1

    def freeze_if_due(self):
        """At any moment, so that some are caught inside a transaction or just before a request."""
        with self.lock, suppress(psutil.Error):
            processes = [*self.victims.choice(self.clusters).children(), *self.callers.processes()]
            if processes and self.counts.freezes * KILLS_A_FREEZE < self.counts.kills:
                victim = self.victims.choice([each for each in processes if self._is_busy(each)] or processes)
                victim.suspend()
                threading.Timer(self.victims.uniform(*FREEZE_SECONDS), self._thaw, [victim]).start()
                self.counts.freezes += 1

    def kill_if_due(self, request):
        """Spread over the first eight tenths of the posts."""
        with self.lock, suppress(psutil.Error):
            if (
                request.method != "POST"
                or self.counts.kills >= min(self.progress / 0.8, 1) * self.counts.kills_wanted
            ):
                return
            cluster = self.victims.choice(self.clusters)
            if not (processes := cluster.children()):
                return
            if self.victims.random() < 0.25:
                cluster.kill_all()
                self.counts.cluster_kills += 1
            else:
                senders = [
                    each for each in (*processes, *self.callers.processes()) if self._is_calling_x(each)
                ]
                self.victims.choice(senders or processes).kill()
            self.counts.kills += 1

    def _thaw(self, process):
        with suppress(psutil.Error):
            process.resume()

    def _is_busy(self, process):
        return process.status() == psutil.STATUS_RUNNING or self._is_calling_x(process)

    def _is_calling_x(self, process):
        return any(self.x.url.endswith(f":{c.raddr.port}") for c in process.net_connections() if c.raddr)
