"""Django's ASGI handler reads a file or an export whole before it sends any, and warns. This one streams."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler

_BATCH_BYTES = 256 * 1024


class StreamingHandler(ASGIHandler):
    async def send_response(self, response: Any, send: Any) -> None:
        if response.streaming and not response.is_async:
            response.streaming_content = _in_batches(iter(response.streaming_content))
        await super().send_response(response, send)


async def _in_batches(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    # On the request's own thread, where an export's database cursor lives.
    while batch := await sync_to_async(_next_batch)(chunks):
        yield batch


def _next_batch(chunks: Iterator[bytes]) -> bytes:
    batch = bytearray()
    for chunk in chunks:
        batch += chunk
        if len(batch) >= _BATCH_BYTES:
            break
    return bytes(batch)
