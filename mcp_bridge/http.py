"""MCP over stateless streamable HTTP, for agents with a bearer token.

Send `/mcp` requests and lifespan events to `mcp_app()`. This module is cheap to import: the SDK and the
tools are loaded by the first request that has a valid token.
"""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, cast

from django.conf import settings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.wire import parsable
from social.workflow.accounts import agents

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

# Room for X's largest GIF, 15 MB, as base64. Larger files come by `media_url`.
MAX_BODY_BYTES = 24 * 1024 * 1024

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_ANY_PORT = ("", ":*")
_AGENT_ID = "postdesk.agent_id"


def mcp_app() -> ASGIApp:
    return _App()


class _App:
    def __init__(self) -> None:
        self.threads = DatabaseThreads()
        self.protocol: asyncio.Future[ASGIApp] | None = None
        self.keeper: asyncio.Task[None] | None = None
        self.stopping = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif (agent_id := await self._identify(scope)) is None:
            await _unauthorized()(scope, receive, send)
        else:
            protocol = await self._loaded()
            await protocol({**scope, _AGENT_ID: agent_id}, _made_parsable(receive), send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self.stopping.set()
        if self.keeper:
            await self.keeper
        await asyncio.to_thread(self.threads.close)
        await send({"type": "lifespan.shutdown.complete"})

    async def _identify(self, scope: Scope) -> int | None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        agent = await self.threads.run(lambda: agents.holder_of(token.strip()))
        return agent.pk if agent else None

    async def _loaded(self) -> ASGIApp:
        if self.protocol is None:  # off the loop, so that the admin keeps answering meanwhile
            await asyncio.to_thread(import_module, "mcp_bridge.server")
        if self.protocol is None:
            manager = _session_manager(self.threads)
            self.protocol = asyncio.get_running_loop().create_future()
            self.keeper = asyncio.create_task(self._keep(manager, self.protocol))
        return await asyncio.shield(self.protocol)

    async def _keep(self, manager: "StreamableHTTPSessionManager", ready: asyncio.Future[ASGIApp]) -> None:
        """The SDK's task group must be entered and left by one task that outlives every request."""
        async with manager.run():
            ready.set_result(manager.handle_request)
            await self.stopping.wait()


def _session_manager(threads: DatabaseThreads) -> "StreamableHTTPSessionManager":
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
    from mcp.server.transport_security import TransportSecuritySettings

    from mcp_bridge.callers import Caller
    from mcp_bridge.server import Context, build_server

    def caller_of(context: Context) -> Caller:
        return Caller(cast(Request, context.request).scope[_AGENT_ID], local=False)

    origins = [f"http://{host}{port}" for host in _LOOPBACK for port in _ANY_PORT]
    return StreamableHTTPSessionManager(
        build_server(caller_of, threads),
        json_response=True,
        stateless=True,
        security_settings=TransportSecuritySettings(
            allowed_hosts=[host + port for host in settings.ALLOWED_HOSTS for port in _ANY_PORT],
            allowed_origins=[*origins, *filter(None, [settings.POSTDESK_PUBLIC_URL])],
        ),
        max_request_body_size=MAX_BODY_BYTES,
    )


def _made_parsable(receive: Receive) -> Receive:
    """Gives the body in one piece, or as much of it as shows the SDK that it is over the limit."""

    async def whole() -> Message:
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > MAX_BODY_BYTES:
                return {**message, "body": bytes(body)}
            if not message.get("more_body"):
                return {**message, "body": await asyncio.to_thread(parsable, bytes(body))}
        return message

    return whole


def _unauthorized() -> JSONResponse:
    fix = "Send the header `Authorization: Bearer TOKEN`. The agent_token command makes a token."
    body = {"error": "invalid_token", "error_description": fix}
    return JSONResponse(body, 401, {"WWW-Authenticate": 'Bearer realm="postdesk"'})
