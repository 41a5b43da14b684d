"""Which agent a request's bearer token stands for."""

from starlette.datastructures import Headers

from mcp_bridge.threads import DatabaseThreads
from social.workflow.accounts import agents
from social.workflow.manage.oauth_clients import tokens


async def agent_id(thread: DatabaseThreads, headers: Headers, *, oauth_resource: str | None) -> int | None:
    """An agent's own token is good anywhere. One from OAuth is good only at the resource that it names."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    if (token := token.strip()).startswith(agents.TOKEN_PREFIX):
        agent = await thread.run(lambda: agents.holder_of(token))
        return agent.pk if agent else None
    return await thread.run(lambda: tokens.agent_id_of(token, oauth_resource)) if oauth_resource else None
