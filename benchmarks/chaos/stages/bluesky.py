"""Bluesky's real server behind a faulty proxy, with a record of which write followed each commit."""

import base64
import json
import threading
import time
from datetime import UTC, datetime
from typing import NamedTuple

from benchmarks.chaos.sight import Held, Sight
from benchmarks.chaos.stages.base import TIMEOUT, Stage
from tests.support.bluesky import pds as server
from tests.support.bluesky.appview import AppView
from tests.support.bluesky.loopback import Answer, Loopback
from tests.support.bluesky.pds import POSTS, UNLIMITED, http
from tests.support.bluesky.proxy import Proxy, drop_after, drop_before, error_after, refuse
from tests.support.media_files import png

LATEST = 8


class Write(NamedTuple):
    uri: str
    by_hand: bool
    lost_in_restore: bool = False


def _hang_before(proxy, request):
    time.sleep(TIMEOUT + 1)


def _hang_after(proxy, request):
    proxy.forward(request)
    time.sleep(TIMEOUT + 1)


class _Page(Loopback):
    """For link cards."""

    def answer(self, request):
        return Answer(body=b"<title>Tea</title>", headers={"Content-Type": "text/html"})


class _Proxy(Proxy):
    """Tells `on_commit` of each post that the server says it has newly stored."""

    def forward(self, request):
        answer = super().forward(request)
        if request.name == "putRecord" and "commit" in (body := json.loads(answer.body)):
            self.on_commit(request.json()["swapCommit"], body["uri"])
        return answer


