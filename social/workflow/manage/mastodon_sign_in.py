"""Connects a Mastodon account: by consent at its server, or with a token that was made there by hand."""

import re
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from django.contrib.sessions.backends.base import SessionBase

from social.contract.actors import Actor, Right
from social.contract.auth import NEVER_EXPIRES, Grant
from social.contract.errors import PostdeskError, invalid
from social.contract.faults import Fault, ProviderError
from social.contract.networks.mastodon import MASTODON
from social.kernel.characters import HIDDEN
from social.models import Account
from social.provider import pkce
from social.workflow.accounts import server_limits
from social.workflow.core import audit
from social.workflow.gateway import vault
from social.workflow.gateway.networks import server_at
from social.workflow.gateway.networks.mastodon import CONNECTOR, app_in, as_secret
from social.workflow.manage import consent, joining
from social.workflow.manage.connecting import Connected
from social.workflow.manage.consent import Handshake
from social.workflow.manage.joining import Choices, Identity

if TYPE_CHECKING:
    from social.provider.servers import Server

# Without its own posts to read, a lost answer could never be settled.
_NEEDED = ("read:accounts", "read:statuses", "write:statuses")
_TYPED = re.compile(
    r"(?:(?P<scheme>https?://)|(?:acct:|@)?[\w.-]{1,64}\s*@\s*|@)?"
    r"(?P<host>(?:[^\s/?#@:]{1,253}|\[[0-9a-f:]+\])(?::[0-9]{1,5})?)(?:[/?#]\S{0,2000})?",
    re.IGNORECASE,
)


def server_in(typed: str) -> "Server":
    """From a server's name, a handle, or a link to anything on the server."""
    from social.provider.servers import origin

    found = _TYPED.fullmatch(HIDDEN.sub("", typed).strip())
    if not found or not ("." in found["host"] or found["scheme"] or ":" in found["host"]):
        raise invalid(
            "That does not name a Mastodon server. Give its name, such as mastodon.social, "
            "or your whole handle, such as @name@mastodon.social."
        )
    return server_at(origin(((found["scheme"] or "") + found["host"].rstrip(".")).lower()))


def begin(
    actor: Actor,
    session: SessionBase,
    server: str,
    choices: Choices,
    *,
    account: Account | None = None,
    host: str = "",
) -> str:
    """The address of the server's consent page. Reconnecting always goes to the account's own server.

    Each connection registers an app of its own, so a server that has forgotten an earlier one is no obstacle.
    """
    from social.provider.mastodon import instance, oauth

    with audit.recording_refusals(actor, "connect", account):
        actor.require(Right.MANAGE)
        joining.check_meant(account, MASTODON)
        home = server_at(account.server) if account else instance.find(server_in(server))
        app = oauth.register(home, consent.callback_url())
    handshake = Handshake(
        verifier=pkce.new_verifier(),
        redirect_uri=consent.callback_url(),
        scopes=list(oauth.SCOPES),
        review_mode=choices.review_mode,
        account_id=account.pk if account else None,
        expires=time.time() + 60 * consent.LIFETIME_MINUTES,
        staff_only=choices.staff_only,
        network=MASTODON.name,
        server=home.url,
        sealed_app=vault.seal(as_secret(app)),
    )
    state = consent.keep(session, handshake, host)
    return oauth.consent_url(home, app, handshake.redirect_uri, state, handshake.verifier)


def finish(actor: Actor, handshake: Handshake, code: str, *, refusal: str = "") -> Connected:
    """`code` and `refusal` are what the server put in the callback's address."""
    from social.provider.mastodon import oauth

    actor.require(Right.MANAGE)
    meant, home = Account.objects.filter(pk=handshake.account_id or 0).first(), server_at(handshake.server)
    with audit.recording_refusals(actor, "connect", meant):
        if refusal or not code:
            raise invalid(f"Access was not granted at {home.host}, so nothing was changed. Start again.")
        if handshake.expires < time.time():
            minutes = consent.LIFETIME_MINUTES
            raise invalid(f"The answer came more than {minutes} minutes after you set out. Start again.")
        secret = vault.unseal(handshake.sealed_app)
        token, scopes = oauth.exchange(home, app_in(secret), handshake.redirect_uri, code, handshake.verifier)
        try:
            withheld = _withheld(scopes)
            who = replace(_identify(home, token), secret=secret)
        except PostdeskError:
            CONNECTOR.revoke(Account(server=home.url), "", token, secret)
            raise
        choices = Choices(handshake.review_mode, bool(handshake.staff_only))
        return replace(joining.join(actor, who, choices, meant), withheld=withheld)


def with_token(actor: Actor, server: str, token: str, choices: Choices | None = None) -> Connected:
    """The token goes to the server that was named, and to no other."""
    from social.provider.mastodon import instance, oauth

    with audit.recording_refusals(actor, "connect"):
        actor.require(Right.MANAGE)
        named, token = server_in(server), token.strip()
        if not oauth.is_token(token):
            raise invalid(
                "That is not an access token. Make one at the server under Preferences › Development › New "
                f"application, with the scopes {', '.join(oauth.SCOPES)}, and copy “Your access token”."
            )
        if (home := instance.find(named)) != named:
            raise invalid(f"{named.host} says that its server is {home.url}. If so, give that as the server.")
        who = _identify(home, token)
        withheld = _withheld(oauth.scopes_of(home, token))
        return replace(joining.join(actor, who, choices), withheld=withheld)


def _identify(home: "Server", token: str) -> Identity:
    from social.provider.mastodon import MastodonProvider, instance
    from social.provider.mastodon.client import Client

    client = Client(home, token)
    try:
        described = instance.describe(client)
        user = MastodonProvider(client, described.domain if described else home.host).me()
    except ProviderError as error:
        if error.fault is Fault.UNAUTHORIZED:
            message = f"{home.host} does not know that token. Check that it is whole, and from this server."
            raise PostdeskError(error.code, message) from None
        raise
    fields = server_limits.as_fields(described.limits, MASTODON) if described else {}
    return Identity(MASTODON.name, home.url, user, Grant(token, "", NEVER_EXPIRES, ()), fields=fields)


def _withheld(granted: list[str]) -> list[str]:
    """Refuses a token that cannot do the main job. A server may name no scopes at all."""
    from social.provider.mastodon.oauth import SCOPES

    missing = [each for each in SCOPES if granted and not {each, each.partition(":")[0]} & set(granted)]
    if set(missing) & set(_NEEDED):
        raise invalid(f"The token lacks {', '.join(missing)}, so nothing was changed. Grant those too.")
    return missing
