"""The scopes that an account granted, against those that endpoints need."""

from collections.abc import Iterable
from typing import Any

from social.contract.endpoints import Endpoint
from social.contract.networks import Can
from social.workflow.capabilities.availability import Offered, Situation
from social.workflow.gateway import access

_REFRESH_SCOPE = "offline.access"


def scope_analysis(situation: Situation, tools: Iterable[Offered]) -> dict[str, Any] | None:
    """For the tools that the caller has. None where there is no such thing as a scope."""
    granted = access.granted_scopes(situation.account)
    if granted is None:
        return None
    tools = list(tools)
    required = {_REFRESH_SCOPE, *_scopes(endpoint for tool in tools for endpoint in tool.endpoints)}
    degraded = []
    for group, endpoints in _groups(tools).items():
        lacking = {endpoint for endpoint in endpoints if not granted.issuperset(endpoint.scopes)}
        if lacking:
            names = ", ".join(tool.name for tool in tools if lacking.intersection(tool.endpoints))
            degraded.append(
                _degraded(group, f"These tools are refused: {names}.", _scopes(lacking) - granted)
            )
    if _REFRESH_SCOPE not in granted:
        degraded.append(_degraded("token_refresh", "The connection ends after two hours.", {_REFRESH_SCOPE}))
    return {
        "granted": sorted(granted),
        "required": sorted(required),
        "missing": sorted(required - granted),
        "extra": sorted(granted - required),
        "degraded_features": degraded,
        "all_required_present": required <= granted,
    }


def endpoint_groups(situation: Situation, tools: Iterable[Offered]) -> list[dict[str, Any]]:
    granted = access.granted_scopes(situation.account)
    groups = []
    for group, endpoints in _groups(tools).items():
        reasons = list(filter(None, map(situation.why_not, endpoints)))
        required = needed(situation, endpoints)
        groups.append(
            {
                "group": group,
                "total_endpoints": len(endpoints),
                "available_endpoints": len(endpoints) - len(reasons),
                "required_scopes": sorted(required),
                "missing_scopes": [] if granted is None else sorted(required - granted),
                "fully_available": not reasons,
            }
        )
    return groups


def _groups(tools: Iterable[Offered]) -> dict[str, list[Endpoint]]:
    groups: dict[str, list[Endpoint]] = {}
    for endpoint in dict.fromkeys(endpoint for tool in tools for endpoint in tool.endpoints):
        groups.setdefault(endpoint.group, []).append(endpoint)
    return groups


def needed(situation: Situation, endpoints: Iterable[Endpoint]) -> set[str]:
    """Scopes are X's."""
    return _scopes(endpoints) if situation.account.net.can(Can.X_API) else set()


def _scopes(endpoints: Iterable[Endpoint]) -> set[str]:
    return {scope for endpoint in endpoints for scope in endpoint.scopes}


def _degraded(feature: str, description: str, missing: set[str]) -> dict[str, Any]:
    return {"feature": feature, "description": description, "missing_scopes": sorted(missing)}
