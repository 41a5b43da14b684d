"""Takes the one PUT that an `upload_url` allows.

Django would store the whole body before anyone looked at the token, so this is an ASGI application of its
own. It is cheap to import: the workflow is loaded by the first request.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

from django.db import connection
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp_bridge.results import OWN_FAULT, enveloped
from mcp_bridge.tool import Data
from social.contract.errors import Code, MediaTooLarge, PostdeskError, invalid
from social.contract.media import UPLOAD_PATH
from social.workflow.core import cancellation, serving

logger = logging.getLogger(__name__)
T = TypeVar("T")

AT_ONCE = 8  # further uploads wait their turn, unread
IDLE_SECONDS = 60

# Not those of /api, where a failed upload is the fault of a network. Here it is about the file.
_STATUSES = {
    Code.NOT_FOUND: 404,
    Code.PERMISSION_DENIED: 403,
    Code.UNSUPPORTED_MEDIA_TYPE: 415,
    Code.API_ERROR: 500,
}


def is_upload(scope: Scope) -> bool:
    return (scope["type"], scope.get("path")) == ("http", UPLOAD_PATH)


def upload_app() -> ASGIApp:
    serving.announce()
    return _App()


class _App:
    def __init__(self) -> None:
        self.door = ThreadPoolExecutor(1, "upload-door")  # a wrong token never takes an upload's thread
        self.receivers = ThreadPoolExecutor(AT_ONCE, "upload")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, request = time.monotonic(), Request(scope, receive)
        headers = {"Cache-Control": "no-store"}
        outcome: Data | PostdeskError
        try:
            outcome, status = await self._take(request), 200
        except PostdeskError as error:
            outcome = error
            status = 413 if isinstance(error, MediaTooLarge) else _STATUSES.get(error.code, 422)
            if request.method != "PUT":
                status, headers["Allow"] = 405, "PUT"
        result = enveloped(outcome, elapsed_ms=round((time.monotonic() - started) * 1000))
        await Response(result.as_json(), status, headers, "application/json")(scope, receive, send)

    async def _take(self, request: Request) -> Data:
        if request.method != "PUT":
            raise invalid("Send the file with PUT, as in: curl -T FILE 'UPLOAD_URL'")
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise invalid("Send the file's bytes alone, not a form, as in: curl -T FILE 'UPLOAD_URL'")
        loop, stopped = asyncio.get_running_loop(), Event()
        token = request.query_params.get("token", "")
        length = None if "transfer-encoding" in request.headers else request.headers.get("content-length")

        def admit() -> None:
            from social.workflow.media import upload_links

            upload_links.find(token)

        def store() -> Data:
            from mcp_bridge.presenting_media import added
            from social.workflow.media import upload_links

            with cancellation.watching(stopped):
                chunks = _body(request.receive, loop)
                return added(upload_links.receive(token, chunks, int(length) if length else None))

        try:
            await loop.run_in_executor(self.door, _with_connection, admit)
            return await loop.run_in_executor(self.receivers, _with_connection, store)
        finally:
            stopped.set()


def _with_connection(job: Callable[[], T]) -> T:
    try:
        return job()
    except PostdeskError:
        raise
    except Exception:
        logger.exception("An upload stopped unexpectedly.")
        raise PostdeskError(Code.API_ERROR, f"{OWN_FAULT} Tell an administrator.") from None
    finally:
        connection.close()


def _body(receive: Receive, loop: asyncio.AbstractEventLoop) -> Iterator[bytes]:
    """Piece by piece, for a thread. It has as long as a download has."""
    from social.workflow.media import intake

    async def next_piece() -> tuple[bytes, bool]:
        message = await receive()
        if message["type"] != "http.request":
            raise _broken_off("broke off")
        return message.get("body", b""), message.get("more_body", False)

    deadline, more = time.monotonic() + intake.DOWNLOAD_SECONDS, True
    while more:
        cancellation.check()
        waiting = asyncio.run_coroutine_threadsafe(next_piece(), loop)
        try:
            piece, more = waiting.result(min(IDLE_SECONDS, deadline - time.monotonic()))
        except TimeoutError:
            waiting.cancel()
            raise _broken_off("was too slow") from None
        deadline += len(piece) / intake.DOWNLOAD_BYTES_PER_SECOND
        yield piece


def _broken_off(how: str) -> PostdeskError:
    return PostdeskError(
        Code.MEDIA_UPLOAD_ERROR, f"The upload {how}. Get a new URL from request_upload, and send it again."
    )
