"""Django stores a request's whole body before it looks at who sent it, so the limit must come first."""

from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.http import HttpRequest
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from social.contract.media import MAX_VIDEO_BYTES, MB
from social.workflow.manage import two_step

ANONYMOUS_BYTES = 1 * MB
STAFF_BYTES = MAX_VIDEO_BYTES + 100 * MB  # with room for the rest of the form


def limit_bodies(app: Any) -> ASGIApp:
    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        answer = await _refusal(HTTPConnection(scope)) or app
        await answer(scope, receive, send)

    return limited


async def _refusal(request: HTTPConnection) -> ASGIApp | None:
    """The server holds a body to its stated length, so the header is enough."""
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("Send the request with a Content-Length header.", 411)
    size = int(request.headers.get("content-length", 0))
    if size > STAFF_BYTES:
        return PlainTextResponse(f"A request may hold {STAFF_BYTES // MB} MB. Send less at once.", 413)
    if size > ANONYMOUS_BYTES and not await _is_staff(request.cookies.get(settings.SESSION_COOKIE_NAME)):
        return PlainTextResponse(f"Sign in to send more than {ANONYMOUS_BYTES // MB} MB.", 413)
    return None


@sync_to_async(thread_sensitive=False)
def _is_staff(session_key: str | None) -> bool:
    request = HttpRequest()
    request.session = SessionStore(session_key)
    try:
        user = get_user(request)
        return isinstance(user, User) and user.is_staff and not two_step.step_owed(user, request.session)
    finally:
        connection.close()
