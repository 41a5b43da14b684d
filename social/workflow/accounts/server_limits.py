"""Keeps an account's limits as its server states them. A server's administrator may change them any day."""

import logging
from typing import Any

from social.contract.actors import Actor, system
from social.contract.auth import AuthMode
from social.contract.endpoints import LOOKUP
from social.contract.errors import PostdeskError
from social.contract.networks import Network
from social.models import Account
from social.provider.protocols import LimitReader, Provider
from social.workflow.core import audit
from social.workflow.core.locks import locked_account
from social.workflow.gateway import calls

log = logging.getLogger(__name__)


def as_fields(stated: dict[str, Any], net: Network) -> dict[str, Any]:
    others = {name: value for name, value in stated.items() if name != "length"}
    return {"max_length": stated.get("length", net.limits.length), "limits": others}


def refresh(actor: Actor, account: Account) -> None:
    """Makes no request where a network's limits are the same for all."""
    stated = calls.call(actor, account, LOOKUP, _stated, tries=1)
    if stated is None:
        return
    fields = as_fields(stated, account.net)
    with locked_account(account.pk) as current:
        if any(getattr(current, name) != value for name, value in fields.items()):
            Account.objects.filter(pk=account.pk).update(**fields)
            note = f"{account.net.host} has changed its limits."
            audit.record(actor, "identify", account, note=note, parameters=stated)
    vars(account).update(fields)


def refresh_all() -> None:
    """Hourly."""
    for account in Account.objects.filter(auth_mode=AuthMode.TOKEN, archived=False, paused_at=None):
        try:
            if account.net.ids_by_server:
                refresh(system("worker"), account)
        except PostdeskError as error:
            log.warning("The limits of %s were not read: %s", account, error.message)


def _stated(provider: Provider) -> dict[str, Any] | None:
    return provider.server_limits() if isinstance(provider, LimitReader) else None
