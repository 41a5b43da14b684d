import ipaddress
import queue
import socket
import ssl
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from social.contract.auth import BearerToken
from social.contract.faults import Fault
from social.contract.records import NewPost
from social.provider.x import transport
from tests.provider.support import API, failure

POST = NewPost("Hello")
BODY = b'{"data": {"id": "7"}}'
HEAD = b"HTTP/1.1 201 Created\r\nx-access-level: read-write\r\nContent-Length: %d\r\n\r\n" % len(BODY)


def read_request(connection):
    request = b""
    while not request.endswith(b"}") and (chunk := connection.recv(65536)):
        request += chunk
    return request


def answering(answer, received=None):
    def handle(connection):
        request = read_request(connection)
        if received is not None:
            received.put(request)
        connection.sendall(answer)

    return handle


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context whose certificate REQUESTS_CA_BUNDLE trusts for 127.0.0.1."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.now(UTC), timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def over(tls, handle):
    def handle_securely(connection):
        with tls.wrap_socket(connection, server_side=True) as secure:
            handle(secure)

    return handle_securely


def test_a_refused_connection_sent_nothing(connect):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        error = failure(connect(f"http://127.0.0.1:{not_listening.getsockname()[1]}").create_post, POST)
    assert (error.fault, error.retryable) == (Fault.NOT_CONNECTED, True)
    assert "refused" in error.message


def test_a_failed_name_lookup_sent_nothing(connect, monkeypatch):
    def fail(*args):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    error = failure(connect(API).create_post, POST)
    assert error.fault is Fault.NOT_CONNECTED
    assert "resolved" in error.message


def test_a_connection_that_completes_after_the_deadline_carries_nothing(connect, serve, monkeypatch):
    received, given_up, lookup = queue.Queue(), threading.Event(), socket.getaddrinfo
    provider = connect(f"http://{serve(answering(HEAD + BODY, received))}", timeout=0.5)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args: given_up.wait(20) and lookup(*args))
    assert failure(provider.create_post, POST).fault is Fault.NOT_CONNECTED
    given_up.set()
    assert received.get(timeout=20) == b""


def test_a_handshake_that_hangs_sent_nothing(connect, serve, tls):
    def stay_silent(connection):
        while connection.recv(65536):
            pass

    provider = connect(f"https://{serve(stay_silent)}", timeout=0.5)
    assert failure(provider.create_post, POST).fault is Fault.NOT_CONNECTED


def test_a_handshake_that_completes_after_the_deadline_carries_nothing(connect, serve, tls):
    received, given_up = queue.Queue(), threading.Event()

    def shake_late(connection):
        given_up.wait(20)
        request = b""
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) as secure:
            request = read_request(secure)
        received.put(request)

    provider = connect(f"https://{serve(shake_late)}", timeout=0.5)
    assert failure(provider.create_post, POST).fault is Fault.NOT_CONNECTED
    given_up.set()
    assert received.get(timeout=20) == b""


def test_a_secure_connection_is_shut_at_the_deadline(connect, serve, tls):
    hung_up = threading.Event()

    def trickle(secure):
        read_request(secure)
        with suppress(OSError):
            secure.sendall(b"HTTP/1.1 201 Created\r\n\r\n")
            while True:
                secure.sendall(b"a")
                time.sleep(0.02)
        hung_up.set()

    provider = connect(f"https://{serve(over(tls, trickle))}", timeout=1)
    assert failure(provider.create_post, POST).fault is Fault.NO_ANSWER
    assert hung_up.wait(20)


def test_a_thread_that_cannot_start_sent_nothing(connect, monkeypatch):
    def fail(thread):
        raise RuntimeError

    monkeypatch.setattr(threading.Thread, "start", fail)
    assert failure(connect(API).create_post, POST).fault is Fault.NOT_CONNECTED


def test_a_runtime_error_after_the_request_leaves_the_outcome_unknown(connect, serve, monkeypatch):
    def fail(*args):
        raise RuntimeError

    monkeypatch.setattr(requests.Response, "iter_content", fail)
    provider = connect(f"http://{serve(answering(HEAD + BODY))}")
    assert failure(provider.create_post, POST).fault is Fault.NO_ANSWER


def test_a_trusted_certificate_is_accepted_and_loaded_once(connect, serve, tls, monkeypatch):
    url = f"https://{serve(over(tls, answering(HEAD + BODY)))}"
    assert connect(url).create_post(POST) == "7"
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", None)
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", None)
    assert connect(url).create_post(POST) == "7"


