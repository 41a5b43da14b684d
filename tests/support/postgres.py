"""A throwaway PostgreSQL server on a free loopback port.

`python -m tests.support.postgres COMMAND...` runs a command with POSTDESK_TEST_DATABASE_URL set to one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import free_port


def programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        sys.exit("PostgreSQL is not installed. Install it, or set POSTDESK_TEST_DATABASE_URL to a server.")
    return Path(initdb).parent


@contextmanager
def postgres_server(*, durable=True):
    """Gives its URL. One that POSTDESK_TEST_DATABASE_URL already names is used instead."""
    if url := os.environ.get("POSTDESK_TEST_DATABASE_URL"):
        yield url
        return
    folder_of_programs, port = programs(), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postdesk-postgres-") as folder:

        def run(program, *arguments):
            command = [folder_of_programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c max_connections=300 -c fsync={durable}"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            yield f"postgres://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


if __name__ == "__main__":
    with postgres_server(durable=False) as server:
        code = subprocess.call(sys.argv[1:], env=os.environ | {"POSTDESK_TEST_DATABASE_URL": server})
    sys.exit(code)
