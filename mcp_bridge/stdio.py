"""MCP over this process's standard input and output, for one agent."""

import gc
import os
import signal
import threading
from typing import TextIO

import anyio
from mcp import stdio_server

from mcp_bridge.callers import Caller
from mcp_bridge.server import build_server
from mcp_bridge.threads import DatabaseThreads

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def serve(caller: Caller, wire: TextIO) -> None:
    """Until standard input closes or a signal comes. Either way, a post in flight is seen to its end."""
    with DatabaseThreads() as threads:
        server = build_server(lambda _context: caller, threads)
        _stop_on_signals(threads)
        gc.freeze()  # what is loaded by now stays, so no call should pay for scanning it

        async def run() -> None:
            async with stdio_server(stdout=anyio.wrap_file(wire)) as (reader, writer):
                await server.run(reader, writer, server.create_initialization_options())

        try:
            anyio.run(run)
        except* BrokenPipeError:
            pass  # the client has gone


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
