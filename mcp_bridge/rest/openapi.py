"""Describes `/api/v1` in OpenAPI 3.1, from the registry."""

from collections.abc import Iterable

from mcp_bridge import schemas
from mcp_bridge.rest.statuses import STATUSES
from mcp_bridge.tool import Data, Tool
from social.contract.errors import Code
from social.workflow.core.addresses import public_url

_TEXT, _FLAG, _NUMBER = {"type": "string"}, {"type": "boolean"}, {"type": "integer"}
_ADVICE = {
    "retryable": _FLAG | {"description": "True only where calling again cannot post twice."},
    "retry_after_ms": _NUMBER,
    "tweet_index": _NUMBER | {"description": "The part of a thread that is at fault, from 0."},
}
_SHAPES = {
    "Envelope": {
        "type": "object",
        "required": ["success", "data", "meta"],
        "properties": {
            "success": _FLAG,
            "data": {"type": ["object", "array", "null"], "description": "What the tool returned."},
            "error": {
                "type": "object",
                "required": ["code", "message", "retryable"],
                "properties": {"code": _TEXT | {"enum": list(map(str, Code))}, "message": _TEXT, **_ADVICE},
            },
            "meta": {"type": "object", "properties": {"elapsed_ms": _NUMBER, "sandbox": _FLAG}},
        },
    },
    "Flat": {
        "type": "object",
        "required": ["status"],
        "additionalProperties": True,
        "properties": {
            "status": _TEXT | {"enum": ["success", "error", "dry_run", "pending_approval"]},
            "message": _TEXT,
            "error_code": _TEXT,
            "sandbox": _FLAG,
            **_ADVICE,
        },
    },
}
_ENVELOPE, _FLAT = ({"$ref": f"#/components/schemas/{name}"} for name in _SHAPES)
_DONE = "Done, or waiting for review."


def document(tools: Iterable[Tool]) -> Data:
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Postdesk",
            "version": "1",
            "description": "Each of Postdesk's tools, called as the agent whose token is sent.",
        },
        "servers": [{"url": public_url()}],
        "security": [{"token": []}],
        "paths": {f"/api/v1/{tool.name}": {"post": _operation(tool)} for tool in tools},
        "components": {
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer", "description": "From `postdesk agent_token`."}
            },
            "schemas": _SHAPES,
            "responses": {
                "Error": _error(_ENVELOPE),
                # A request that reaches no tool is refused in an envelope.
                "FlatError": _error({"anyOf": [_FLAT, _ENVELOPE]}),
            },
        },
    }


def _operation(tool: Tool) -> Data:
    arguments = schemas.listing(tool)["inputSchema"] | {"additionalProperties": False}
    return {
        "operationId": tool.name,
        "tags": [tool.toolset],
        "description": f"{tool.description} It needs the profile {tool.profile} or a higher one.",
        "requestBody": {"required": "required" in arguments, **_json(arguments)},
        "responses": {
            "200": {"description": _DONE, **_json(_FLAT if tool.flat else _ENVELOPE)},
            "default": {"$ref": f"#/components/responses/{'FlatError' if tool.flat else 'Error'}"},
        },
    }


def _error(shape: Data) -> Data:
    causes = {401: ["a missing or wrong token"], 413: ["a request or a file that is too large"]}
    for code, status in STATUSES.items():
        causes.setdefault(status, []).append(f"`{code}`")
    return {
        "description": "\n".join(f"- {status}: {', '.join(causes[status])}" for status in sorted(causes)),
        "headers": {"Retry-After": {"description": "Seconds to wait, where known.", "schema": _NUMBER}},
        **_json(shape),
    }


def _json(schema: Data) -> Data:
    return {"content": {"application/json": {"schema": schema}}}
