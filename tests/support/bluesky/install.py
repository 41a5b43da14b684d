"""Installs Bluesky's own server, the PDS, for the tests: `python -m tests.support.bluesky.install`.

It goes into the user's cache folder, under a name that changes with package.json.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).with_name("package.json")
FOLDER = user_cache_path("postdesk-tests") / f"pds-{hashlib.sha256(PACKAGE.read_bytes()).hexdigest()[:8]}"
# The PDS's SQLite driver crashes an older Node.
NODE_VERSION = 22
_DONE = FOLDER / "installed"


def installed():
    return _DONE.exists() and node() is not None


def node():
    """The Node that was installed for the PDS, or else the one on PATH if it is new enough."""
    own = FOLDER / "node" / "bin" / "node"
    if own.exists():
        return own
    if found := shutil.which("node"):
        version = subprocess.run([found, "--version"], capture_output=True, text=True, check=True).stdout
        if int(version.lstrip("v").split(".")[0]) >= NODE_VERSION:
            return Path(found)
    return None


def install():
    if installed():
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    if node() is None:
        if not shutil.which("micromamba"):
            sys.exit(f"The PDS needs Node {NODE_VERSION}. Put it on PATH, or install micromamba to fetch it.")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", FOLDER / "node"]
        subprocess.run([*create, "--channel", "conda-forge", f"nodejs={NODE_VERSION}"], check=True)
    shutil.copy(PACKAGE, FOLDER)
    subprocess.run(
        [
            "npm",
            "install",
            "--ignore-scripts",
            "--no-package-lock",
            "--no-audit",
            "--no-fund",
            "--loglevel=error",
        ],
        cwd=FOLDER,
        env={**os.environ, "PATH": f"{node().parent}{os.pathsep}{os.environ['PATH']}"},
        check=True,
    )
    _DONE.touch()


if __name__ == "__main__":
    install()
    print(f"The PDS is in {FOLDER}")
