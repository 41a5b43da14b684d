"""How much memory a large video takes on its way to X and to a reviewer, and a heavy picture on its way in.

    python -m benchmarks.media_memory [--megabytes 500] [--only video|pictures|conversion]

Real `run_mcp` and `serve` processes are measured, and each picture also alone in a new process.
Exits 1 if any grows by more than its limit. Linux only: the peak comes from /proc.
"""

import argparse
import hashlib
import json
import multiprocessing
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.heavy_pictures import ACCEPTED, REFUSED
from social.contract.errors import MediaTooLarge
from social.contract.media import VideoLimits
from social.kernel.media import inspect_media, make_thumbnail
from tests.support.fake_x import FakeX
from tests.support.file_site import serving
from tests.support.media_files import write_large_mp4
from tests.support.processes import Installation
from tests.support.videos import HLG, phone_video

MB = 1024 * 1024
LIMIT_MB = 64
PICTURE_LIMIT_MB = 300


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


def inspect_alone(path):
    growths, refused = [], False
    process = multiprocessing.current_process()
    with tempfile.TemporaryDirectory() as scratch, measuring(process, path.name, growths):
        try:
            found = inspect_media(path, Path(scratch), video_limits=VideoLimits())
            make_thumbnail(found.path)
        except MediaTooLarge:
            refused = True
    assert refused == (path.name in REFUSED), f"{path.name} was {'refused' if refused else 'accepted'}."
    return growths[0]


def add_together(desk, paths, growths):
    server = desk.serve("--no-worker")
    session = desk.sign_in()

    def add(path):
        form = {"csrfmiddlewaretoken": next(each.value for each in session.cookies if "csrf" in each.name)}
        with path.open("rb") as file:
            session.post(
                f"{desk.url}/admin/social/mediafile/add/", form, files={"files": file}
            ).raise_for_status()

    with measuring(server, "serve, adding them four at once", growths), ThreadPoolExecutor(4) as pool:
        list(pool.map(add, paths))
    library = session.get(f"{desk.url}/admin/social/mediafile/").text
    assert all(path.name in library for path in paths if path.name in ACCEPTED), "A picture was not added."


def pictures_fit():
    with FakeX() as x, Installation(x) as desk:
        paths = [desk.folder / name for name in ACCEPTED | REFUSED]
        for path in paths:
            path.write_bytes((ACCEPTED | REFUSED)[path.name]())
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            growths = list(pool.map(inspect_alone, paths))
        add_together(desk, paths, growths)
    print(f"The limit on growth for pictures is {PICTURE_LIMIT_MB} MB.")
    return max(growths) <= PICTURE_LIMIT_MB


def video_fits(size):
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
    return max(growths) <= LIMIT_MB


def conversion_fits():
    """The heaviest picture that phones commonly record. Past the child's own limits, it is refused."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "clip"
        path.write_bytes(phone_video(size=(3840, 2160), pixels="yuv420p10le", hdr=HLG))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        found = inspect_media(path, Path(scratch), video_limits=VideoLimits())
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    print(f"A second of 4K HDR video was converted within the child's limits, in {seconds:.1f} s of CPU.")
    return (found.width, found.height) == (1080, 1920)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--only", choices=["video", "pictures", "conversion"])
    options = parser.parse_args()
    checks = {
        "video": lambda: video_fits(options.megabytes * MB),
        "pictures": pictures_fit,
        "conversion": conversion_fits,
    }
    results = [check() for name, check in checks.items() if options.only in (None, name)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