def test_an_untrusted_certificate_sent_nothing(connect, serve, tls, monkeypatch):
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    error = failure(connect(f"https://{serve(over(tls, answering(HEAD + BODY)))}").create_post, POST)
    assert error.fault is Fault.NOT_CONNECTED
    assert "certificate" in error.message


def test_a_certificate_for_another_host_sent_nothing(connect, serve, tls):
    host = serve(over(tls, answering(HEAD + BODY))).replace("127.0.0.1", "localhost")
    error = failure(connect(f"https://{host}").create_post, POST)
    assert error.fault is Fault.NOT_CONNECTED
    assert "certificate" in error.message


def test_a_tls_error_after_the_request_leaves_the_outcome_unknown(connect, serve, tls):
    def garble(secure):
        read_request(secure)
        socket.socket.sendall(secure, b"not a TLS record")

    error = failure(connect(f"https://{serve(over(tls, garble))}").create_post, POST)
    assert (error.fault, error.retryable) == (Fault.NO_ANSWER, False)
    assert "TLS" in error.message


@pytest.mark.parametrize("answer", [b"", b"nonsense\r\n\r\n", HEAD, HEAD + BODY[:-1]])
def test_a_broken_answer_leaves_the_outcome_unknown_and_is_not_retried(connect, serve, answer):
    received = queue.Queue()
    error = failure(connect(f"http://{serve(answering(answer, received))}").create_post, POST)
    assert error.fault is Fault.NO_ANSWER
    assert received.qsize() == 1


def test_the_headers_of_a_cut_off_answer_are_still_observed(connect, serve, observed):
    failure(connect(f"http://{serve(answering(HEAD))}").create_post, POST)
    assert [headers.access_level for headers in observed] == ["read-write"]


@pytest.mark.parametrize("start", [b"HTTP/1.1 201 Created\r\nx-slow: ", b"HTTP/1.1 201 Created\r\n\r\n"])
def test_an_endless_trickle_is_cut_at_the_deadline(connect, serve, start):
    hung_up = threading.Event()

    def trickle(connection):
        read_request(connection)
        try:
            connection.sendall(start)
            while True:
                connection.sendall(b"a")
                time.sleep(0.02)
        finally:
            hung_up.set()

    error = failure(connect(f"http://{serve(trickle)}", timeout=1).create_post, POST)
    assert error.fault is Fault.NO_ANSWER
    assert "time ran out" in error.message
    assert hung_up.wait(20)


def test_an_upload_stops_at_the_deadline(connect, serve):
    given_up, received, size = threading.Event(), queue.Queue(), 32 * 2**20

    def read_late(connection):
        given_up.wait(20)
        total = 0
        try:
            while chunk := connection.recv(2**20):
                total += len(chunk)
        finally:
            received.put(total)

    provider = connect(f"http://{serve(read_late)}", timeout=1)
    assert failure(provider.append_segment, "1", 0, bytes(size)).fault is Fault.NO_ANSWER
    given_up.set()
    assert received.get(timeout=20) < size


def test_an_answer_over_the_cap_is_refused(connect, serve, monkeypatch):
    provider = connect(f"http://{serve(answering(HEAD + BODY))}")
    monkeypatch.setattr(transport, "MAX_ANSWER_BYTES", len(BODY))
    assert provider.create_post(POST) == "7"
    monkeypatch.setattr(transport, "MAX_ANSWER_BYTES", len(BODY) - 1)
    assert failure(provider.create_post, POST).fault is Fault.NO_ANSWER


def test_a_connection_that_the_server_keeps_alive_is_not_used_again(connect, serve):
    afterwards = queue.Queue()

    def keep_alive(connection):
        answering(HEAD + BODY)(connection)
        afterwards.put(connection.recv(65536))

    provider = connect(f"http://{serve(keep_alive)}")
    assert [provider.create_post(POST), provider.create_post(POST)] == ["7", "7"]
    assert [afterwards.get(timeout=20), afterwards.get(timeout=20)] == [b"", b""]


def test_a_proxy_that_refuses_the_tunnel_sent_nothing(connect, serve, monkeypatch):
    asked = queue.Queue()

    def refuse(connection):
        asked.put(connection.recv(65536))
        connection.sendall(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")

    monkeypatch.setenv("HTTPS_PROXY", f"http://{serve(refuse)}")
    assert failure(connect(API).create_post, POST).fault is Fault.NOT_CONNECTED
    assert asked.get(timeout=20).startswith(b"CONNECT api.x.invalid:443")


def test_netrc_does_not_replace_the_token(connect, serve, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    received = queue.Queue()
    connect(f"http://{serve(answering(HEAD + BODY, received))}", BearerToken("our-token")).create_post(POST)
    assert b"Authorization: Bearer our-token\r\n" in received.get(timeout=20)
