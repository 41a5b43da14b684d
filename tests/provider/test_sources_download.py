"""Every address here is this file's own loopback server."""

import gzip
import socket
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat
from types import SimpleNamespace

import pytest
from requests_hardened import ip_filter

from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import MAX_PHOTO_SOURCE_BYTES, MB
from social.provider import download
from social.provider.download import MAX_REDIRECTS, from_url
from tests.support import media_files as files
from tests.support.full_disk import full_disk
from tests.support.loopback import running

PNG = files.png()
OK = b"HTTP/1.0 200 OK\r\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self)
        answer, trickle = self.server.answers[self.path.partition("?")[0]]
        with suppress(OSError):
            self.wfile.write(answer)
            while trickle and not self.server.done.wait(0.02):
                self.wfile.write(b"a")


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.seen, self.done = {}, [], threading.Event()

    def serve(self, answer, *, trickle=False):
        """The URL of these raw bytes. With `trickle`, more follow slowly and without end."""
        path = f"/{len(self.answers)}"
        self.answers[path] = answer, trickle
        return f"http://127.0.0.1:{self.server_port}{path}"


@pytest.fixture
def site():
    with running(Site()) as server:
        yield server
        server.done.set()


@pytest.fixture
def fetch(tmp_path):
    def run(url, **options):
        defaults = {"max_bytes": MB, "allow_private": True, "deadline_seconds": 30}
        return from_url(url, tmp_path, **defaults | options).read_bytes()

    return run


@pytest.fixture
def refusal(fetch, tmp_path):
    def run(url, **options):
        with pytest.raises(PostdeskError) as caught:
            fetch(url, **options)
        assert list(tmp_path.iterdir()) == []
        assert isinstance(caught.value, MediaTooLarge) or caught.value.code is Code.MEDIA_DOWNLOAD_FAILED
        return caught.value

    return run


def sized(body, length=None):
    return OK + b"Content-Length: %d\r\n\r\n" % (length or len(body)) + body


def zipped(body):
    return OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(body)


def redirect(url):
    return b"HTTP/1.0 302 Found\r\nLocation: %s\r\n\r\n" % url.encode()


def test_a_file_is_fetched_with_progress(site, fetch):
    steps = []
    assert fetch(site.serve(sized(PNG)), progress=lambda *step: steps.append(step)) == PNG
    assert steps[-1] == (len(PNG), len(PNG))


def test_compressed_chunked_and_unsized_answers_arrive_whole(site, fetch):
    body = PNG * 3000
    chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (
        len(body),
        body,
    )
    for answer in (zipped(body), chunked, OK + b"Content-Type: text/html\r\n\r\n" + body):
        assert fetch(site.serve(answer)) == body


def test_redirects_are_followed_without_reading_their_bodies_up_to_a_limit(site, fetch, refusal):
    url = site.serve(sized(PNG))
    for _ in range(MAX_REDIRECTS):
        url = site.serve(redirect(url.rpartition("/")[2]), trickle=True)
    assert "redirects more than" in refusal(site.serve(redirect(url))).message
    assert fetch(url) == PNG


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_never_contacted(site, refusal, host):
    url = site.serve(sized(PNG)).replace("127.0.0.1", host)
    assert "POSTDESK_ALLOW_PRIVATE_URLS" in refusal(url, allow_private=False).message
    assert site.seen == []


def test_a_redirect_to_a_private_address_is_refused(site, refusal, monkeypatch):
    resolve = ip_filter.get_ip_address

    def one_name_is_public(hostname, port, allow_loopback):
        if hostname == "public.test":
            return resolve("127.0.0.1", port, allow_loopback=True)
        return resolve(hostname, port, allow_loopback)

    monkeypatch.setattr(ip_filter, "get_ip_address", one_name_is_public)
    url = site.serve(redirect(site.serve(sized(PNG)))).replace("127.0.0.1", "public.test")
    assert "127.0.0.1 is a private" in refusal(url, allow_private=False).message
    assert [request.path for request in site.seen] == ["/1"]


