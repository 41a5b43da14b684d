"""Django and the MCP SDK each refuse an unknown Host, but neither names the setting that allows it."""

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from social.contract.ids import quoted


def known_hosts_only(app: ASGIApp, status: int) -> ASGIApp:
    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        host = Headers(scope=scope).get("host") if scope["type"] == "http" else None
        known = host is None or validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        await (app if known else _refusal(host or "", status))(scope, receive, send)

    return checked


def _refusal(host: str, status: int) -> ASGIApp:
    message = (
        f"Postdesk does not answer to the host {quoted(host)}. Set POSTDESK_PUBLIC_URL to the address "
        "at which you reach it, and restart it. A proxy must pass the Host header on unchanged."
    )
    return PlainTextResponse(message, status, {"X-Content-Type-Options": "nosniff"})
