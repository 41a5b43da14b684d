"""Signed requests, by tweepy."""

from copy import copy
from dataclasses import astuple

import tweepy

from social.contract.auth import BearerToken, OAuth1Keys
from social.contract.records import Call
from social.provider.x.answer import Answer
from social.provider.x.session import Session


class Client:
    def __init__(self, auth: OAuth1Keys | BearerToken, session: Session) -> None:
        self._auth = auth
        self._session = session
        if isinstance(auth, OAuth1Keys):
            self._tweepy = tweepy.Client(None, *astuple(auth))
        else:
            self._tweepy = tweepy.Client(auth.token)
        self._tweepy.session = session
        self._more_fields = ""

    def asking_also(self, post_field: str) -> "Client":
        twin = copy(self)
        twin._more_fields = f",{post_field}"
        return twin

    def send(self, call: Call) -> Answer:
        fields = call.query.keys() & {"tweet.fields", "post.fields"}
        response = self._tweepy.request(
            call.method,
            call.path,
            params=call.query | {name: call.query[name] + self._more_fields for name in fields},
            json=call.body,
            user_auth=isinstance(self._auth, OAuth1Keys),
        )
        return self._session.read(response)

    def send_file(self, path: str, fields: dict[str, str], data: bytes, mime: str) -> Answer:
        """tweepy's client takes no files, so this uses its signing directly."""
        headers = {"User-Agent": self._tweepy.user_agent}
        signer = None
        if isinstance(self._auth, OAuth1Keys):
            signer = tweepy.OAuth1UserHandler(*astuple(self._auth)).apply_auth()
        else:
            headers["Authorization"] = f"Bearer {self._auth.token}"
        response = self._session.request(
            "POST", path, headers=headers, auth=signer, data=fields, files={"media": ("media", data, mime)}
        )
        return self._session.read(response)
