"""One remedy for each thing that stands in a caller's way."""

from collections.abc import Iterator
from typing import Any

from social.contract.auth import AuthMode
from social.contract.prices import dollars
from social.models import Account
from social.workflow.capabilities.availability import NOT_ENROLLED, Situation, tier_of
from social.workflow.capabilities.problems import problems
from social.workflow.gateway import environment, spend

ALL_WELL = "All systems operational. No issues detected."

_ON_X = (AuthMode.OAUTH1, AuthMode.OAUTH2, AuthMode.APP_ONLY)


def guidance(situation: Situation, scope_analysis: dict[str, Any] | None) -> list[str]:
    account = situation.account
    found = [
        situation.no_account,
        *_on_signing_in(account),
        *_on_scopes(account, scope_analysis),
        *_on_money(situation),
        *(problem.text for problem in problems() if problem.account_id in (None, account.pk)),
    ]
    return list(dict.fromkeys(filter(None, found))) or [ALL_WELL]


def _on_signing_in(account: Account) -> Iterator[str]:
    if account.auth_mode in (AuthMode.OAUTH1, AuthMode.OAUTH2) and not account.x_user_id:
        yield "The account's user id is unknown. The first live call learns it, as does `doctor --online`."
    if account.auth_mode != AuthMode.OAUTH1:
        return
    if not account.access_level:
        yield "The keys' scopes are unknown, so X may refuse a post. Ask staff to run `doctor --online`."
    elif account.access_level == "read":
        yield "The keys can only read. Ask staff to give the app write permission and regenerate the keys."
    yield environment.retirement_notice(account)


def _on_scopes(account: Account, analysis: dict[str, Any] | None) -> Iterator[str]:
    if analysis is None or analysis["all_required_present"]:
        return
    yield f"Scopes are missing: {', '.join(analysis['missing'])}. Ask staff to reconnect {account}."
    for each in analysis["degraded_features"]:
        scopes = ", ".join(each["missing_scopes"])
        yield f"The feature “{each['feature']}” is degraded. {each['description']} Reconnect with {scopes}."


def _on_money(situation: Situation) -> Iterator[str]:
    account = situation.account
    if account.auth_mode in _ON_X and tier_of(account) == "Free":
        yield f"The tier is Free, so search is off. {NOT_ENROLLED}"
    elif account.auth_mode in _ON_X and tier_of(account) == "unknown":
        yield "The tier with X is unknown. The first search infers it, or staff can set it in the admin."
    if account.pause_cause == Account.PauseCause.BILLING:
        yield (
            "X has no credits left for this app, or its spend cap is reached. "
            "Ask staff to top up at console.x.com and resume the account."
        )
    for budget in spend.budgets(account, situation.actor.agent_id):
        if budget.nearly_spent():
            yield (
                f"The monthly budget of {budget.owner} is nearly spent: {dollars(budget.remaining)} of "
                f"{dollars(budget.limit)} is left. Read less, or ask an administrator to raise it."
            )
