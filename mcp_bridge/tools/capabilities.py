"""`get_capabilities`, which every caller has."""

from mcp_bridge import registry
from mcp_bridge.tool import ACCOUNT, Call, Data, Tool
from social.contract.actors import Profile
from social.contract.toolsets import CORE


def _get_capabilities(call: Call) -> Data:
    from social.workflow.capabilities.availability import Situation
    from social.workflow.capabilities.report import report

    situation = Situation(call.actor, call.handle)
    call.touch(situation.account)
    return {"profile": str(call.profile), **report(situation, call.tools, registry.all_tools())}


TOOLS = [
    Tool(
        "get_capabilities",
        CORE,
        Profile.READONLY,
        "Use first, and after a refusal: which tools work now and why others do not, limits, budget "
        "and remedies. Free: it does not call X.",
        _get_capabilities,
        (ACCOUNT,),
    )
]
