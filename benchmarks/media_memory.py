"""How much memory a large video takes on its way from a URL to X, and on its way to a reviewer.

    python -m benchmarks.media_memory [--megabytes 500]

Real `run_mcp` and `serve` processes are measured. The fake X and the video's site run in this one.
Exits 1 if either grows by more than the limit. Linux only: the peak comes from /proc.
"""

import argparse
import hashlib
import json
import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.fake_x import FakeX
from tests.support.file_site import serving
from tests.support.media_files import write_large_mp4
from tests.support.processes import Installation

MB = 1024 * 1024
LIMIT_MB = 64


def memory(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) / 1024


@contextmanager
def measuring(process, what, growths):
    """From the process's size now to the largest that it has ever had."""
    before, started = memory(process, "VmRSS"), time.monotonic()
    yield
    growths.append(memory(process, "VmHWM") - before)
    print(f"{what}: grew by {growths[-1]:.0f} MB from {before:.0f} MB, in {time.monotonic() - started:.1f} s")


def send(process, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def ask(process, method, **params):
    send(process, id=method, method=method, params=params)
    return json.loads(process.stdout.readline())["result"]


def upload(desk, url, growths):
    """The first call of a fresh process, so loading the libraries that it needs counts as growth."""
    bridge = desk.run_mcp()
    client = {"name": "benchmark", "version": "1"}
    ask(bridge, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    send(bridge, method="notifications/initialized")
    ask(bridge, "tools/list")
    with measuring(bridge, "run_mcp, from the URL to X", growths):
        result = ask(bridge, "tools/call", name="x_upload_media", arguments={"media_url": url})
    assert not result["isError"], result
    return result["structuredContent"]["data"]["media_id"]


def watch(desk, sha256, growths):
    server = desk.serve("--no-worker")
    session, digest = desk.sign_in(), hashlib.sha256()
    with measuring(server, "serve, from storage to a reviewer", growths):
        for piece in session.get(f"{desk.url}/admin/media/{sha256}/", stream=True).iter_content(MB):
            digest.update(piece)
    return digest.hexdigest()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=500)
    size = parser.parse_args().megabytes * MB
    growths = []
    with FakeX() as x, Installation(x, POSTDESK_ALLOW_PRIVATE_URLS="true") as desk:
        video = desk.folder / "site" / "video.mp4"
        video.parent.mkdir()
        write_large_mp4(video, size)
        with video.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        with serving(video.parent) as url:
            media_id = upload(desk, f"{url}/{video.name}", growths)
        assert x.media[media_id].sha256 == sha256, "X got other bytes."
        assert watch(desk, sha256, growths) == sha256, "The reviewer got other bytes."
    print(f"A {size // MB} MB video. The limit on growth is {LIMIT_MB} MB.")
    return int(max(growths) > LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main())
