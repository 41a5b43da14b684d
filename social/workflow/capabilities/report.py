"""The answer to `get_capabilities`."""

from collections.abc import Sequence
from typing import Any

from social.contract.actors import Right
from social.contract.endpoints import CREATE_POST, SEARCH
from social.contract.networks.description import POST_FEATURES
from social.models import Account
from social.workflow.capabilities import scopes
from social.workflow.capabilities.allowances import Allowance, allowances, recommended_actions
from social.workflow.capabilities.availability import ENTERPRISE_ONLY, Offered, Situation, tier_of
from social.workflow.capabilities.guidance import guidance
from social.workflow.core.heartbeat import worker_health
from social.workflow.drafts.describing import times
from social.workflow.gateway import spend

PLAN_LIMITS = (
    "Likes, follows and quotes of other people's posts need X's Enterprise plan.",
    "On other plans X takes a reply only to the account's own posts, or to one that mentions or quotes it.",
    "Changing bookmarks, Spaces and counts of posts take no OAuth 1.0a.",
)


def report(situation: Situation, tools: Sequence[Offered], every_tool: Sequence[Offered]) -> dict[str, Any]:
    """`tools` are those that the caller is shown. Endpoint groups cover the toolsets that are off too."""
    actor, account = situation.actor, situation.account
    actor.require(Right.READ_PUBLIC)
    analysis = scopes.scope_analysis(situation, tools)
    known = allowances(actor, account)
    can_post = actor.may(Right.WRITE) and not account.paused_at and not situation.why_not(CREATE_POST)
    can_search = not situation.why_not(SEARCH)
    client = {"x_client_available": situation.can_reach_x, "authenticated_user_id": account.x_user_id or None}
    worker = worker_health()
    several = {"note": "This is about one of several accounts. Pass `account` to every tool that takes it."}
    return {
        "account": account.handle or None,
        "network": account.network,
        **(several if situation.is_one_of_several else {}),
        "tier": tier_of(account),
        **times("tier_detected_at", None if account.tier else account.tier_detected_at, account),
        "can_post_tweets": can_post,
        "can_reply": can_post,
        "can_search": can_search,
        "can_discover": can_search,
        "approval_mode": situation.reviews_everything,
        "llm_available": False,
        "auth": {"mode": str(account.auth_mode), **client, "token_scopes_available": analysis is not None},
        "scope_analysis": analysis,
        "endpoint_groups": scopes.endpoint_groups(situation, every_tool),
        "rate_limits": [_rate_limit(each, account) for each in known],
        "recommended_max_actions": recommended_actions(situation, known, can_post),
        "direct_tools": {**client, "tools": [_tool(situation, tool) for tool in tools]},
        "plan_limits": list(PLAN_LIMITS) if account.uses_x_api else [],
        "provider": {"backend": account.backend, "mutations_available": can_post},
        "accounts": [each.handle for each in situation.usable if each.handle],
        "networks": {each.handle: each.network for each in situation.usable if each.handle},
        "post_limits": _post_limits(account),
        "budget": _budget(situation),
        "worker": {"alive": worker.alive, **times("last_seen", worker.last_seen, account)},
        "guidance": guidance(situation, analysis),
    }


def _post_limits(account: Account) -> dict[str, Any]:
    net = account.net
    return {
        "max_length": net.limits.length,
        "max_images": net.limits.images,
        "max_alt_text": net.limits.alt_text,
        "features": [str(feature) for feature in POST_FEATURES if net.can(feature)],
        "reply_settings": list(net.reply_settings),
    }


def _tool(situation: Situation, tool: Offered) -> dict[str, Any]:
    reason = situation.why_not_tool(tool)
    needed = sorted(scopes.needed(situation, tool.endpoints))
    entry = {"name": tool.name, "available": not reason, "requires_scopes": needed}
    if reason:
        return entry | {"reason": reason}
    # X's answers do not tell Enterprise from pay-per-use, so only the tier that staff set is proof.
    if any(endpoint.enterprise_only for endpoint in tool.endpoints) and not situation.account.tier:
        return entry | {"warning": f"{ENTERPRISE_ONLY} Staff have not said which plan this account has."}
    return entry


def _rate_limit(allowance: Allowance, account: Account) -> dict[str, Any]:
    return {
        "action_type": allowance.action_type,
        "remaining": allowance.remaining,
        "max": allowance.most,
        "period_seconds": int(allowance.period.total_seconds()),
        **times("resets_at", allowance.resets_at, account),
    }


def _budget(situation: Situation) -> dict[str, Any]:
    """The account's, and the agent's if it has one of its own."""
    account = situation.account
    binding = spend.budgets(account, situation.actor.agent_id)
    agents = next((each for each in binding if not isinstance(each.owner, Account)), None)
    return _money(spend.account_budget(account)) | {"agent": agents and _money(agents)}


def _money(budget: spend.Budget) -> dict[str, Any]:
    return {
        "spent_usd": float(budget.spent),
        "budget_usd": float(budget.limit) if budget.limit else None,
        "remaining_usd": float(budget.remaining) if budget.limit else None,
    }
