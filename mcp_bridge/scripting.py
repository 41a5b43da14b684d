"""A tool call from a script, which `/api/v1` and the `call` command share. It needs no MCP SDK."""

import json
from collections.abc import Mapping
from threading import Event
from typing import Any, NoReturn

from mcp_bridge import dispatch
from mcp_bridge.callers import Caller
from mcp_bridge.results import Result, refused
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.tool import Data
from social.contract.errors import PostdeskError, invalid

_FORM = 'Send one JSON object in UTF-8, such as {"text": "Hello"}.'


def arguments_in(message: bytes) -> Data:
    """`message` is one that `wire` has admitted. An empty one has no arguments."""
    try:
        # Decoded here, since `loads` would also take UTF-16, which `wire` cannot measure.
        arguments = json.loads((message.strip() or b"{}").decode("utf-8-sig"), parse_constant=_not_a_number)
    except ValueError as error:
        raise invalid(f"The arguments are not JSON ({error}), so nothing was done. {_FORM}") from None
    if not isinstance(arguments, dict):
        raise invalid(f"The arguments are not an object, so nothing was done. {_FORM}")
    return arguments


async def call(
    threads: DatabaseThreads, caller: Caller, name: str, arguments: Mapping[str, Any], cancelled: Event
) -> Result:
    """Every outcome is a result, an unknown tool's too."""
    try:
        return await dispatch.call(threads, caller, name, arguments, cancelled=cancelled)
    except PostdeskError as error:
        return refused(error)


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")
