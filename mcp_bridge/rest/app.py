"""`POST /api/v1/TOOL` and `/api/v1/openapi.json`.

Like `/mcp`, it is cheap to import: the first request that needs the tools loads them.
"""

import asyncio
import logging
from contextlib import suppress
from importlib import import_module
from tempfile import SpooledTemporaryFile
from typing import IO, Protocol

from django.db import Error
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from mcp_bridge import bearers, origins, wire
from mcp_bridge.large_requests import Room
from mcp_bridge.open_requests import Envelope, OpenRequests
from mcp_bridge.rest import statuses
from mcp_bridge.results import Result, refused
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.tool import Data
from social.contract.errors import PostdeskError, forbidden, invalid
from social.workflow.core import database

logger = logging.getLogger(__name__)

PREFIX = "/api/v1/"
_DESCRIPTION = "openapi.json"
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_USAGE = f"Call a tool with POST {PREFIX}TOOL. GET {PREFIX}{_DESCRIPTION} lists the tools."


class Capacity(Protocol):
    """What `/mcp` runs on. The API shares it, so that the limits of a process hold for both together."""

    threads: DatabaseThreads
    token_thread: DatabaseThreads
    running: Room


class Api:
    def __init__(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self.open_requests = OpenRequests()
        self.loaded = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            try:
                response = await self._answer(Request(scope, receive))
            except Error:  # on the way to a tool, whose own failures are in its result
                logger.exception("A request to the API could not read the database.")
                response = _response(refused(database.nothing_sent()))
            await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        name = request.scope["path"].removeprefix(PREFIX).removesuffix("/")
        if not name or "/" in name:
            return _response(refused(invalid(f"There is nothing at this address. {_USAGE}")), 404)
        methods = ("GET", "HEAD") if name == _DESCRIPTION else ("POST",)
        if request.method not in methods:
            error = invalid(f"This address takes {methods[0]}. {_USAGE}")
            return _response(refused(error), 405, {"Allow": ", ".join(methods)})
        if name == _DESCRIPTION and "authorization" not in request.headers:
            return await self._describe(None)
        agent_id = await bearers.agent_id(self.capacity.token_thread, request.headers, oauth_resource=None)
        if agent_id is None:
            return _unauthorized()
        if not origins.is_allowed(request.headers.get("origin")):
            return _response(refused(forbidden("A page of another site may not call the API. Use a script.")))
        if name == _DESCRIPTION:
            return await self._describe(agent_id)
        if request.scope["query_string"]:  # to ignore ?dry_run=true would be to post
            error = invalid("The address has a query, so nothing was done. Send the arguments as JSON.")
            return _response(refused(error))
        with SpooledTemporaryFile(wire.LARGE_BYTES) as body:
            await wire.spool(request.stream(), body)
            return await self._call(agent_id, name, body, request.receive)

    async def _call(self, agent_id: int, name: str, body: IO[bytes], receive: Receive) -> Response:
        await self._load()
        from mcp_bridge import registry, scripting
        from mcp_bridge.callers import Caller

        with self.open_requests.watching(agent_id, Envelope(), receive) as cancelled:
            async with self.capacity.running.taking(body.tell()):
                arguments = await asyncio.to_thread(_arguments, body)
                if isinstance(arguments, Response):
                    return arguments
                caller = Caller(agent_id, local=False)
                result = await scripting.call(self.capacity.threads, caller, name, arguments, cancelled)
        return _response(result, None if name in registry.tools_by_name() else 404)

    async def _describe(self, agent_id: int | None) -> Response:
        """Every tool, as in the public manual; or with a token, those that its agent may call."""
        await self._load()
        from mcp_bridge import dispatch, registry
        from mcp_bridge.callers import Caller
        from mcp_bridge.rest import openapi

        tools = registry.all_tools()
        if agent_id is not None:
            caller = Caller(agent_id, local=False)
            tools = await self.capacity.threads.run(lambda: dispatch.list_tools(caller))
        return JSONResponse(openapi.document(tools), headers=_HEADERS)

    async def _load(self) -> None:
        if not self.loaded:  # off the loop, so that the admin keeps answering meanwhile
            await asyncio.to_thread(lambda: import_module("mcp_bridge.dispatch").registry.all_tools())
            self.loaded = True


def _arguments(body: IO[bytes]) -> Data | Response:
    from mcp_bridge import scripting

    body.seek(0)
    try:
        message = wire.admit(body.read())
    except PostdeskError as error:
        return _response(refused(error), 413)
    try:
        return scripting.arguments_in(message)
    except PostdeskError as error:
        return _response(refused(error))


def _response(result: Result, status: int | None = None, headers: dict[str, str] | None = None) -> Response:
    headers = _HEADERS | (headers or {})
    if result.error:
        status = status or statuses.status_of(result.error)
        headers |= statuses.headers_of(result.error)
    return Response(result.as_json(), status or 200, headers, "application/json")


def _unauthorized() -> Response:
    error = forbidden(
        "Send the header `Authorization: Bearer TOKEN`, with the agent's current token. "
        "The agent_token command makes one. A token from OAuth works only at /mcp."
    )
    return _response(refused(error), 401, {"WWW-Authenticate": 'Bearer realm="postdesk"'})
