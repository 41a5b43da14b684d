"""The admin, /healthz and /mcp as one ASGI application."""

import os

import django
from django.db import connections
from starlette.types import Receive, Scope, Send

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup(set_prefix=False)

from config.body_limit import limit_bodies  # noqa: E402
from config.hosts import known_hosts_only  # noqa: E402
from config.streaming import StreamingHandler  # noqa: E402
from mcp_bridge.http import mcp_app  # noqa: E402
from mcp_bridge.uploading import is_upload, upload_app  # noqa: E402

# Each request has a thread of its own, whose connection nobody would use or close again.
connections.settings["default"]["CONN_MAX_AGE"] = 0

_pages = known_hosts_only(limit_bodies(StreamingHandler()), 400)
_mcp = known_hosts_only(
    mcp_app(), 421
)  # it checks the token before it reads a body, and has a limit of its own
_uploads = known_hosts_only(upload_app(), 421)  # likewise


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if is_upload(scope):
        await _uploads(scope, receive, send)
        return
    for_mcp = scope["type"] != "http" or scope["path"] in ("/mcp", "/mcp/")
    await (_mcp if for_mcp else _pages)(scope, receive, send)
