"""The admin, /healthz, /mcp, /api and /upload as one ASGI application."""

import os

import django
from starlette.types import Receive, Scope, Send

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup(set_prefix=False)

from config.body_limit import limit_bodies  # noqa: E402
from config.hosts import known_hosts_only  # noqa: E402
from config.pages import Pages  # noqa: E402
from mcp_bridge.http import mcp_app  # noqa: E402
from mcp_bridge.rest.app import Api  # noqa: E402
from mcp_bridge.uploading import is_upload, upload_app  # noqa: E402

_pages = known_hosts_only(limit_bodies(Pages()), 400)
# These three check the token before they read a body, and have a limit of their own.
_bridge = mcp_app()
_mcp = known_hosts_only(_bridge, 421)
_api = known_hosts_only(Api(_bridge), 421)
_uploads = known_hosts_only(upload_app(), 421)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] != "http" or scope["path"] in ("/mcp", "/mcp/"):
        await _mcp(scope, receive, send)
    elif is_upload(scope):
        await _uploads(scope, receive, send)
    elif scope["path"].startswith("/api/"):
        await _api(scope, receive, send)
    else:
        await _pages(scope, receive, send)
