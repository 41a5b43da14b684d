"""Calling MCP tools in tests.

    bot = McpAgent(profile="admin", toolsets="all")          # needs the `db` fixture
    bot.call("x_post_tweet", text="Hello")                   # the whole result, error or not
    bot.data("get_draft", draft_id=1)                        # must succeed: `data`, or a flat result
    bot.error("get_draft", draft_id=0)                       # must fail: `error`, or a flat result
    bot.tool_names(); bot.progress                           # what it is shown; progress reported so far

Those run in the test's own thread. `bot.over_sdk(conversation)` goes through the SDK's in-memory client,
whose calls run on other threads, so it needs `transactional_db`:

    bot.over_sdk(lambda client: client.read_resource("postdesk://..."), mode="legacy")
"""

import json

import anyio

from mcp_bridge import dispatch
from mcp_bridge.callers import Caller
from social.contract.actors import Profile
from social.contract.toolsets import parse_toolsets
from social.models import Agent


class McpAgent:
    def __init__(self, name="writer", profile="write", toolsets="", account="", local=True, **fields):
        """The first five are the connection's (`local=False` is HTTP). The rest are the row's fields."""
        self.row = Agent.objects.update_or_create(name=name, defaults=fields)[0]
        self.caller = Caller(
            self.row.pk, local, Profile(profile), parse_toolsets(toolsets.split(",")), account
        )
        self.progress = []

    def tool_names(self):
        return [tool.name for tool in dispatch.list_tools(self.caller)]

    def call(self, tool, /, **arguments):
        result = dispatch.call_tool(self.caller, tool, arguments, lambda *step: self.progress.append(step))
        assert result.is_error == failed(result.body)
        return json.loads(json.dumps(result.body))

    def data(self, tool, /, **arguments):
        body = self.call(tool, **arguments)
        assert not failed(body), body
        return body["data"] if "success" in body else body

    def error(self, tool, /, **arguments):
        body = self.call(tool, **arguments)
        assert failed(body), body
        return body["error"] if "success" in body else body

    def over_sdk(self, conversation, **client_options):
        """The result of `await conversation(client)`."""
        from mcp import Client

        from mcp_bridge.server import build_server
        from mcp_bridge.threads import DatabaseThreads

        async def talk():
            server = build_server(lambda _context: self.caller, threads)
            async with Client(server, **client_options) as client:
                return await conversation(client)

        with DatabaseThreads() as threads:
            return anyio.run(talk)


def failed(body):
    return body.get("success") is False or body.get("status") == "error"
