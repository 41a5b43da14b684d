"""Home's set-up list."""

from typing import Any

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.models import Account, Agent, Draft
from social.workflow.core import alert_delivery

_SIGNED_IN = (AuthMode.OAUTH1, AuthMode.OAUTH2, AuthMode.TOKEN)


def setup_steps(actor: Actor, accounts: list[Account]) -> dict[str, Any] | None:
    """For those who can take the steps, until all are taken."""
    if not actor.may(Right.MANAGE):
        return None
    no_recipient = alert_delivery.lacks_recipient()
    done = {
        "connected": any(account.auth_mode in _SIGNED_IN for account in accounts),
        "agent": Agent.objects.exists(),
        "alerts": bool(alert_delivery.channels()) and not no_recipient,
    }
    if all(done.values()):
        return None
    return done | {"no_recipient": no_recipient, "has_drafts": Draft.objects.exists()}
