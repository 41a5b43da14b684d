"""A throwaway installation with real processes, for tests and plain scripts. Needs no Django settings.

    with FakeX() as x, Installation(x, POSTDESK_WORKERS="2") as desk:
        server = desk.serve()             # returns once it answers; also desk.qcluster()
        page = desk.sign_in().get(desk.url + "/admin/")
        desk.run("doctor").stdout         # any command; check=False lets it fail
        desk.python("print(Draft.objects.count())")    # Django is set up and the models are imported
        mcp.Client(desk.mcp_parameters("--profile", "admin"))    # or desk.run_mcp() for raw pipes
        server.stop()                     # SIGTERM; or .kill(), .send_signal(n), .children(), .output

Its database is a SQLite file in its data folder, or a new one on the POSTDESK_TEST_DATABASE_URL server.
With no fake X it has no keys, and X's address is a closed port. `desk.env` may be changed between starts.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import requests

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120  # seconds; only a failure ever waits this long

_OURS = ("TWITTER_", "POSTDESK_", "DATABASE_URL", "EMAIL_URL", "SECRET_KEY", "DJANGO_SETTINGS_MODULE")
_PRELUDE = """\
import django
django.setup()
from social.models import *
from social.workflow.install import installation
installation.prepare()
"""


def wait_for(condition, what="the condition", timeout=PATIENCE):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_running(process):
    """For a psutil process. One that has ended but has not been reaped is not running."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Process(subprocess.Popen):
    """What it prints goes to a file, unless `stdout` says otherwise."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("ab") as file:
            defaults = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            super().__init__(command, start_new_session=True, **defaults | options)

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def children(self, recursive=True):
        """As psutil processes."""
        if self.poll() is None:
            with suppress(psutil.NoSuchProcess):
                return psutil.Process(self.pid).children(recursive=recursive)
        return []

    def wait_for_output(self, pattern):
        def found():
            ended = self.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"It ended without printing {pattern!r}:\n{self.output}"
            return match

        return wait_for(found, f"{pattern!r} in {self.log}")

    def stop(self, number=signal.SIGTERM):
        """Returns the exit code."""
        self.send_signal(number)
        return self.wait(PATIENCE)

    def kill_all(self):
        for process in [*self.children(), self]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.wait()
        for pipe in filter(None, (self.stdin, self.stdout)):
            with suppress(OSError):
                pipe.close()


class Installation:
    def __init__(self, x=None, *, database_server=None, program=None, **env):
        """`database_server=""` forces SQLite. `program` replaces `python manage.py`."""
        if database_server is None:
            database_server = os.environ.get("POSTDESK_TEST_DATABASE_URL", "")
        self.folder = Path(tempfile.mkdtemp(prefix="postdesk-installation-"))
        self.data_dir = self.folder / "data"
        self.program = program or [sys.executable, str(ROOT / "manage.py")]
        self.processes = []
        self.url = self.password = self.database_url = ""
        self._server, self._database = database_server, f"postdesk_{uuid.uuid4().hex}"
        if self._server:
            self._administer(f"CREATE DATABASE {self._database}")
            self.database_url = urlsplit(self._server)._replace(path=f"/{self._database}").geturl()
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
        self.env |= {
            "POSTDESK_DATA_DIR": str(self.data_dir),
            "POSTDESK_READ_ENV_FILES": "false",
            "POSTDESK_X_API_URL": "http://127.0.0.1:1",
            "DATABASE_URL": self.database_url,
        }
        self.env |= (x.env() if x else {}) | {name: str(value) for name, value in env.items()}

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self.close()

    def close(self):
        for process in self.processes:
            process.kill_all()
        if self._server:
            self._administer(f"DROP DATABASE IF EXISTS {self._database} WITH (FORCE)")
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, *arguments, **options):
        """Starts a command and does not wait for it."""
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        command = [*self.program, *map(str, arguments)]
        self.processes.append(Process(command, log, env=self.env, cwd=self.folder, **options))
        return self.processes[-1]

    def serve(self, *arguments, port=0):
        """Sets `url` and, on the first start, `password`. Waits for the worker too, if there is one."""
        server = self.start("serve", "--port", port, *arguments)
        server.wait_for_output("Ctrl-C")
        self.url = (self.data_dir / "local_url").read_text()
        if match := re.search(r"Password: (\S+)", server.output):
            self.password = match[1]

        def ready():
            assert server.poll() is None, server.output
            return self.health().ok or "--no-worker" in arguments

        wait_for(ready, "serve to be healthy")
        return server

    def health(self):
        return requests.get(f"{self.url}/healthz", timeout=PATIENCE)

    def qcluster(self, wait=True):
        worker = self.start("qcluster")
        if wait:
            worker.wait_for_output("Ctrl-C")
        return worker

    def run_mcp(self, *arguments):
        """With text pipes for `stdin` and `stdout`."""
        return self.start("run_mcp", *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def mcp_parameters(self, *arguments):
        from mcp import StdioServerParameters

        command, *rest = *self.program, "run_mcp", *arguments
        return StdioServerParameters(command=command, args=rest, env=self.env, cwd=self.folder)

    def run(self, *arguments, check=True, input=""):
        return self._run([*self.program, *map(str, arguments)], self.env, check, input)

    def python(self, code):
        """Returns what the code printed."""
        env = self.env | {"DJANGO_SETTINGS_MODULE": "config.settings", "PYTHONPATH": str(ROOT)}
        return self._run([sys.executable, "-"], env, True, _PRELUDE + textwrap.dedent(code)).stdout.strip()

    def sign_in(self, username="admin", password=None, *, url=None, verify=True):
        """A requests session that passes Django's CSRF check on every later POST."""
        url = url or self.url
        session = requests.Session()
        session.trust_env, session.verify = False, verify
        session.headers["Origin"] = url
        session.get(f"{url}/admin/login/").raise_for_status()
        form = {"username": username, "password": password or self.password, "next": "/admin/"}
        form["csrfmiddlewaretoken"] = session.cookies["csrftoken"]
        answer = session.post(f"{url}/admin/login/", form, allow_redirects=False)
        assert answer.status_code == 302, f"Signing in answered {answer.status_code}."
        session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
        return session

    def _run(self, command, env, check, input):
        done = subprocess.run(
            command, env=env, cwd=self.folder, input=input, text=True, capture_output=True, timeout=PATIENCE
        )
        assert not (check and done.returncode), (
            f"It exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        )
        return done

    def _administer(self, statement):
        with psycopg.connect(self._server, autocommit=True) as connection:
            connection.execute(statement)
