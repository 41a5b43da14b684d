"""MCP over this process's standard input and output, for one agent."""

import gc
import os
import signal
import threading
from pathlib import Path
from typing import TextIO

import anyio
from mcp import stdio_server

from mcp_bridge.callers import Caller
from mcp_bridge.server import build_server
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.wire import parsable

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Requests(anyio.AsyncFile[str]):
    async def readline(self) -> str:
        return parsable((await super().readline()).encode()).decode()


def serve(caller: Caller, wire: TextIO) -> None:
    """Until standard input closes or a signal comes. Either way, a post in flight is seen to its end."""
    with DatabaseThreads() as threads:
        server = build_server(lambda _context: caller, threads)
        _stop_on_signals(threads)
        gc.freeze()  # what is loaded by now stays, so no call should pay for scanning it

        async def run() -> None:
            async with stdio_server(_Requests(_claim_standard_input()), anyio.wrap_file(wire)) as streams:
                reader, writer = streams
                await server.run(reader, writer, server.create_initialization_options())

        try:
            anyio.run(run)
        except* BrokenPipeError:
            pass  # the client has gone


def _claim_standard_input() -> TextIO:
    """Nothing else can then read a request. It is never closed, since a thread may be blocked on it."""
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace", closefd=False)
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
