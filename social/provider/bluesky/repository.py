"""The account's records on its own server, which always knows whether one exists."""

from typing import Any

from social.contract.networks.bluesky import POSTS
from social.provider.bluesky.xrpc import Client, Refusal
from social.provider.values import Json, as_object, as_objects, as_text

_MAX_CID = 128


class Repository:
    def __init__(self, client: Client, did: str) -> None:
        self._client = client
        self._did = did

    def uri(self, key: str) -> str:
        return f"at://{self._did}/{POSTS}/{key}"

    def latest_commit(self) -> str:
        """It changes with every write, and never comes back."""
        commit = as_text(self._client.get("com.atproto.sync.getLatestCommit", did=self._did).get("cid"))
        if 0 < len(commit) <= _MAX_CID:
            return commit
        raise self._client.unreadable()

    def post(self, key: str) -> Json | None:
        """None only if the server says in so many words that there is none."""
        try:
            found = self._client.get("com.atproto.repo.getRecord", **self._at(POSTS, rkey=key))
        except Refusal as refusal:
            if refusal.name == "RecordNotFound":
                return None
            raise
        return self._naming(key, found)

    def put_post(self, key: str, record: Json, commit: str) -> str:
        """Stores it only on that commit and under a free key. The very same record again is a success."""
        body = self._at(POSTS, rkey=key, record=record, swapRecord=None, swapCommit=commit)
        self._naming(key, self._client.post("com.atproto.repo.putRecord", body))
        return self.uri(key)

    def create(self, record: Json) -> None:
        self._client.post("com.atproto.repo.createRecord", self._at(record["$type"], record=record))

    def delete(self, collection: str, key: str) -> None:
        self._client.post("com.atproto.repo.deleteRecord", self._at(collection, rkey=key))

    def page(self, collection: str, size: int, cursor: str = "") -> tuple[list[Json], str]:
        """Newest key first, and the cursor for the next page."""
        query = self._at(collection, limit=size, cursor=cursor or None)
        answer = self._client.get("com.atproto.repo.listRecords", **query)
        if not isinstance(answer.get("records"), list):  # it must not pass for an account with no posts
            raise self._client.unreadable()
        records = as_objects(answer["records"])
        return records, as_text(answer.get("cursor")) if len(records) >= size else ""

    def _at(self, collection: str, **more: Any) -> Json:
        return {"repo": self._did, "collection": collection, **more}

    def _naming(self, key: str, answer: Json) -> Json:
        if as_object(answer).get("uri") != self.uri(key):
            raise self._client.unreadable()
        return answer
