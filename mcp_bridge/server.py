"""The MCP SDK's server, joined to the registry. Importing it loads the SDK, which is slow."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from threading import Event
from typing import Any, TypeVar

import mcp_types as types
from mcp import MCPError, UriTemplate
from mcp.server import Server, ServerRequestContext

from mcp_bridge import dispatch, draft_view, registry, schemas
from mcp_bridge.callers import Caller
from mcp_bridge.instructions import INSTRUCTIONS
from mcp_bridge.results import OWN_FAULT
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.tool import Argument, Data, Progress, Prompt, Resource
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted

logger = logging.getLogger(__name__)

Context = ServerRequestContext[Any]
T = TypeVar("T")

_PROGRESS_PATIENCE_SECONDS = 1


def build_server(
    caller_of: Callable[[Context], Caller],
    threads: DatabaseThreads,
    cancellation_of: Callable[[Context], Event] = lambda _context: Event(),
) -> Server[Any]:
    """`cancellation_of` is for a transport on which the SDK does not cancel a call by itself."""
    handlers = _Handlers(caller_of, threads, cancellation_of)
    server = Server(
        "postdesk",
        version=_version(),
        title="Postdesk",
        instructions=INSTRUCTIONS,
        # No argument travels in a header. Without this, the SDK lists the tools before each HTTP call.
        get_tool_input_schema=lambda name: None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
    server.extensions[draft_view.EXTENSION] = {}
    return server


@dataclass(frozen=True)
class _Handlers:
    caller_of: Callable[[Context], Caller]
    threads: DatabaseThreads
    cancellation_of: Callable[[Context], Event]

    async def run(self, context: Context, job: Callable[[Caller], T]) -> T:
        caller = self.caller_of(context)
        with _as_protocol_errors(context):
            return await self.threads.run(lambda: job(caller))

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        tools = await self.run(context, dispatch.list_tools)
        return types.ListToolsResult(tools=[_listed(tool.name) for tool in tools])

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        cancelled, arguments = self.cancellation_of(context), params.arguments or {}
        caller, progress = self.caller_of(context), _progress_of(context, cancelled)
        with _as_protocol_errors(context):
            result = await dispatch.call(self.threads, caller, params.name, arguments, progress, cancelled)
        text = _text(result.body)
        return types.CallToolResult(
            content=[types.TextContent(text=text)],
            structured_content=json.loads(text),
            is_error=result.is_error,
        )

    async def list_resources(self, context: Context, params: object) -> types.ListResourcesResult:
        found = await self.run(context, lambda caller: caller.shown(registry.all_resources()))
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=each.uri, **_about(each))
                for each in found
                if not UriTemplate.is_template(each.uri)
            ]
        )

    async def list_resource_templates(
        self, context: Context, params: object
    ) -> types.ListResourceTemplatesResult:
        found = await self.run(context, lambda caller: caller.shown(registry.all_resources()))
        return types.ListResourceTemplatesResult(
            resource_templates=[
                types.ResourceTemplate(uri_template=each.uri, **_about(each))
                for each in found
                if UriTemplate.is_template(each.uri)
            ]
        )

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        contents = await self.run(context, lambda caller: _read(caller, params.uri))
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        found = await self.run(context, lambda caller: caller.shown(registry.all_prompts()))
        return types.ListPromptsResult(prompts=[_listed_prompt(each) for each in found])

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        return await self.run(context, lambda caller: _render(caller, params.name, params.arguments or {}))


@contextmanager
def _as_protocol_errors(context: Context) -> Iterator[None]:
    """Outside a tool's result, the protocol's own error is the only way to refuse."""
    try:
        yield
    except PostdeskError as error:
        raise MCPError(types.INVALID_PARAMS, error.message, {"code": str(error.code)}) from None
    except Exception:
        logger.exception("%s stopped unexpectedly.", context.method)
        raise MCPError(types.INTERNAL_ERROR, OWN_FAULT) from None


@cache
def _listed(name: str) -> types.Tool:
    return types.Tool.model_validate(schemas.listing(registry.tools_by_name()[name]))


def _about(resource: Resource) -> Data:
    return {"name": resource.name, "description": resource.description, "mime_type": resource.mime_type}


def _read(caller: Caller, uri: str) -> types.TextResourceContents:
    permissions = caller.permissions()
    for resource in registry.all_resources():
        if (values := UriTemplate.parse(resource.uri).match(uri)) is not None:
            permissions.require(resource)
            text = _text(resource.read(permissions.call([Argument(name) for name in values], values)))
            return types.TextResourceContents(uri=uri, mime_type=resource.mime_type, text=text)
    raise invalid(f"There is no resource {quoted(uri)}. List the resources to see what there is.")


def _listed_prompt(prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=each.name, description=each.description, required=each.required)
        for each in prompt.arguments
    ]
    return types.Prompt(name=prompt.name, description=prompt.description, arguments=arguments)


def _render(caller: Caller, name: str, arguments: dict[str, str]) -> types.GetPromptResult:
    permissions = caller.permissions()
    prompt = next((each for each in registry.all_prompts() if each.name == name), None)
    if prompt is None:
        raise invalid(f"There is no prompt {quoted(name)}. List the prompts to see what there is.")
    permissions.require(prompt)
    content = types.TextContent(text=_text(prompt.render(permissions.call(prompt.arguments, arguments))))
    return types.GetPromptResult(
        description=prompt.description, messages=[types.PromptMessage(role="user", content=content)]
    )


def _text(value: Data | str) -> str:
    """Half a surrogate pair, which X's answers can hold, would stop the SDK's writer."""
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return value.encode(errors="replace").decode()


def _progress_of(context: Context, cancelled: Event) -> Progress:
    loop = asyncio.get_running_loop()

    def report(done: float, total: float | None, message: str | None) -> None:
        if cancelled.is_set():
            return
        with suppress(Exception):  # a caller that has left must not stop the work
            sent = asyncio.run_coroutine_threadsafe(
                context.session.report_progress(done, total, message), loop
            )
            sent.result(_PROGRESS_PATIENCE_SECONDS)

    return report


def _version() -> str:
    try:
        return metadata.version("postdesk")
    except metadata.PackageNotFoundError:
        return "checkout"
