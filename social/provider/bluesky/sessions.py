"""Signing in with an app password, renewing the session and ending it."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass

from social.contract.auth import Grant
from social.contract.faults import Fault, ProviderError
from social.contract.networks.bluesky import is_did
from social.contract.records import User
from social.provider.bluesky.identities import shown_handle
from social.provider.bluesky.xrpc import Client, Refusal
from social.provider.servers import Server
from social.provider.values import Json, as_count, as_object, as_text

_WHERE = "in Bluesky under Settings, Privacy and security, App passwords"
_USUAL_SECONDS, _LEAST_SECONDS, _MOST_SECONDS = 7200, 60, 86_400
_MAX_TOKEN = 8192


@dataclass(frozen=True)
class Session:
    user: User
    grant: Grant


def sign_in(server: Server, identifier: str, password: str) -> Session:
    """`identifier` is a handle or a DID."""
    client = Client(server, secrets=[password])
    try:
        answer = client.post(
            "com.atproto.server.createSession", {"identifier": identifier, "password": password}
        )
    except Refusal as refusal:
        if refusal.fault is not Fault.UNAUTHORIZED:
            raise
        needs_code = refusal.name == "AuthFactorTokenRequired"
        problem = (
            "takes a code with the main password" if needs_code else "refused the handle or the password"
        )
        message = f"{server.host} {problem}. Use an app password, made {_WHERE}."
        raise ProviderError(Fault.GRANT_DEAD, message) from None
    if answer.get("active") is False:
        raise ProviderError(Fault.LOCKED, "The account is deactivated. Sign in to Bluesky to reactivate it.")
    return _session(client, answer)


def renew(server: Server, did: str, refresh_token: str, password: str = "") -> Grant:
    """The old refresh token works for two more hours, so a lost answer costs nothing."""
    client = Client(server, refresh_token)
    try:
        session = _session(client, client.post("com.atproto.server.refreshSession"))
    except Refusal as refusal:
        if refusal.fault is not Fault.UNAUTHORIZED:
            raise
        if not password:
            why = "The session has run out, or its app password was revoked."
            raise ProviderError(Fault.GRANT_DEAD, why) from None
        session = sign_in(server, did, password)
    if session.user.id != did:
        raise ProviderError(Fault.GRANT_DEAD, f"{server.host} answered for another account.")
    return session.grant


def sign_out(server: Server, refresh_token: str) -> None:
    Client(server, refresh_token).post("com.atproto.server.deleteSession")


def read_user(client: Client, answer: Json) -> User:
    if not is_did(did := as_text(answer.get("did"))):
        raise client.unreadable()
    return User(did, shown_handle(answer.get("handle")))


def _session(client: Client, answer: Json) -> Session:
    access, refresh = as_text(answer.get("accessJwt")), as_text(answer.get("refreshJwt"))
    if not all(0 < len(token) <= _MAX_TOKEN for token in (access, refresh)):
        raise client.unreadable()
    return Session(read_user(client, answer), Grant(access, refresh, _lifetime(access), ()))


def _lifetime(token: str) -> int:
    """A wrong guess only means that the token is refused once, and then renewed."""
    with suppress(ValueError, IndexError, RecursionError):
        claims = as_object(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
        if (issued := as_count(claims.get("iat"))) and (ends := as_count(claims.get("exp"))):
            return min(max(ends - issued, _LEAST_SECONDS), _MOST_SECONDS)
    return _USUAL_SECONDS
