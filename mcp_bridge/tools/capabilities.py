"""`get_capabilities`, which every caller has."""

from mcp_bridge import registry
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Kind, Tool
from social.contract.actors import Profile
from social.contract.toolsets import CORE
from social.workflow.core.glance import glance

_BRIEF = (
    "profile",
    "account",
    "note",
    "accounts",
    "can_post_tweets",
    "approval_mode",
    "recommended_max_actions",
    "budget",
    "guidance",
)


@glance()
def _get_capabilities(call: Call) -> Data:
    from social.workflow.capabilities.availability import Situation
    from social.workflow.capabilities.report import report

    situation = Situation(call.actor, call.handle)
    call.touch(situation.account)
    whole: Data = {"profile": str(call.profile), **report(situation, call.tools, registry.all_tools())}
    for tool, entry in zip(call.tools, whole["direct_tools"]["tools"], strict=True):
        if tool.why_not and (reason := tool.why_not(call)):
            entry.update(available=False, reason=reason)
    return _brief(whole) if call["brief"] else whole


def _brief(whole: Data) -> Data:
    """Names only the tools that would not work, and gives each reason once."""
    refused: dict[str, list[str]] = {}
    for tool in whole["direct_tools"]["tools"]:
        if not tool["available"]:
            refused.setdefault(tool["reason"], []).append(tool["name"])
    return {key: whole[key] for key in _BRIEF if key in whole} | {
        "worker": {"alive": whole["worker"]["alive"]},
        "unavailable": [{"tools": names, "reason": reason} for reason, names in refused.items()],
    }


TOOLS = [
    Tool(
        "get_capabilities",
        CORE,
        Profile.READONLY,
        "Use first, and after a refusal: what works now, limits, budget and remedies. Free.",
        _get_capabilities,
        (Argument("brief", Kind.BOOLEAN, "Only the essentials."), ACCOUNT),
    )
]
