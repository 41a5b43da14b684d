"""The real PDS as a process, and its users as they would act in Bluesky's own app."""

import json
import os
import secrets
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import requests

from tests.support.bluesky import install

POSTS = "app.bsky.feed.post"
UNLIMITED = {"x-ratelimit-bypass": "tests"}
_START_SECONDS = 180


def http():
    session = requests.Session()
    session.trust_env = False
    return session


@dataclass(frozen=True)
class Pds:
    url: str
    directory: str  # of DIDs, in the place of plc.directory
    relay: str  # passes its AppView's requests on to the fakes

    def call(self, method, body=None, token="", **query):
        """With a body, a POST."""
        headers = UNLIMITED | ({"Authorization": f"Bearer {token}"} if token else {})
        with http() as session:
            verb = "GET" if body is None else "POST"
            url = f"{self.url}/xrpc/{method}"
            answer = session.request(verb, url, params=query, json=body, headers=headers, timeout=60)
        assert answer.ok, answer.text
        return answer.json() if answer.content else {}

    def sign_up(self):
        name = f"desk{secrets.token_hex(4)}"
        body = {"handle": f"{name}.test", "email": f"{name}@example.com", "password": secrets.token_hex()}
        made = self.call("com.atproto.server.createAccount", body)
        user = Owner(self, made["handle"], made["did"], made["accessJwt"])
        user.app_password = user.call("com.atproto.server.createAppPassword", {"name": "desk"})["password"]
        return user


@dataclass
class Owner:
    """Goes straight to the PDS, past any proxy."""

    pds: Pds
    handle: str
    did: str
    token: str
    app_password: str = ""

    def call(self, method, body=None, **query):
        return self.pds.call(method, body, self.token, **query)

    def records(self, collection=POSTS):
        """Oldest first, each with `uri`, `cid` and `value`."""
        found, query = [], {"repo": self.did, "collection": collection, "limit": 100, "reverse": "true"}
        while (page := self.call("com.atproto.repo.listRecords", **query))["records"]:
            found += page["records"]
            query["cursor"] = page["cursor"]
        return found

    def texts(self):
        return [record["value"]["text"] for record in self.records()]

    def post(self, text, **fields):
        record = {"$type": POSTS, "text": text, "createdAt": datetime.now(UTC).isoformat(), **fields}
        body = {"repo": self.did, "collection": POSTS, "record": record}
        return self.call("com.atproto.repo.createRecord", body)["uri"]

    def delete(self, uri):
        collection, key = uri.split("/")[-2:]
        self.call("com.atproto.repo.deleteRecord", {"repo": self.did, "collection": collection, "rkey": key})

    def blob(self, blob):
        with http() as session:
            query = {"did": self.did, "cid": blob["ref"]["$link"]}
            return session.get(f"{self.pds.url}/xrpc/com.atproto.sync.getBlob", params=query).content

    def clear(self):
        for collection in (POSTS, "app.bsky.feed.repost"):
            for record in self.records(collection):
                self.delete(record["uri"])


def start(owner_pid):
    """The server and its process, which ends by itself, and removes its data, when the owner's does."""
    folder = Path(tempfile.mkdtemp(prefix="postdesk-pds-"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [install.node(), Path(__file__).with_name("start.mjs"), install.FOLDER, folder, port, owner_pid]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(map(str, command), stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    give_up_at = time.monotonic() + _START_SECONDS
    while not (folder / "ready.json").exists():
        if process.poll() is not None or time.monotonic() > give_up_at:
            process.kill()
            raise RuntimeError(f"The PDS did not start:\n{(folder / 'log').read_text()}")
        time.sleep(0.05)
    return Pds(**json.loads((folder / "ready.json").read_text())), process


@contextmanager
def running():
    pds, process = start(os.getpid())
    try:
        yield pds
    finally:
        process.terminate()
        process.wait()
