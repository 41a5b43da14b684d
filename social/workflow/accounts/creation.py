"""New accounts, with the defaults that the settings give them."""

from typing import Any

from django.conf import settings
from django.db import transaction

from social.contract.actors import Actor, Right, system
from social.contract.auth import AuthMode
from social.contract.errors import invalid
from social.contract.ids import parse_handle
from social.models import Account, KeyBinding
from social.workflow.core import audit
from social.workflow.gateway import environment

SANDBOX_HANDLE = "sandbox"


def new_account(auth_mode: AuthMode, **fields: Any) -> Account:
    defaults = {
        "time_zone": settings.POSTDESK_TIME_ZONE,
        "review_mode": settings.POSTDESK_REVIEW_MODE,
        "daily_limit": settings.POSTDESK_DAILY_POST_LIMIT,
        "monthly_budget": settings.POSTDESK_MONTHLY_BUDGET_USD,
    }
    return Account(auth_mode=auth_mode, **defaults | fields)


@transaction.atomic
def create_account(actor: Actor, auth_mode: AuthMode, **fields: Any) -> Account:
    actor.require(Right.MANAGE)
    account = new_account(auth_mode, **fields)
    account.save()
    audit.record(actor, "create_account", account, note=f"{account}, review mode {account.review_mode}")
    return account


def create_sandbox(actor: Actor, handle: str = SANDBOX_HANDLE) -> Account:
    handle = parse_handle(handle)
    if Account.objects.filter(handle__iexact=handle).exists():
        raise invalid(f"There already is an account called @{handle}. Choose another handle.")
    return create_account(actor, AuthMode.SANDBOX, handle=handle, name="Sandbox")


@transaction.atomic
def create_accounts_for_environment() -> None:
    """Makes no call to X. Where there already is a real account, only X can say whose the keys are."""
    actor = system("set-up")
    modes = set(Account.objects.values_list("auth_mode", flat=True))
    if environment.keys() and modes <= {AuthMode.SANDBOX, AuthMode.APP_ONLY}:
        binding, created = KeyBinding.objects.get_or_create(
            fingerprint=environment.fingerprint(), defaults={"user_hint": environment.user_hint()}
        )
        if created:
            binding.account = create_account(actor, AuthMode.OAUTH1)
            binding.save()
    if hint := environment.user_hint():  # a name to go by until X gives the real one
        unnamed = Account.objects.filter(pk=environment.bound_account_id() or 0, handle="", name="")
        unnamed.update(name=f"Your X account (user {hint})")
    if settings.TWITTER_BEARER_TOKEN and AuthMode.APP_ONLY not in modes:
        create_account(actor, AuthMode.APP_ONLY)