class BlueskyStage(Stage):
    """Every other account is left alone by its owner, so there staff have no excuse."""

    has_polls = False
    needs_no_staff = True
    lost = (lambda: drop_before, lambda: _hang_before, lambda: refuse(503, "Unavailable"))

    def __init__(self, counts, seed, pds=None):
        super().__init__(counts, seed)
        self.pds, self.owners, self.meddlers = pds, {}, set()
        self.after = {}  # by commit: the write that the server stored on it
        self.deleted = []
        self._deleting = threading.Lock()
        self._unlucky = set()  # keys whose next request is lost too
        self.faults = (
            *self.lost,
            *(lambda fault=fault: fault for fault in (drop_after, _hang_after, error_after)),
            lambda: refuse(429, "RateLimitExceeded", **{"Retry-After": "1"}),
        )
        self.late_or_deleted = (self._arrive_late, self._arrive_late, self._store_and_delete)

    def __enter__(self):
        self.pds = self.pds or self.enter_context(server.running())
        self.proxy = self.enter_context(_Proxy(self.pds, rate_limits=False))
        self.proxy.on_commit = self._note_ours
        self.view = self.enter_context(AppView(self.pds))
        self.url, self.link = self.proxy.url, f"{self.enter_context(_Page()).url}/a?b=1"
        self.settings = {
            "POSTDESK_ALLOW_PRIVATE_URLS": "true",
            "POSTDESK_BLUESKY_URL": self.proxy.url,
            "POSTDESK_BLUESKY_PLC_URL": self.pds.directory,
            "POSTDESK_BLUESKY_VIDEO_URL": self.view.url,
        }
        return self

    def connect(self, number):
        from social.contract.actors import system
        from social.provider.bluesky import sessions
        from social.provider.servers import Server
        from social.workflow.manage import joining

        accounts = []
        for owner in (self.pds.sign_up() for _ in range(number)):
            self.owners[owner.did] = self.view.owners[owner.did] = owner
            session = sessions.sign_in(Server(self.url, 60, True), owner.handle, owner.app_password)
            who = joining.Identity("bluesky", self.url, session.user, session.grant)
            accounts.append(joining.join(system("chaos"), who).account)
        self.meddlers = set(list(self.owners)[::2])
        return accounts

    def listen(self, mayhem):
        def choose(request):
            if request.verb == "POST":
                mayhem.kill_if_due()
            fault = mayhem.pick_fault(request)
            if fault and self.is_post(request):
                self._unlucky ^= {request.json()["rkey"]}
            return fault

        self.proxy.choose = choose

    def is_post(self, request):
        return request.name == "putRecord"

    def fault_share(self, request):
        """A lost post is asked for again at once, so only two faults in a row leave it in doubt."""
        return 4 if self.is_post(request) and request.json()["rkey"] in self._unlucky else 1

    def post_look_alike(self, request):
        author_id, record = request.json()["repo"], request.json()["record"]
        if author_id not in self.meddlers:
            return False
        if images := record.get("embed", {}).get("images"):
            picture = png(seed=10_000 + len(self.after))
            images[0]["image"] = self._as(author_id, "uploadBlob", data=picture).json()["blob"]
        else:
            record["text"] += " and more"
        self._write(author_id, "createRecord", record=record)
        return True

    def post_by_hand(self, author_id, text):
        record = {"$type": POSTS, "text": text, "createdAt": datetime.now(UTC).isoformat()}
        self._write(author_id, "createRecord", record=record)

    def stored(self):
        return sum(not write.by_hand for write in list(self.after.values()))

    def posts(self):
        return [post for author_id in self.owners for post in self.profile(author_id)]

    def profile(self, author_id):
        with self._deleting:
            gone = [post for post in self.deleted if post.sight.author_id == author_id]
            return [*gone, *map(self._held, self.owners[author_id].records())]

    def excuse(self, draft):
        """The count that it belongs to. Our row only names the commit; what followed is the server's word."""
        attempt = draft.attempts.filter(outcome="unknown").first()
        if attempt is None:
            return "left_to_staff"
        if self._is_by_hand(attempt.tweet_id):  # the restore's check asks about a look-alike
            return "left_for_a_writer"
        write = self.after.get(attempt.base)
        if write and (write.by_hand or any(post.id == write.uri for post in self.deleted)):
            return "left_for_a_writer"
        return "left_for_the_restore" if write and write.lost_in_restore else "left_to_staff"

    def _note_ours(self, commit, uri):
        self.after[commit] = Write(uri, False, self.is_after_backup)

    def _is_by_hand(self, uri):
        return Write(uri, True) in list(self.after.values()) if uri else False

    def _held(self, item):
        record, uri = item["value"], item["uri"]
        images = record.get("embed", {}).get("images", ())
        sight = Sight(uri.split("/")[2], record["text"], tuple(_sha256(each["image"]) for each in images))
        return Held(
            uri, sight, record.get("reply", {}).get("parent", {}).get("uri", ""), self._is_by_hand(uri)
        )

    def _arrive_late(self, proxy, request):
        """If the post has been sent again meanwhile, its owner deletes it just before."""
        self.later(LATEST, lambda: (self._delete(request), proxy.forward(request)))

    def _store_and_delete(self, proxy, request):
        proxy.forward(request)
        self._delete(request)

    def _delete(self, request):
        author_id, key = request.json()["repo"], request.json()["rkey"]
        if author_id not in self.meddlers:
            return
        with self._deleting:
            for post in map(self._held, self.owners[author_id].records()):
                if post.id.endswith(key) and self.may_delete(post.sight):
                    self.deleted.append(post._replace(deleted=True))
                    self._write(author_id, "deleteRecord", rkey=key)

    def _write(self, author_id, method, **body):
        """By hand, and on a named commit, so that the server vouches for what it followed."""
        while True:
            commit = self.pds.call("com.atproto.sync.getLatestCommit", did=author_id)["cid"]
            body |= {"repo": author_id, "collection": POSTS, "swapCommit": commit}
            answer = self._as(author_id, method, json=body)
            if answer.ok:
                self.after[commit] = Write(answer.json().get("uri", ""), True)
                return
            assert answer.json()["error"] == "InvalidSwap", answer.text

    def _as(self, author_id, method, **parts):
        headers = UNLIMITED | {"Authorization": f"Bearer {self.owners[author_id].token}"}
        headers |= {"Content-Type": "image/png"} if "data" in parts else {}
        with http() as session:
            url = f"{self.pds.url}/xrpc/com.atproto.repo.{method}"
            return session.post(url, headers=headers, timeout=60, **parts)


def _sha256(blob):
    """A blob's CID ends in the hash of its bytes."""
    digits = blob["ref"]["$link"][1:].upper()
    return base64.b32decode(digits + "=" * (-len(digits) % 8))[-32:].hex()
