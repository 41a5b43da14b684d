"""Makes large HTTP requests wait on disk: a call in progress takes about six times the room of its bytes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp_bridge import wire


class Room:
    """Lets requests in, in order of arrival, while together they are no larger than the largest one."""

    def __init__(self) -> None:
        self._taken = 0
        self._door = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def taking(self, size: int) -> AsyncIterator[None]:
        if size <= wire.LARGE_BYTES:
            yield
            return
        async with self._door:
            while self._taken and self._taken + size > wire.MAX_BYTES:
                self._freed.clear()
                await self._freed.wait()
            self._taken += size
        try:
            yield
        finally:
            self._taken -= size
            self._freed.set()
