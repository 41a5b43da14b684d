"""Looks at a message before any parser does: parsed JSON can take thirty times the room of its bytes."""

import gc
import json
import re
from collections.abc import AsyncIterable
from itertools import accumulate
from typing import IO

from mcp_bridge.tool import Data
from social.contract.errors import PostdeskError, invalid
from social.contract.media import MB

MAX_BYTES = 24 * MB  # room for X's largest GIF, 15 MB, as base64
MAX_TEXT_BYTES = 4 * MB  # of all that is not base64: one emoji makes Python store a text four times as wide
LARGE_BYTES = MB
MAX_VALUES = 50_000
MAX_DEPTH = 100
EDGE_BYTES = 1024  # how far from either end of a refused message its id is looked for

_INVALID_REQUEST = -32600
_BASE64 = re.compile(rb'"data_base64"\s*:\s*"([^"]*)"')
_WIDE_ESCAPE = re.compile(rb"\\u(?!00)")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_HALF_PAIR = re.compile(
    rb"\\u[dD](?:[89abAB][0-9a-fA-F]{2}(?!\\u[dD][c-fC-F])"
    rb"|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F][0-9a-fA-F]{2})"
)
# With only such members between it and an outer brace, an id is the message's own and not an argument.
_MEMBER = rb'\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*'
_ID = rb'\s*"id"\s*:\s*(-?[0-9]+|"(?:[^"\\]|\\.)*")\s*'
_LEADING_ID = re.compile(rb"\A\s*\{(?:%b,)*%b," % (_MEMBER, _ID))
_TRAILING_ID = re.compile(rb",%b(?:,%b)*\}\s*\Z" % (_ID, _MEMBER))


async def spool(chunks: AsyncIterable[bytes], body: IO[bytes]) -> None:
    """Writes all of a message, or as much as shows that it is over the limit."""
    async for chunk in chunks:
        body.write(chunk)
        if body.tell() > MAX_BYTES:
            break


def admit(message: bytes) -> bytes:
    """The message as a parser should get it, unless it is over a limit."""
    check(message)
    if len(message) > LARGE_BYTES:
        gc.collect()  # the collector counts objects, not bytes, so earlier large messages would pile up
    return parsable(message)


def check(message: bytes) -> None:
    """Refuses JSON that would take too much memory to parse."""
    if len(message) > MAX_BYTES:
        raise _over(f"{MAX_BYTES // MB} MB", "Send a large file by `media_url`.")
    masked = _masked(message)
    if len(masked) > MAX_TEXT_BYTES + _base64_bytes(masked):
        raise _over(f"{MAX_TEXT_BYTES // MB} MB apart from the base64 in `data_base64`", "Send less at once.")
    pieces = masked.split(b'"', 4 * MAX_VALUES)  # a value and its key have two quotes each
    structure = b"".join(pieces[::2])
    if len(pieces) > 4 * MAX_VALUES or sum(map(structure.count, b",[{")) > MAX_VALUES:
        raise _over(f"{MAX_VALUES:,} values", "Send less at once.")
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in structure.translate(None, _NOT_BRACKETS))
    if max(depths, default=0) > MAX_DEPTH:
        raise _over(f"{MAX_DEPTH} levels of nesting", "Check the arguments against the tool's schema.")


def parsable(message: bytes) -> bytes:
    """A client that cuts an emoji in two sends half a surrogate pair, and the SDK would refuse it whole.

    It becomes a NUL, so that the tool can name the argument at fault.
    """
    if not _HALF_PAIR.search(masked := _masked(message)):
        return message
    mended = bytearray(message)
    for half in _HALF_PAIR.finditer(masked):
        mended[half.start() : half.end()] = rb"\u0000"
    return bytes(mended)


def refusal(message: bytes, error: PostdeskError) -> Data:
    """The answer to a message that is not parsed. Without its id, the client would wait for ever."""
    found = _LEADING_ID.search(message[:EDGE_BYTES]) or _TRAILING_ID.search(message[-EDGE_BYTES:])
    try:
        request_id = json.loads(parsable(found[1])) if found else None
    except ValueError:
        request_id = None
    problem = {"code": _INVALID_REQUEST, "message": error.message, "data": {"code": str(error.code)}}
    return {"jsonrpc": "2.0", "id": request_id, "error": problem}


def _masked(message: bytes) -> bytes:
    """Of the same length, but each quote opens or closes a string, and each backslash starts an escape."""
    return message.replace(rb"\\", b"__").replace(rb"\"", b"__")


def _base64_bytes(masked: bytes) -> int:
    found = _BASE64.search(masked)
    data = found[1] if found else b""
    return len(data) if data.isascii() and not _WIDE_ESCAPE.search(data) else 0


def _over(limit: str, fix: str) -> PostdeskError:
    return invalid(f"The request is over the limit of {limit}, so nothing was done. {fix}")
