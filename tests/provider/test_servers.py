import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from requests import Request

from social.contract.errors import PostdeskError
from social.contract.faults import Fault, ProviderError
from social.provider.servers import Servers

LOCAL = Servers(timeout=5, allow_private=True)
PUBLIC = Servers(timeout=5, allow_private=False)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/silent":
            self.rfile.read(1)  # until the caller hangs up
        elif self.path != "/dropped":
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b'{"a": 1}')

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        server.get = lambda path: Request("GET", f"http://127.0.0.1:{server.server_port}{path}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_private_address_is_never_asked(server):
    with pytest.raises(ProviderError, match="POSTDESK_ALLOW_PRIVATE_URLS"):
        PUBLIC.send(server.get("/"))
    assert not server.asked
    assert LOCAL.send(server.get("/")).json() == {"a": 1}


def test_a_redirect_is_not_followed(server):
    assert LOCAL.send(server.get("/moved")).status == 302
    assert server.asked == ["/moved"]


@pytest.mark.parametrize(("path", "max_bytes"), [("/dropped", 99), ("/silent", 99), ("/", 4)])
def test_an_incomplete_answer_leaves_the_outcome_open(server, path, max_bytes):
    with pytest.raises(ProviderError) as caught:
        Servers(0.3, allow_private=True).send(server.get(path), max_bytes=max_bytes)
    assert caught.value.fault is Fault.NO_ANSWER


def test_a_refused_connection_proves_that_nothing_was_sent(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(ProviderError) as caught:
        LOCAL.send(server.get("/"))
    assert caught.value.fault is Fault.NOT_CONNECTED


@pytest.mark.parametrize("typed", [" Example.Social ", "https://example.social/", "example.social:443"])
def test_an_address_has_one_spelling(typed):
    assert PUBLIC.origin(typed) == "https://example.social"


@pytest.mark.parametrize(
    "typed",
    ["", "http://example.social", "ftp://a.social", "a:b@example.social", "a.social/path", "a b", "a:x"],
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(PostdeskError, match="address"):
        PUBLIC.origin(typed)
