"""Stores a small installation of this release as VERSION.zip: python -m tests.releases.make_fixture

Its keys and tokens are made for it, and belong to the fake X.
"""

import tomllib
from pathlib import Path

from tests.support.processes import ROOT, Installation


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    target = Path(__file__).with_name(f"{version}.zip")
    with Installation(database_server="") as desk:
        desk.python("from tests.releases import sample; sample.fill()")
        desk.run("backup", "fixture.zip")
        target.write_bytes((desk.folder / "fixture.zip").read_bytes())
    print(f"Stored {target.relative_to(ROOT)} ({target.stat().st_size:,} bytes).")


if __name__ == "__main__":
    main()
