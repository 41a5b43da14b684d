"""An agent that posts at once through a real `run_mcp`, and repeats whatever does not plainly succeed."""

import json
import threading
import time
from collections import deque
from contextlib import suppress

import psutil

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "chaos", "version": "1"}}
TRIES = 6


class Callers(threading.Thread):
    """Half of its calls have an idempotency key. It repeats those without one too, which it must not."""

    def __init__(self, installation, calls):
        super().__init__(daemon=True)
        self.installation, self.calls = installation, calls
        self.waiting = deque((call, 1) for call in calls)
        self.turn = threading.Lock()  # held during each call, and by whoever needs the agent to be away
        self.server, self.ended, self.busy = None, False, False

    @property
    def done(self):
        return not self.waiting and not self.busy

    def repeat_everything(self):
        self.waiting = deque((call, 1) for call in self.calls)

    def processes(self):
        with suppress(psutil.Error):
            return [psutil.Process(self.server.pid)] if self.server and self.server.poll() is None else []
        return []

    def disconnect(self):
        if self.server:
            self.server.kill_all()

    def run(self):
        while not self.ended:
            time.sleep(0.3)
            with self.turn:
                if self.waiting:
                    self.busy = True
                    call, tries = self.waiting.popleft()
                    if not self._post(call) and tries < TRIES:
                        self.waiting.append((call, tries + 1))
                    self.busy = False

    def _post(self, arguments):
        """Whether there is nothing more to try."""
        try:
            if not self.processes():
                self.server = self.installation.run_mcp("--agent", "poster")
                self._ask("initialize", HELLO)
                self._send({"method": "notifications/initialized"})
            result = self._ask("tools/call", {"name": "x_post_thread", "arguments": arguments})
        except (OSError, ValueError):  # it was killed
            return False
        body = result["structuredContent"]
        return body["success"] or body["error"]["code"] in ("duplicate_tweet", "budget_exceeded")

    def _ask(self, method, params):
        self._send({"id": 1, "method": method, "params": params})
        return json.loads(self.server.stdout.readline())["result"]

    def _send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)
