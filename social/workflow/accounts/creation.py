"""New accounts, with the defaults that the settings give them."""

from typing import Any

from django.conf import settings
from django.db import transaction

from social.contract import networks
from social.contract.actors import Actor, Right, system
from social.contract.auth import AuthMode
from social.contract.errors import invalid
from social.models import Account
from social.workflow.core import audit
from social.workflow.gateway import environment


def new_account(auth_mode: AuthMode, **fields: Any) -> Account:
    defaults = {
        "time_zone": settings.POSTDESK_TIME_ZONE,
        "review_mode": settings.POSTDESK_REVIEW_MODE,
        "daily_limit": settings.POSTDESK_DAILY_POST_LIMIT,
        "monthly_budget": settings.POSTDESK_MONTHLY_BUDGET_USD,
    }
    net = networks.named(fields.get("network", networks.DEFAULT.name))
    defaults["max_length"] = net.limits.length
    if not net.priced:
        defaults["monthly_budget"] = 0
    return Account(auth_mode=auth_mode, **defaults | fields)


@transaction.atomic
def create_account(actor: Actor, auth_mode: AuthMode, **fields: Any) -> Account:
    actor.require(Right.MANAGE)
    account = new_account(auth_mode, **fields)
    account.save()
    audit.record(actor, "create_account", account, note=f"{account}, review mode {account.review_mode}")
    return account


def create_sandbox(actor: Actor, handle: str | None = None, network: str = networks.DEFAULT.name) -> Account:
    net = networks.named(network)
    handle = net.parse_handle(net.sandbox_handle if handle is None else handle)
    if Account.objects.filter(handle__iexact=handle).exists():
        raise invalid(f"There already is an account called @{handle}. Choose another handle.")
    return create_account(actor, AuthMode.SANDBOX, network=network, handle=handle, name="Sandbox")


@transaction.atomic
def create_accounts_for_environment() -> None:
    """Makes no call to X. Where there already is a real account, only X can say whose the keys are."""
    actor = system("set-up")
    modes = set(Account.objects.filter(network=networks.X.name).values_list("auth_mode", flat=True))
    if environment.keys() and modes <= {AuthMode.SANDBOX, AuthMode.APP_ONLY}:
        binding, created = environment.binding()
        if created:
            binding.account = create_account(actor, AuthMode.OAUTH1)
            binding.save()
    if hint := environment.user_hint():  # a name to go by until X gives the real one
        unnamed = Account.objects.filter(pk=environment.bound_account_id() or 0, handle="", name="")
        unnamed.update(name=f"Your X account (user {hint})")
    if settings.TWITTER_BEARER_TOKEN and AuthMode.APP_ONLY not in modes:
        create_account(actor, AuthMode.APP_ONLY)
