"""The way to a consent page and back. The state and the PKCE verifier wait in the browser's session."""

import secrets
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.sessions.backends.base import SessionBase

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.errors import invalid
from social.contract.features import scopes_for
from social.contract.networks import DEFAULT
from social.models import Account
from social.provider import pkce
from social.workflow.core.addresses import public_url
from social.workflow.gateway import providers

CALLBACK_PATH = "/oauth/callback"
LIFETIME_MINUTES = 15
_SESSION_KEY = "x_handshakes"
_MOST_OPEN = 5
# A browser keeps a separate session for each name of this machine.
_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")


@dataclass(frozen=True, repr=False)
class Handshake:
    verifier: str
    redirect_uri: str
    scopes: list[str]
    review_mode: str
    account_id: int | None  # the account being reconnected
    expires: float
    staff_only: bool | None = None  # None leaves it as it is
    network: str = DEFAULT.name
    # Where each server has its own consent page: its address, and the keys of the app registered there.
    server: str = ""
    sealed_app: str = ""


def callback_url() -> str:
    return public_url(CALLBACK_PATH)


def can_connect(account: Account) -> bool:
    return not account.net.sandbox and account.auth_mode != AuthMode.APP_ONLY


def begin(
    actor: Actor,
    session: SessionBase,
    features: Iterable[str],
    review_mode: str,
    *,
    account: Account | None = None,
    host: str = "",
    staff_only: bool | None = None,
) -> str:
    """The address of X's consent page. `host` is the name under which the browser reached us."""
    actor.require(Right.MANAGE)
    app = providers.oauth_app()
    if review_mode not in Account.ReviewMode.values:
        raise invalid(f"Choose a review mode: {' or '.join(Account.ReviewMode.values)}.")
    if account and not (can_connect(account) and account.uses_x_api):
        raise invalid(f"{account} is not an X user, so it cannot be connected. Connect a new account.")
    handshake = Handshake(
        verifier=pkce.new_verifier(),
        redirect_uri=callback_url(),
        scopes=scopes_for(features),
        review_mode=review_mode,
        account_id=account.pk if account else None,
        expires=time.time() + 60 * LIFETIME_MINUTES,
        staff_only=staff_only,
    )
    state = keep(session, handshake, host)
    return pkce.consent_url(
        settings.POSTDESK_X_AUTHORIZE_URL,
        app,
        handshake.redirect_uri,
        handshake.scopes,
        state,
        handshake.verifier,
    )


def keep(session: SessionBase, handshake: Handshake, host: str) -> str:
    """The state under which `take` finds it."""
    state = secrets.token_urlsafe(32)
    if host in _LOOPBACK_HOSTS:
        state += f".{_LOOPBACK_HOSTS.index(host)}"
    earlier = list(session.get(_SESSION_KEY, {}).items())[1 - _MOST_OPEN :]
    session[_SESSION_KEY] = dict(earlier) | {state: asdict(handshake)}
    return state


def origin_of(state: str) -> str:
    """Where the session is, if the browser set out from another name of this machine than the callback's."""
    callback = urlsplit(callback_url())
    host = {str(index): name for index, name in enumerate(_LOOPBACK_HOSTS)}.get(state.partition(".")[2])
    if host is None or not {callback.hostname, f"[{callback.hostname}]"}.intersection(_LOOPBACK_HOSTS):
        return ""
    return f"{callback.scheme}://{host}{f':{callback.port}' if callback.port else ''}"


def take(session: SessionBase, state: str) -> Handshake:
    """A state works once, in the session that began it. Connecting refuses one that has expired."""
    waiting = dict(session.get(_SESSION_KEY, {}))
    found = waiting.pop(state, None)
    session[_SESSION_KEY] = waiting
    if found is None:
        raise invalid(
            "That answer belongs to no connection begun in this browser, or it was used already. "
            "Start again. If you have just authorized an X account that was connected here, X may have ended "
            "its earlier tokens: “Check connection” on its page will tell."
        )
    return Handshake(**found)
