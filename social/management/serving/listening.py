"""The socket that `serve` listens on, and the address that reaches it."""

import errno
import os
import socket

from django.conf import settings
from django.core.management import CommandError

EVERY_ADDRESS = ("0.0.0.0", "::")
_MAX_PORT = 65535


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= _MAX_PORT:
        raise CommandError(f"There is no port {port}. Pass --port with a number up to {_MAX_PORT}.")
    if _url_host(host) not in settings.ALLOWED_HOSTS and not settings.POSTDESK_PUBLIC_URL:
        raise CommandError(
            f"To serve on {host}, set POSTDESK_PUBLIC_URL to the address that people will type, "
            f"such as http://{_url_host(host)}:{port}."
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            other = f"--port {port + 1 if port < _MAX_PORT else port - 1}"
            how = f'make run ARGS="{other}"' if "MAKELEVEL" in os.environ else f"serve {other}"
            message = f"Port {port} is already in use. Stop what is using it, or choose another: {how}"
        else:
            message = f"Cannot listen on {host}, port {port} ({error.strerror}). Change --host or --port."
        raise CommandError(message) from None
    # Connections inherit it. Without it, a body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_url(host: str, listener: socket.socket) -> str:
    return f"http://{_url_host(host)}:{listener.getsockname()[1]}"


def _url_host(host: str) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]" if ":" in host else host
