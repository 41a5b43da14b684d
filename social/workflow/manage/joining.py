"""Makes or reconnects the account of a user who has signed in to a network other than X."""

import logging
from dataclasses import dataclass, field
from typing import Any

from django.db import Error as DatabaseError
from django.db import IntegrityError, transaction

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode, Grant
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.networks import Network
from social.contract.records import User
from social.models import Account, Credential
from social.workflow.accounts import identity
from social.workflow.accounts.creation import create_account
from social.workflow.core import audit, pauses
from social.workflow.core.locks import locked_account, retry_save
from social.workflow.drafts.review import recheck
from social.workflow.gateway import tokens, vault
from social.workflow.gateway.networks import connector
from social.workflow.manage import pausing
from social.workflow.manage.connecting import Connected
from social.workflow.manage.connection_terms import Terms
from social.workflow.manage.consent import can_connect

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    """What a sign-in has given."""

    network: str
    server: str
    user: User
    grant: Grant
    secret: str = field(default="", repr=False)  # see `Credential.secret`
    fields: dict[str, Any] = field(default_factory=dict)  # of the account, such as its server's limits

    def stand_in(self) -> Account:
        """For calls that are made before there is an account, or although there will be none."""
        return Account(network=self.network, server=self.server, auth_mode=AuthMode.TOKEN)


@dataclass(frozen=True)
class Choices:
    """They are for a new account, or for the one that staff set out to reconnect."""

    review_mode: str
    staff_only: bool

    def __post_init__(self) -> None:
        if self.review_mode not in Account.ReviewMode.values:
            raise invalid(f"Choose a review mode: {' or '.join(Account.ReviewMode.values)}.")


def check_meant(meant: Account | None, net: Network) -> None:
    if meant and (not can_connect(meant) or meant.net.name != net.name):
        raise invalid(f"{meant} is not a user of {net.label}, so it cannot be reconnected there.")


def keeps_secret(account: Account) -> bool:
    return Credential.objects.filter(account=account).exclude(secret="").exists()


def join(
    actor: Actor, who: Identity, choices: Choices | None = None, meant: Account | None = None
) -> Connected:
    """`meant` is the account to reconnect. A grant that is not kept, new or old, is revoked.

    Without `choices`, a new account has the installation's defaults.
    """
    actor.require(Right.MANAGE)
    try:
        account, before, earlier = _saved(actor, who, choices, meant)
    except PostdeskError:
        _revoke_unless_in_use(who)
        raise
    if earlier:
        _revoke_earlier(earlier, who)
    moved = recheck(account.drafts.all())
    pausing.resume(actor, account.pk, only=pauses.Cause.CREDENTIALS)
    account.refresh_from_db()
    return Connected(account, [], moved, None, before)


_Saved = tuple[Account, Terms | None, Credential | None]


def _saved(actor: Actor, who: Identity, choices: Choices | None, meant: Account | None) -> _Saved:
    def save() -> _Saved:
        try:
            return _save(actor, who, choices, meant)
        except IntegrityError:  # a second press has just made the account
            return _save(actor, who, choices, meant)

    try:
        return retry_save(save, f"@{who.user.username} signed in")
    except DatabaseError:
        log.exception("@%s signed in, and the connection could not be saved.", who.user.username)
        raise PostdeskError(Code.API_ERROR, "The connection could not be saved. The log says why.") from None


@transaction.atomic
def _save(actor: Actor, who: Identity, choices: Choices | None, meant: Account | None) -> _Saved:
    known = account_of(who)
    if meant and known != meant:
        name = f"@{who.user.username}"
        other = "another user of that name" if name.lower() == meant.title.lower() else name
        raise invalid(
            f"That signed in {other}, not {meant.title}, so nothing was changed. Sign in as {meant.title}, "
            f"or add {name} with “Connect account”."
        )
    before = Terms.of(known) if known else None
    fields = who.fields | {"server": who.server, "archived": False}
    if choices and known == meant:
        fields |= vars(choices)
    if known is None:
        named = {"network": who.network, "handle": who.user.username, "x_user_id": who.user.id}
        known = create_account(actor, AuthMode.TOKEN, **fields, **named)
    with locked_account(known.pk) as account:
        earlier = Credential.objects.select_related("account").filter(account=account).first()
        Account.objects.filter(pk=account.pk).update(auth_mode=AuthMode.TOKEN, **fields)
        account.refresh_from_db()
        identity.remember_user(account, who.user)
        tokens.store(account, who.grant, who.secret)
        note = f"{account} at {account.server}, review mode {account.review_mode}"
        note += ", only staff may approve" if account.staff_only else ""
        audit.record(actor, "connect", account, note=note)
    return account, before, earlier


def account_of(who: Identity) -> Account | None:
    return Account.objects.filter(who.stand_in().neighbours(), x_user_id=who.user.id).first()


def _revoke_unless_in_use(who: Identity) -> None:
    """Some servers hand out the token that a user already has."""
    try:
        held = Credential.objects.filter(account=account_of(who)).first()
        if held and vault.unseal(held.access_token) == who.grant.access_token:
            return
    except (PostdeskError, DatabaseError):
        return
    account = who.stand_in()
    connector(account).revoke(account, who.grant.refresh_token, who.grant.access_token, who.secret)


def _revoke_earlier(earlier: Credential, who: Identity) -> None:
    try:
        held = [vault.unseal(each) for each in (earlier.refresh_token, earlier.access_token, earlier.secret)]
    except PostdeskError:  # the lost key may be the very reason for reconnecting
        return
    if held[1] != who.grant.access_token:
        connector(earlier.account).revoke(earlier.account, *held)
