"""A blog on loopback, whose feed a test writes."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

import pytest

from social.kernel import isolated
from social.models import Draft
from tests.support.loopback import running


def rss(*items):
    """Each item maps RSS's own element names to their text."""
    elements = ("".join(f"<{k}>{escape(v)}</{k}>" for k, v in item.items() if v) for item in items)
    listed = "".join(f"<item>{each}</item>" for each in elements)
    return f'<rss version="2.0"><channel><title>The blog</title>{listed}</channel></rss>'.encode()


def drafted():
    """The text of each draft, oldest first."""
    return [draft.parts.get().text for draft in Draft.objects.order_by("pk")]


class Blog(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.home = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.home}/feed"
        self.items = []  # newest first
        self.pages = {}  # by path: status, headers and body, in place of the feed
        self.requests = []  # the headers of each, and the status of its answer
        self.asked, self.may_answer = threading.Event(), threading.Event()
        self.may_answer.set()

    def publish(self, *titles, **elements):
        for title in titles:
            slug = title.lower().replace(" ", "-")
            self.items.insert(0, {"title": title, "guid": slug, "link": f"{self.home}/{slug}"} | elements)

    def post(self, title):
        """What the default template makes of it."""
        return f"{title} {self.home}/{title.lower().replace(' ', '-')}"

    def handle_error(self, *arguments):
        pass  # a client may hang up


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        blog = self.server
        blog.asked.set()
        blog.may_answer.wait(60)
        feed = rss(*blog.items)
        etag = f'"{hashlib.sha256(feed).hexdigest()}"'
        if self.path in blog.pages:
            status, headers, body = blog.pages[self.path]
        elif self.headers["If-None-Match"] == etag:
            status, headers, body = 304, {}, b""
        else:
            status, headers, body = 200, {"ETag": etag, "Content-Encoding": "gzip"}, gzip.compress(feed)
        blog.requests.append((self.headers, status))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def blog(settings, monkeypatch):
    """In this process its feed is parsed without a child, which would take a third of a second each time."""
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    monkeypatch.setattr(isolated, "run", lambda function, *arguments, **limits: function(*arguments))
    with running(Blog()) as server:
        yield server
        server.may_answer.set()
