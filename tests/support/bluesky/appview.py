"""A fake of what a PDS cannot do alone: counts, profiles, notifications, strangers and video.

The real PDS checks each token and passes the request on, as it would to Bluesky's AppView.
"""

import base64
import hashlib
import itertools
import json
from datetime import UTC, datetime

from tests.support.bluesky.loopback import Answer, Loopback, refusal
from tests.support.bluesky.pds import POSTS, UNLIMITED, http

_NOT_OURS = Answer(421)
_MAX_URIS = 25


class AppView(Loopback):
    def __init__(self, pds, *owners):
        self.pds = pds
        self.owners = {owner.did: owner for owner in owners}
        self.handles = {}  # of strangers, each with its DID
        self.shown = {}  # more fields of a post, by its URI: {"likeCount": 3}
        self.notifications = []  # newest first
        self.video_error = ""
        self.videos = []
        self._foreign_posts = {}
        self._jobs = {}
        self._numbers = itertools.count(2)

    def __enter__(self):
        super().__enter__()
        self._tell_relay("POST")
        return self

    def __exit__(self, *error):
        self._tell_relay("DELETE")
        super().__exit__()

    def stranger(self, name):
        """The handle and DID of someone on another server. No other fake knows that handle."""
        handle = f"{name}.at{self.url.rpartition(':')[2]}.example.com"
        self.handles[handle] = f"did:plc:{_base32(f'{handle}{next(self._numbers)}')[:24]}"
        return handle, self.handles[handle]

    def post_by(self, did, text, *, notifies="", **fields):
        """A stranger's post, as {uri, cid}. `notifies` is the reason of a notification: `mention`."""
        uri = f"at://{did}/{POSTS}/3{_base32(str(next(self._numbers)))[:12]}"
        record = {"$type": POSTS, "text": text, "createdAt": datetime.now(UTC).isoformat(), **fields}
        cid = "b" + _base32(uri, prefix=b"\x01\x71\x12\x20")
        self._foreign_posts[uri] = {"uri": uri, "cid": cid, "value": record}
        if notifies:
            view = self._view(self._foreign_posts[uri])
            self.notifications.insert(0, {**view, "reason": notifies, "isRead": False})
        return {"uri": uri, "cid": cid}

    def answer(self, request):
        query = {name: values[0] for name, values in request.query.items()}
        if request.name == "resolveHandle":
            did = self.handles.get(query["handle"])
            return Answer(body={"did": did}) if did else _NOT_OURS
        if request.name == "getJobStatus":
            return Answer(body={"jobStatus": self._advance(query["jobId"])})
        if _claims(request).get("iss") not in self.owners:
            return _NOT_OURS
        match request.name:
            case "getPosts" if len(request.query["uris"]) <= _MAX_URIS:
                known = self._posts()
                views = [self._view(known[uri]) for uri in request.query["uris"] if uri in known]
                return Answer(body={"posts": views})
            case "getProfile" if profile := self._profile(query["actor"]):
                return Answer(body=profile | {"followersCount": 12, "followsCount": 3, "postsCount": 5})
            case "getAuthorFeed":
                own = [post for post in self._newest_first() if post["author"]["did"] == query["actor"]]
                return _page("feed", [{"post": post} for post in own], query)
            case "listNotifications":
                wanted = [each for each in self.notifications if each["reason"] in request.query["reasons"]]
                return _page("notifications", wanted, query)
            case "uploadVideo":
                return self._take_video(request, query["did"])
        return refusal(400, "InvalidRequest")

    def _posts(self):
        own = {record["uri"]: record for owner in self.owners.values() for record in owner.records()}
        return own | self._foreign_posts

    def _newest_first(self):
        views = map(self._view, self._posts().values())
        return sorted(views, key=lambda view: datetime.fromisoformat(view["indexedAt"]), reverse=True)

    def _view(self, post):
        counts = dict.fromkeys(("likeCount", "repostCount", "replyCount", "quoteCount", "bookmarkCount"), 0)
        reposts = (each for owner in self.owners.values() for each in owner.records("app.bsky.feed.repost"))
        counts["repostCount"] = sum(each["value"]["subject"]["uri"] == post["uri"] for each in reposts)
        return {
            "uri": post["uri"],
            "cid": post["cid"],
            "author": self._profile(post["uri"].split("/")[2]),
            "record": post["value"],
            "indexedAt": post["value"]["createdAt"],
            **counts | self.shown.get(post["uri"], {}),
        }

    def _profile(self, actor):
        everyone = self.handles | {owner.handle: did for did, owner in self.owners.items()}
        found = ({"did": did, "handle": handle} for handle, did in everyone.items() if actor in (handle, did))
        return next(found, None)

    def _take_video(self, request, did):
        """Like the real service, it answers without the wrapper that its own schema promises."""
        self.videos.append(request.body)
        job_id = _base32(f"{did}{len(self.videos)}")[:20]
        self._jobs[job_id] = {"request": request, "looks": 0}
        return Answer(body={"jobId": job_id, "did": did, "state": "JOB_STATE_CREATED"})

    def _advance(self, job_id):
        """At the second look it stores the video on the PDS, which checks the token that we were given."""
        job = self._jobs[job_id]
        job["looks"] += 1
        if job["looks"] == 1:
            return {"jobId": job_id, "state": "JOB_STATE_ENCODING", "progress": 50}
        if self.video_error:
            return {"jobId": job_id, "state": "JOB_STATE_FAILED", "error": self.video_error}
        headers = {name: job["request"].headers[name] for name in ("authorization", "content-type")}
        with http() as session:
            url = f"{self.pds.url}/xrpc/com.atproto.repo.uploadBlob"
            stored = session.post(url, data=job["request"].body, headers=headers | UNLIMITED, timeout=60)
        return {
            "jobId": job_id,
            "state": f"JOB_STATE_{'COMPLETED' if stored.ok else 'FAILED'}",
            **stored.json(),
        }

    def _tell_relay(self, verb):
        with http() as session:
            session.request(verb, f"{self.pds.relay}/fakes", data=self.url, timeout=60).raise_for_status()


def _page(name, items, query):
    start = int(query.get("cursor", 0))
    end = start + int(query.get("limit", 50))
    return Answer(body={name: items[start:end], **({"cursor": str(end)} if items[end:] else {})})


def _claims(request):
    parts = request.headers.get("authorization", "").split(".")
    return json.loads(base64.urlsafe_b64decode(parts[1] + "==")) if len(parts) == 3 else {}


def _base32(seed, prefix=b""):
    return base64.b32encode(prefix + hashlib.sha256(seed.encode()).digest()).decode().lower().rstrip("=")
