"""MCP over this process's standard input and output, for one agent."""

import gc
import os
import signal
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TextIO

import anyio
from mcp import stdio_server
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError

from mcp_bridge.callers import Caller
from mcp_bridge.server import build_server
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.wire import EDGE_BYTES, MAX_BYTES, admit, refusal
from social.contract.errors import PostdeskError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Requests(anyio.AsyncFile[str]):
    """Gives the SDK the lines that are safe to parse, and answers the others."""

    answer: Callable[[SessionMessage], Awaitable[None]]

    def __init__(self, source: TextIO) -> None:
        super().__init__(source)
        self._source = source.buffer

    async def readline(self) -> str:
        while isinstance(line := await anyio.to_thread.run_sync(self._next), JSONRPCError):
            await self.answer(SessionMessage(line))
        return line

    def _next(self) -> str | JSONRPCError:
        line = ending = self._source.readline(MAX_BYTES + 1)
        while not ending.endswith(b"\n") and (more := self._source.readline(MAX_BYTES)):
            ending = ending[-EDGE_BYTES:] + more  # of a line that is too long, only the ends are kept
        try:
            return admit(line).decode(errors="replace")
        except PostdeskError as error:
            return JSONRPCError.model_validate(refusal(line[:EDGE_BYTES] + ending[-EDGE_BYTES:], error))


def serve(caller: Caller, wire: TextIO) -> None:
    """Until standard input closes or a signal comes. Waiting calls stop; a post in flight is finished."""
    with DatabaseThreads() as threads:
        server = build_server(lambda _context: caller, threads)
        _stop_on_signals(threads)
        gc.freeze()  # what is loaded by now stays, so no call should pay for scanning it
        gc.enable()

        async def run() -> None:
            requests = _Requests(_claim_standard_input())
            async with stdio_server(requests, anyio.wrap_file(wire)) as (reader, writer):
                requests.answer = writer.send
                await server.run(reader, writer, server.create_initialization_options())

        try:
            anyio.run(run)
        except* BrokenPipeError:
            pass  # the client has gone


def _claim_standard_input() -> TextIO:
    """Nothing else can then read a request. It is never closed, since a thread may be blocked on it."""
    requests = os.fdopen(os.dup(0), encoding="utf-8", closefd=False)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return requests


def _stop_on_signals(threads: DatabaseThreads) -> None:
    def finish() -> None:
        threads.close()
        os._exit(0)  # nothing can interrupt the thread that is blocked on standard input

    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)  # a second signal does not wait
        threading.Thread(target=finish).start()

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
