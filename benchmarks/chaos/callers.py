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

    def __init__(self, installation, tool, calls):
        super().__init__(daemon=True)
        self.installation, self.tool, self.calls = installation, tool, calls
        self.following = deque()  # drafts that are not out yet: asking after one may settle and send it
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
                if self.following and not self.ended:
                    self._follow(self.following.popleft())

    def _post(self, arguments):
        """Whether there is nothing more to try."""
        if not (body := self._call(self.tool, arguments)):
            return False
        if body["success"] and self.tool == "create_draft":
            self.following.append(body["data"]["id"])
        return body["success"] or body["error"]["code"] in ("duplicate_tweet", "budget_exceeded")

    def _follow(self, draft_id):
        body = self._call("get_draft", {"draft_id": draft_id})
        if not body or (body["success"] and body["data"]["state"] != "published"):
            self.following.append(draft_id)

    def _call(self, name, arguments):
        try:
            if not self.processes():
                self.server = self.installation.run_mcp("--agent", "poster")
                self._ask("initialize", HELLO)
                self._send({"method": "notifications/initialized"})
            return self._ask("tools/call", {"name": name, "arguments": arguments})["structuredContent"]
        except (OSError, ValueError):  # it was killed
            return None

    def _ask(self, method, params):
        self._send({"id": 1, "method": method, "params": params})
        return json.loads(self.server.stdout.readline())["result"]

    def _send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)
