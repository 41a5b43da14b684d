"""Runs each page on one thread from start to end, and keeps a few of those threads and their connections."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.db import connections
from django.http import FileResponse, HttpRequest, HttpResponseBase

from config.streaming import StreamingHandler
from social.workflow.core import turns

# A request that finds none of them free gets a new thread, so a slow download holds up nobody.
KEPT_THREADS = 5


class Pages(StreamingHandler):
    def __init__(self) -> None:
        super().__init__()
        self._free: list[ThreadPoolExecutor] = []

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        thread = self._free.pop() if self._free else ThreadPoolExecutor(1, "page")
        is_kept = False
        try:
            async with ThreadSensitiveContext(executor=thread):
                await super().__call__(scope, receive, send)
            is_kept = len(self._free) < KEPT_THREADS
        finally:
            if is_kept:
                self._free.append(thread)
            else:
                thread.submit(connections.close_all)
                thread.shutdown(wait=False)

    def load_middleware(self, is_async: bool = False) -> None:
        """No view is async. An async chain would change thread four times for each middleware."""
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self._respond)(request)

    async def send_response(self, response: Any, send: Any) -> None:
        try:
            await super().send_response(response, send)
        finally:
            if response.streaming and not isinstance(response, FileResponse):
                # An export that is broken off leaves its query open, and later pages would read old rows.
                await sync_to_async(connections.close_all)()

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        with turns.in_turn():
            return self.get_response(request)
