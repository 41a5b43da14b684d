"""Stores a small installation of this release: python -m tests.releases.make_fixture

VERSION.zip is its backup. VERSION-kept.json has what lives outside it: the users' tokens and what X holds.
All keys and tokens are made for it, and belong to the fake servers.

0.1.0.zip lacks held, queued and sending drafts, and nothing was kept beside it. So 0.1.0-every-state.zip was
made later by that release's own code, from a checkout of commit 491bf1a:

    python -m tests.releases.make_fixture PATH_OF_THAT_CHECKOUT
"""

import json
import sys
import tomllib
from pathlib import Path

from tests.support.processes import ROOT, Installation

HERE = Path(__file__).parent
_FILL = """
import json
from tests.releases import sample
print(json.dumps(sample.fill()))
"""
_NAMES = "from tests.releases import names; print(names.as_json())"
_FILL_AS_FIRST_RELEASE = f"""
import json, sys
sys.path.append({str(HERE)!r})
import every_state
from social.workflow import actors, agents, installation
installation.prepare()
with every_state.fake_x_at(every_state.BEGUN_AT) as (x, clock):
    staff = actors.staff_actor(every_state.make_admin())
    token = agents.issue_token(staff, "writer")
    print(json.dumps(every_state.fill(x, clock, staff) | dict(token=token)))
"""


def main():
    if sys.argv[1:]:
        checkout = Path(sys.argv[1]).resolve()
        with Installation(database_server="", program=[sys.executable, str(checkout / "manage.py")]) as desk:
            kept = desk.run("shell", "--verbosity", 0, "--command", _FILL_AS_FIRST_RELEASE).stdout
            store(desk, "0.1.0-every-state", kept)
        return
    with Installation(database_server="") as desk:
        version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
        store(desk, version, desk.python(_FILL))
        (HERE / f"{version}-names.json").write_text(desk.python(_NAMES) + "\n")


def store(desk, name, kept):
    (HERE / f"{name}-kept.json").write_text(json.dumps(json.loads(kept), indent=1) + "\n")
    desk.run("backup", "fixture.zip")
    target = HERE / f"{name}.zip"
    target.write_bytes((desk.folder / "fixture.zip").read_bytes())
    print(f"Stored {target.relative_to(ROOT)} ({target.stat().st_size:,} bytes).")


if __name__ == "__main__":
    main()