def test_only_http_addresses_are_fetched(site, refusal, tmp_path):
    local = (tmp_path / "photo.png").as_uri()
    ftp = site.serve(sized(PNG)).replace("http", "ftp")
    for url in ("", "photo.png", "http://", "http://[", local, ftp, site.serve(redirect(local))):
        assert "http:// or https://" in refusal(url).message


def test_too_many_bytes_are_refused_declared_streamed_or_compressed(site, refusal):
    for answer in (sized(b"", MB + 1), OK + b"\r\n" + PNG + bytes(MB), zipped(PNG + bytes(5 * MB))):
        assert isinstance(refusal(site.serve(answer)), MediaTooLarge)


def test_only_a_video_gets_the_large_limit(site, refusal):
    length = MAX_PHOTO_SOURCE_BYTES + 1
    assert "50 MB" in refusal(site.serve(sized(PNG, length)), max_bytes=512 * MB).message
    assert "cut off" in refusal(site.serve(sized(files.mp4(), length)), max_bytes=512 * MB).message


def test_a_web_page_is_refused_at_its_first_bytes(site, refusal):
    assert "web page" in refusal(site.serve(OK + b"\r\n<!doctype html>", trickle=True)).message


@pytest.mark.parametrize(
    "start",
    [b"", OK + b"X-Slow: ", OK + b"\r\n" + PNG, sized(PNG, MB)],
    ids=["status", "headers", "unsized body", "sized body"],
)
def test_a_trickling_server_cannot_outlast_the_deadline(site, refusal, start):
    error = refusal(site.serve(start, trickle=True), deadline_seconds=0.2)
    assert ("took too long" in error.message, error.retryable) == (True, True)


def test_bytes_that_arrive_earn_time_and_a_trickle_earns_too_little(site, fetch, refusal, monkeypatch):
    pace = {"deadline_seconds": 0.2, "bytes_per_second": 1000}
    assert "took too long" in refusal(site.serve(OK + b"\r\n", trickle=True), **pace).message

    video = files.mp4(data_bytes=MB // 2)
    monkeypatch.setattr(download, "time", SimpleNamespace(monotonic=chain([0], repeat(40)).__next__))
    assert fetch(site.serve(sized(video)), bytes_per_second=1) == video


def test_a_hanging_name_lookup_cannot_outlast_the_deadline(site, refusal, monkeypatch):
    def hang(*args, **options):
        site.done.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    assert "took too long" in refusal(site.serve(sized(PNG)), deadline_seconds=0.2).message


@pytest.mark.parametrize(
    ("answer", "words", "retryable"),
    [
        (b"HTTP/1.0 404 Not Found\r\n\r\n", "HTTP 404", False),
        (b"HTTP/1.0 503 Busy\r\n\r\n", "HTTP 503", True),
        (b"", "could not be reached", True),
        (sized(b"abc", 9), "cut off", True),
        (OK + b"Content-Encoding: gzip\r\n\r\nabc", "garbled", True),
    ],
)
def test_a_failure_is_explained_without_the_urls_secrets(site, refusal, answer, words, retryable):
    error = refusal(site.serve(answer).replace("//", "//user:hunter2@") + "?token=hunter2")
    assert (words in error.message, error.retryable) == (True, retryable)
    assert "hunter2" not in "".join(traceback.format_exception(error))


def test_the_environments_proxy_and_passwords_are_not_used(site, fetch, monkeypatch, tmp_path):
    url = site.serve(sized(PNG))
    (tmp_path / "netrc").write_text("default login user password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", url)
    monkeypatch.setenv("no_proxy", "other.test")
    assert fetch(url) == PNG
    assert [(request.path, request.headers["Authorization"]) for request in site.seen] == [("/0", None)]


def test_a_full_disk_is_not_blamed_on_the_server(site, fetch, tmp_path):
    with full_disk(), pytest.raises(PostdeskError, match="disk is full"):
        fetch(site.serve(sized(PNG)))
    assert list(tmp_path.iterdir()) == []
