"""Turns a consent given at X into a connected account, and ends a connection to any network."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode, BearerToken, Grant
from social.contract.endpoints import ME
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.faults import OUTAGE_FAULTS, Fault, ProviderError
from social.contract.networks import X
from social.contract.records import User
from social.models import Account, Charge, Credential
from social.workflow.accounts import identity
from social.workflow.accounts.creation import create_account
from social.workflow.core import audit, pauses
from social.workflow.core.locks import locked_account, retry_save
from social.workflow.drafts.review import recheck
from social.workflow.gateway import environment, providers, spend, tokens, vault
from social.workflow.gateway.networks import connector
from social.workflow.manage import lost_grants, pausing
from social.workflow.manage.connection_terms import Terms
from social.workflow.manage.consent import LIFETIME_MINUTES, Handshake

log = logging.getLogger(__name__)

_TRIES = 3


@dataclass(frozen=True)
class Connected:
    account: Account
    withheld: list[str]  # scopes asked for and not granted
    back_to_review: int
    instead_of: Account | None  # the account that was to be reconnected, if another user signed in
    before: Terms | None = None  # None for a new account


def connect(actor: Actor, handshake: Handshake, code: str, *, refusal: str = "") -> Connected:
    """`code` and `refusal` are what X put in the callback's address."""
    actor.require(Right.MANAGE)
    meant = Account.objects.filter(pk=handshake.account_id or 0).first()
    with audit.recording_refusals(actor, "connect", meant):
        _require_consent(code, refusal)
        grant, user = _redeem(actor, handshake, code, meant)
        earlier = Credential.objects.filter(account__network=X.name, account__x_user_id=user.id).first()
        try:
            known = _account_of(actor, user, meant)
            mistaken = meant is not None and known != meant
            # X ends a user's earlier grant at each consent, so an account connected here needs the new one.
            if meant and mistaken and not earlier:
                Charge.objects.create(account=meant, action=ME.name, usd=cost())
                raise invalid(
                    f"You were signed in to X as @{user.username}, not as {meant}, so nothing was changed. "
                    f"Switch accounts at x.com and try again, or add @{user.username} with “Connect account”."
                )
            before = Terms.of(known) if known else None
            account = retry_save(
                lambda: _save(actor, known, user, grant, handshake), "X granted a connection"
            )
        except PostdeskError as error:
            _revoke(grant)
            raise _adding(error, lost_grants.ended(actor, earlier) if earlier else "") from None
        except DatabaseError:
            log.exception("X granted a connection, and it could not be saved.")
            _revoke(grant)
            unsaved = PostdeskError(Code.API_ERROR, "The connection could not be saved. The log says why.")
            raise _adding(unsaved, lost_grants.ended(actor, earlier) if earlier else "") from None
    moved = recheck(account.drafts.all())
    pausing.resume(actor, account.pk, only=pauses.Cause.CREDENTIALS)
    account.refresh_from_db()
    withheld = sorted(set(handshake.scopes) - set(grant.scopes))
    return Connected(account, withheld, moved, meant if mistaken else None, before)


def can_disconnect(account: Account) -> bool:
    return account.auth_mode in (AuthMode.OAUTH2, AuthMode.TOKEN)


def disconnect(actor: Actor, account_id: int) -> str:
    """Forgets the tokens, whatever the network says. Returns why they could not be revoked, or nothing."""
    actor.require(Right.MANAGE, account_id)
    with locked_account(account_id) as account:
        credential = Credential.objects.filter(account=account).first()
        if credential is None:
            raise invalid(f"{account} has no stored connection to end.")
        account.scopes.all().delete()
        lost_grants.forget(actor, account, f"That was {actor.name}'s choice.")
    try:
        held = map(vault.unseal, (credential.refresh_token, credential.access_token, credential.secret))
        problem = connector(account).revoke(account, *held)
    except PostdeskError as error:
        problem = error.message
    audit.record(actor, "revoke", account, note=problem, error_code=Code.API_ERROR if problem else "")
    return problem


def cost() -> Decimal:
    """Of asking X who connected."""
    return spend.prices()[ME.price or ""]


