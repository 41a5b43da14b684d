import gc
import signal
import socket
import sys
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from django.db import connection, transaction

from social.management.serving import greeting, listening
from social.management.serving.supervisor import Supervisor
from social.workflow.core import addresses, cancellation, database
from social.workflow.install import examples, installation

# How long a thread that is back from the database or a socket may wait for one that computes. Python's
# 5 ms, at every row, would let one page that is being drawn hold up a post by hundreds of milliseconds.
_SWITCH_SECONDS = 0.001


class Command(BaseCommand):
    help = "Runs the admin, /healthz, /mcp and a worker."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--no-worker", action="store_true", help="leave sending to a separate qcluster")
        parser.add_argument("--no-sandbox", action="store_true", help="create no sandbox account")

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, no_sandbox: bool, **_: Any) -> None:
        with listening.listen(host, port) as listener:
            installation.prepare()
            server = _web_server()
            self.check()
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, server.handle_exit)
            addresses.remember_local_url(listening.local_url(host, listener))
            self._greet(host, worker=not no_worker, sandbox=not no_sandbox)
            connection.close()
            gc.freeze()  # what is loaded by now stays, so no request should pay for scanning it
            sys.setswitchinterval(_SWITCH_SECONDS)
            if no_worker:
                server.run([listener])
                return
            supervisor = Supervisor()
            supervisor.start()
            try:
                server.run([listener])
            finally:
                supervisor.stop()
                self.stdout.write("Stopping once the posts being sent have gone out.")
                signal.signal(signal.SIGINT, signal.default_int_handler)
                supervisor.join()

    def _greet(self, host: str, *, worker: bool, sandbox: bool) -> None:
        # The admin is saved only if its password could be shown.
        with database.set_up_lock(), transaction.atomic():
            if sandbox:
                examples.create_if_unconfigured()
            password = installation.create_first_admin()
            self.stdout.write("\n".join(greeting.lines(host=host, password=password, worker=worker)))
            self.stdout.flush()


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        cancellation.stopping.set()
        await super().shutdown(sockets)


def _web_server() -> uvicorn.Server:
    config = uvicorn.Config(
        "config.asgi:application",
        log_config=None,
        access_log=False,  # the OAuth callback's address holds a code
        server_header=False,
        ws="none",
        forwarded_allow_ips=settings.POSTDESK_TRUSTED_PROXIES,
        # An agent's immediate post is sent inside its request.
        timeout_graceful_shutdown=round(2 * settings.POSTDESK_X_TIMEOUT) + 5,
    )
    config.load()
    return _Server(config)
