"""Tools as clients and the manifest are told of them. Every byte of the list costs the agent context."""

from mcp_bridge import draft_view, registry
from mcp_bridge.decoding import ITEM_KINDS
from mcp_bridge.tool import Argument, Data, Impact, Kind, Tool

MANIFEST_VERSION = "1.2"

_TYPES = {
    Kind.STRING: "string",
    Kind.ID: "string",
    Kind.INTEGER: "integer",
    Kind.BOOLEAN: "boolean",
    Kind.OBJECT: "object",
}
_BOUNDS = {
    "integer": ("minimum", "maximum"),
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}


def listing(tool: Tool) -> Data:
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": _object(tool.arguments),
        "annotations": {"readOnlyHint": not tool.mutation, "destructiveHint": tool.impact is Impact.DESTROYS},
        "_meta": _requirements(tool) | draft_view.meta_of(tool),
    }


def manifest() -> Data:
    tools = [
        {
            "name": tool.name,
            "toolset": tool.toolset,
            "profiles": [str(profile) for profile in tool.profiles],
            "mutation": tool.mutation,
            **_requirements(tool),
        }
        for tool in registry.all_tools()
    ]
    return {"schema_version": MANIFEST_VERSION, "tools": tools}


def _requirements(tool: Tool) -> Data:
    return {
        "requires_scopes": tool.requires_scopes,
        "requires_user_auth": tool.requires_user_auth,
        "requires_elevated_access": tool.requires_elevated_access,
    }


def _object(arguments: tuple[Argument, ...]) -> Data:
    properties = {each.name: _property(each) for each in arguments if each.listed}
    required = [each.name for each in arguments if each.required]
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def _property(argument: Argument) -> Data:
    schema = _typed(argument.kind, argument.choices)
    if argument.kind is Kind.OBJECTS:
        schema["items"] = _object(argument.fields)
    lowest, highest = _BOUNDS.get(schema["type"], ("", ""))
    extras = {
        "description": argument.description or None,
        "default": argument.default,
        lowest: argument.minimum,
        highest: argument.maximum,
    }
    return schema | {key: value for key, value in extras.items() if value is not None}


def _typed(kind: Kind, choices: tuple[str, ...]) -> Data:
    if kind in ITEM_KINDS:
        return {"type": "array", "items": _typed(ITEM_KINDS[kind], choices)}
    return {"type": _TYPES[kind], **({"enum": list(choices)} if choices else {})}