def _require_consent(code: str, refusal: str) -> None:
    if refusal == "access_denied":
        raise invalid("Access was not granted at X, so nothing was changed. Start again when you are ready.")
    if refusal or not code:
        raise invalid(
            "X sent no authorization, so nothing was changed. Check the app's OAuth 2.0 settings "
            "and callback address at console.x.com, then start again."
        )


def _redeem(actor: Actor, handshake: Handshake, code: str, meant: Account | None) -> tuple[Grant, User]:
    """Until X has said who consented, a failure may have cost any connected account its grant."""
    grant = None
    try:
        grant = _exchange(handshake, code)
        return grant, _ask_who(grant)
    except PostdeskError as error:
        if grant:
            _revoke(grant)
        bad_client = isinstance(error, ProviderError) and error.fault is Fault.BAD_CLIENT
        what = "X did not say who signed in, so the account" if grant else "The account"
        failure = PostdeskError(error.code, f"{what} was not connected. {error.message}")
        raise _adding(failure, lost_grants.find(actor, meant, can_ask=not bad_client)) from None


def _adding(error: PostdeskError, sequel: str) -> PostdeskError:
    return PostdeskError(error.code, f"{error.message} {sequel}") if sequel else error


def _revoke(grant: Grant) -> None:
    providers.revoke(grant.refresh_token, "" if grant.refresh_token else grant.access_token)


def _exchange(handshake: Handshake, code: str) -> Grant:
    if handshake.expires < time.time():
        raise invalid(f"X's answer came more than {LIFETIME_MINUTES} minutes after you set out. Start again.")
    grant = providers.oauth_client().exchange(code, handshake.verifier, handshake.redirect_uri)
    # OAuth 2.0 lets a server leave the scopes out when it granted all that were asked for.
    return grant if grant.scopes else replace(grant, scopes=tuple(handshake.scopes))


def _ask_who(grant: Grant) -> User:
    """There is no account to call through yet."""
    provider = providers.x_provider(BearerToken(grant.access_token), lambda _: None)
    tries = 0
    while True:
        try:
            return provider.me()
        except ProviderError as error:
            tries += 1
            if error.fault not in OUTAGE_FAULTS or tries == _TRIES:
                raise
            time.sleep(settings.POSTDESK_RETRY_SECONDS / 4)


def _account_of(actor: Actor, user: User, meant: Account | None) -> Account | None:
    """The user's account here, even if X was never asked whose the environment's keys are."""
    by_id = Account.objects.filter(network=X.name, x_user_id=user.id)
    nameless = Account.objects.filter(x_user_id="", auth_mode=AuthMode.OAUTH1)
    if found := by_id.first() or nameless.filter(key_bindings__user_hint=user.id).first():
        return found
    if ours := nameless.filter(pk=environment.bound_account_id() or 0).first():
        with suppress(PostdeskError):  # the keys may be the very thing that no longer works
            identity.identify(actor, ours, tries=1)
    # Where neither X nor the keys can tell, staff's choice of account stands.
    chosen = nameless.filter(pk=meant.pk if meant else 0, key_bindings__user_hint="")
    return by_id.first() or chosen.first()


@transaction.atomic
def _save(actor: Actor, known: Account | None, user: User, grant: Grant, handshake: Handshake) -> Account:
    """The form's settings are for a new account, or for the one whose own settings it showed."""
    chosen = known is None or known.pk == handshake.account_id
    known = known or create_account(actor, AuthMode.OAUTH2, review_mode=handshake.review_mode)
    with locked_account(known.pk) as account:
        identity.remember_user(account, user)
        account.auth_mode = AuthMode.OAUTH2
        if chosen:
            account.review_mode = handshake.review_mode
            account.staff_only = account.staff_only if handshake.staff_only is None else handshake.staff_only
        if handshake.account_id in (None, account.pk):
            account.archived = False
        account.save(update_fields=["auth_mode", "review_mode", "staff_only", "archived"])
        tokens.store(account, grant)
        charge = Charge.objects.create(account=account, action=ME.name, usd=cost())
        note = f"{account}, review mode {account.review_mode}, scopes {' '.join(sorted(grant.scopes))}"
        note += ", only staff may approve" if account.staff_only else ""
        audit.record(actor, "connect", account, note=note, cost=charge.usd)
        return account
