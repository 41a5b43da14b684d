"""MCP over stateless streamable HTTP, for agents with a bearer token: their own, or one from OAuth.

Send `/mcp` requests and lifespan events to `mcp_app()`. This module is cheap to import: the SDK and the
tools are loaded by the first request that has a valid token.
"""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from tempfile import SpooledTemporaryFile
from threading import Event
from typing import IO, TYPE_CHECKING, TypeVar, cast

from django.conf import settings
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mcp_bridge import bearers, origins, wire
from mcp_bridge.large_requests import Room
from mcp_bridge.open_requests import Envelope, OpenRequests
from mcp_bridge.threads import DatabaseThreads
from social.contract.errors import PostdeskError
from social.workflow.manage.oauth_clients import protocol as oauth

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

T = TypeVar("T")

_SHORT_BYTES = 16 * 1024
_ANY_PORT = ("", ":*")
_AGENT_ID = "postdesk.agent_id"
_CANCELLED = "postdesk.cancelled"
_STREAMS = "postdesk.streams"


def mcp_app() -> "_App":
    return _App()


class _App:
    def __init__(self) -> None:
        self.threads = DatabaseThreads(in_turns=True)
        self.token_thread = DatabaseThreads(1)  # a cancel notice must not queue behind the calls
        self.open_requests = OpenRequests()
        # Apart, so that a call which waits for room is known by its id, and can be cancelled.
        self.checking, self.running = Room(), Room()
        self.protocol: asyncio.Future[ASGIApp] | None = None
        self.keeper: asyncio.Task[None] | None = None
        self.stopping = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif (agent_id := await self._identify(scope)) is None:
            await _unauthorized(scope)(scope, receive, send)
        else:
            with suppress(ClientDisconnect), SpooledTemporaryFile(wire.LARGE_BYTES) as body:
                await wire.spool(Request(scope, receive).stream(), body)
                await self._answer(agent_id, body, scope, receive, send)

    async def _answer(
        self, agent_id: int, body: IO[bytes], scope: Scope, receive: Receive, send: Send
    ) -> None:
        size = body.tell()
        async with self.checking.taking(size):
            envelope = await _reading(body, _opened)
        if not isinstance(envelope, Envelope):
            await envelope(scope, receive, send)
            return
        with self.open_requests.watching(agent_id, envelope, receive) as cancelled:
            protocol = await self._loaded()
            scope = {**scope, _AGENT_ID: agent_id, _CANCELLED: cancelled}
            accepted = Headers(scope=scope).get("accept", "")
            scope[_STREAMS] = envelope.wants_progress and "text/event-stream" in accepted
            async with self.running.taking(size):
                await protocol(scope, _replaying(body, receive), send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self.stopping.set()
        if self.keeper:
            await self.keeper
        for threads in (self.threads, self.token_thread):
            await asyncio.to_thread(threads.close)
        await send({"type": "lifespan.shutdown.complete"})

    async def _identify(self, scope: Scope) -> int | None:
        resource = _issuer(scope) + oauth.MCP_PATH
        return await bearers.agent_id(self.token_thread, Headers(scope=scope), oauth_resource=resource)

    async def _loaded(self) -> ASGIApp:
        if self.protocol is None:  # off the loop, so that the admin keeps answering meanwhile
            await asyncio.to_thread(import_module, "mcp_bridge.server")
        if self.protocol is None:
            managers = [_session_manager(self.threads, streams) for streams in (False, True)]
            self.protocol = asyncio.get_running_loop().create_future()
            self.keeper = asyncio.create_task(self._keep(managers, self.protocol))
        return await asyncio.shield(self.protocol)

    async def _keep(
        self, managers: "list[StreamableHTTPSessionManager]", ready: asyncio.Future[ASGIApp]
    ) -> None:
        """The SDK's task group must be entered and left by one task that outlives every request."""
        plain, streaming = managers  # progress needs an event stream; all else is answered in JSON
        async with plain.run(), streaming.run():
            ready.set_result(
                lambda scope, *io: (streaming if scope[_STREAMS] else plain).handle_request(scope, *io)
            )
            await self.stopping.wait()


def _session_manager(threads: DatabaseThreads, streams: bool) -> "StreamableHTTPSessionManager":
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
    from mcp.server.transport_security import TransportSecuritySettings

    from mcp_bridge.callers import Caller
    from mcp_bridge.server import Context, build_server

    def caller_of(context: Context) -> Caller:
        return Caller(cast(Request, context.request).scope[_AGENT_ID], local=False)

    def cancellation_of(context: Context) -> Event:
        return cast(Event, cast(Request, context.request).scope[_CANCELLED])

    return StreamableHTTPSessionManager(
        build_server(caller_of, threads, cancellation_of),
        json_response=not streams,
        stateless=True,
        security_settings=TransportSecuritySettings(
            allowed_hosts=[host + port for host in settings.ALLOWED_HOSTS for port in _ANY_PORT],
            allowed_origins=origins.allowed(),
        ),
        max_request_body_size=wire.MAX_BYTES,
    )


async def _reading(body: IO[bytes], use: Callable[[bytes], T]) -> T:
    """A long body would hold up the loop. For a short one, the trip to a thread costs more than the work."""
    size = body.seek(0, os.SEEK_END)
    body.seek(0)
    return use(body.read()) if size <= _SHORT_BYTES else await asyncio.to_thread(lambda: use(body.read()))


def _opened(message: bytes) -> Envelope | JSONResponse:
    """What the request says of itself, or its refusal."""
    try:
        wire.check(message)
    except PostdeskError as error:
        return JSONResponse(wire.refusal(message, error), 413)
    return Envelope.of(message)


def _replaying(body: IO[bytes], receive: Receive) -> Receive:
    unread = [body]

    async def replay() -> Message:
        if not unread:
            return await receive()
        message = await _reading(unread.pop(), wire.admit)
        return {"type": "http.request", "body": message}

    return replay


def _issuer(scope: Scope) -> str:
    return oauth.issuer_at(Headers(scope=scope).get("host", ""))


def _unauthorized(scope: Scope) -> JSONResponse:
    fix = (
        "Sign in with OAuth, or send the header `Authorization: Bearer TOKEN`. The agent_token command makes "
        "a token. If the client takes it from an environment variable, set that before the client starts."
    )
    document = _issuer(scope) + oauth.RESOURCE_DOCUMENT_PATH + oauth.MCP_PATH
    challenge = f'Bearer realm="postdesk", resource_metadata="{document}", scope="{oauth.SCOPE}"'
    if "authorization" in Headers(scope=scope):
        challenge += ', error="invalid_token"'
    body = {"error": "invalid_token", "error_description": fix}
    return JSONResponse(body, 401, {"WWW-Authenticate": challenge})
