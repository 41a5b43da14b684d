"""Every call to a network except creating a post: charged, retried if safe, and put on record."""

import time
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

from django.conf import settings

from social.contract.actors import Actor
from social.contract.endpoints import Endpoint
from social.contract.faults import OUTAGE_FAULTS, Fault, ProviderError
from social.contract.prices import Item
from social.kernel import billing
from social.kernel.backoff import MAX_TRIES, backoff
from social.models import Account
from social.provider.protocols import Provider
from social.workflow.core import audit
from social.workflow.gateway import billed_items, spend
from social.workflow.gateway.guard import GuardedCall

T = TypeVar("T")


def call(
    actor: Actor,
    account: Account,
    endpoint: Endpoint,
    request: Callable[[Provider], T],
    *,
    most: int = 1,
    authors: int = 0,
    count: Callable[[T], int] = lambda _: 1,
    price: Item | None = None,
    tries: int = MAX_TRIES,
    essential: bool = False,
    agent_id: int | None = None,
    note: str = "",
    step: bool = False,
    charged: Callable[[Decimal], None] = lambda _: None,
) -> T:
    """Reserves the price of `most` items and as many `authors`, and keeps that of the `count` returned.

    A read also pays for the authors that came along, and not for what the account has paid for today.
    `charged` is told the cost.
    `price` replaces the endpoint's. An `essential` call is charged but never refused for money.
    `agent_id` names the agent that pays when the worker acts for one.
    A priced read gets its audit row here, with `note` and `step`; whoever makes a change records that change.
    """
    guard = GuardedCall(account, endpoint, essential=essential)
    outages: list[ProviderError] = []
    item = price or endpoint.price
    if item is None or not account.net.priced:
        return _with_retries(guard, request, tries, outages)
    prices = spend.prices()
    each = prices[item]
    most_usd = each * most + prices[Item.USER_READ] * authors
    payer = agent_id or actor.agent_id
    reservation = spend.reserve(account.pk, payer, endpoint.name, most_usd, essential=essential)
    try:
        result = _with_retries(guard, request, tries, outages)
        items = count(result)
    except BaseException:
        reservation.settle(each * _unanswered(endpoint, outages))
        raise
    if endpoint.mutation:
        cost = each * (items + _unanswered(endpoint, outages))
        reservation.settle(cost)
    else:
        cost = billed_items.settle(reservation, billing.bill(result, items, endpoint.price, each, prices))
        parameters = {"endpoint": endpoint.name, "items": items}
        audit.record(actor, "read", account, note=note, cost=cost, parameters=parameters, step=step)
    charged(cost)
    return result


def _unanswered(endpoint: Endpoint, outages: list[ProviderError]) -> int:
    """X may have made, and billed, each change that it did not answer."""
    return sum(error.fault is Fault.NO_ANSWER for error in outages) if endpoint.mutation else 0


def _with_retries(
    guard: GuardedCall, request: Callable[[Provider], T], tries: int, outages: list[ProviderError]
) -> T:
    while True:
        try:
            with guard.open() as provider:
                return request(provider)
        except ProviderError as error:
            if guard.worth_repeating:
                continue
            if error.fault in OUTAGE_FAULTS:
                error.retryable |= guard.endpoint.safe
                outages.append(error)
                if guard.endpoint.safe and len(outages) < tries:
                    time.sleep(backoff(settings.POSTDESK_RETRY_SECONDS / 8, len(outages)))
                    continue
            if error.fault is Fault.BREAKER_OPEN and outages:
                raise outages[-1] from None  # it says more, and an earlier try may have been done
            raise
