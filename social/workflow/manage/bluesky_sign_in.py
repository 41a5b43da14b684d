"""Connects a Bluesky account by its handle and an app password."""

import re

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.networks.bluesky import BLUESKY
from social.kernel.characters import HIDDEN
from social.models import Account
from social.workflow.core import audit
from social.workflow.gateway.networks.bluesky import sign_in
from social.workflow.manage import joining
from social.workflow.manage.connecting import Connected
from social.workflow.manage.joining import Choices, Identity

_USUAL_DOMAIN = "bsky.social"
_LINK = re.compile(r"(?:https?://|at://)?(?:(?:www\.)?bsky\.app/profile/)?@?(?P<handle>[^/?#]*).*", re.DOTALL)


def handle_in(typed: str) -> str:
    """From a handle, its first name alone, or a profile's link. A copied handle has unseen marks."""
    found = _LINK.fullmatch(HIDDEN.sub("", typed).strip().lower())
    handle = found["handle"].strip() if found else ""
    if "@" in handle or handle.startswith("did:") or not handle:
        raise invalid(f"Give the account's Bluesky handle, such as name.{_USUAL_DOMAIN}.")
    if re.fullmatch(r"(?:\w{4}-){3}\w{4}", handle):  # it must reach no message, log or other server
        raise invalid(f"That looks like the app password. Give the handle, such as name.{_USUAL_DOMAIN}.")
    return BLUESKY.parse_handle(handle if "." in handle else f"{handle}.{_USUAL_DOMAIN}")


def connect(
    actor: Actor,
    handle: str,
    app_password: str,
    *,
    server: str = "",
    keep_password: bool = False,
    choices: Choices | None = None,
    meant: Account | None = None,
) -> Connected:
    """Without `server`, it is found from the handle. `meant` is the account to reconnect."""
    with audit.recording_refusals(actor, "connect", meant):
        actor.require(Right.MANAGE)
        joining.check_meant(meant, BLUESKY)
        handle, password = handle_in(handle), app_password.strip()
        if not password:
            raise invalid("Give an app password. Make one in Bluesky under Settings › Privacy and security.")
        home, session = sign_in(handle, password, server)
        who = Identity(BLUESKY.name, home, session.user, session.grant, password if keep_password else "")
        if server.strip() and not meant:
            _refuse_takeover(who, handle)
        return joining.join(actor, who, choices, meant)


def _refuse_takeover(who: Identity, handle: str) -> None:
    """A server that was named by hand may claim any DID, and would be sent that account's posts."""
    known = joining.account_of(who)
    if known and known.server != who.server and known.handle != handle:
        raise invalid(
            f"That server says that @{handle} is {known}, which is on {known.net.host}, so nothing was "
            f"changed. If {known} has moved, leave the server out, or press “Reconnect” on its page."
        )
