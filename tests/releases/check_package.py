"""Installs Postdesk into an empty environment, and uses it from another folder. It downloads packages.

python -m tests.releases.check_package                 builds the sdist, and from it the wheel
python -m tests.releases.check_package git+file:///…   or takes anything that pip can install
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import anyio
from mcp import Client

from tests.support.fake_x import FakeX
from tests.support.installed import wait_for_posts
from tests.support.processes import ROOT, Installation

PACKAGES = {"config", "social", "mcp_bridge"}
PAGES = ("", "social/draft/", "social/draft/add/", "social/draft/1/change/")
TEXT = "Sent by the installed package."


def build(folder):
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist() if ".dist-info/" not in name}
    assert tops == PACKAGES, f"The wheel installs {tops}."
    return wheel


def install(source, environment):
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    pip = [environment / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, source], check=True)
    return environment / "bin/postdesk"


async def draft(desk):
    async with Client(desk.mcp_parameters()) as client:
        result = await client.call_tool("create_draft", {"text": TEXT, "submit": True, "review": True})
    assert not result.is_error, result


def approve(session, queue):
    seen = re.search(r'name="seen" value="([^"]+)"', session.get(queue).text)
    assert seen, "The draft is not waiting for review."
    session.post(queue, {"action": "approve", "kind": "draft", "id": 1, "seen": seen[1]}).raise_for_status()


def use(program):
    with FakeX() as x, Installation(x, database_server="", program=[str(program)]) as desk:
        desk.env.pop("PYTHONPATH", None)
        assert desk.run("--version").stdout.startswith("Postdesk ")
        server = desk.serve()
        anyio.run(draft, desk)
        session, assets = desk.sign_in(), set()
        approve(session, f"{desk.url}/admin/review/")
        wait_for_posts(x, TEXT)
        for path in PAGES:
            page = session.get(f"{desk.url}/admin/{path}")
            assert page.status_code == 200, f"/admin/{path} answered {page.status_code}:\n{server.output}"
            assets |= set(re.findall(r'"(/static/[^"]+\.\w+)"', page.text))
        assert {"/static/admin/css/base.css", "/static/desk/desk.css"} <= assets
        for asset in assets:
            assert session.get(desk.url + asset).status_code == 200, f"{asset} is missing."
        assert server.stop() == 0, server.output


def main():
    with tempfile.TemporaryDirectory(prefix="postdesk-package-") as name:
        source = sys.argv[1] if sys.argv[1:] else build(Path(name))
        use(install(source, Path(name, "environment")))
    print("The installed package took a draft over MCP, posted it once approved, and served styled pages.")


if __name__ == "__main__":
    main()
