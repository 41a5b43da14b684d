"""The nginx example itself, with TLS on loopback. Postdesk is told of it only by POSTDESK_PUBLIC_URL."""

import hashlib
import os
import re
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
import requests
from django.urls import reverse

from tests.support.fake_x import FakeX
from tests.support.media_files import png, write_large_mp4
from tests.support.processes import ROOT, Installation, Process, free_port, wait_for

pytestmark = pytest.mark.slow

HOST = "desk.test"
METRICS_TOKEN = "m" * 64
MAIN_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    include site.conf;
}
"""


def write_config(desk, tls_port):
    """Changes only the names, paths and ports."""
    site = (ROOT / "deploy/nginx.conf").read_text()
    for theirs, ours in {
        "/etc/letsencrypt/live/desk.example.com": str(desk.folder),
        "/var/log/nginx": str(desk.folder),
        "desk.example.com": HOST,
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{tls_port}",
        "http://127.0.0.1:8000": desk.url,
    }.items():
        assert theirs in site
        site = site.replace(theirs, ours)
    (desk.folder / "site.conf").write_text(site)
    (desk.folder / "nginx.conf").write_text(MAIN_CONFIG)
    certificate = f"-subj /CN={HOST} -addext subjectAltName=DNS:{HOST} -keyout privkey.pem -out fullchain.pem"
    command = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 {certificate}"
    subprocess.run(command.split(), cwd=desk.folder, check=True, capture_output=True)


def start_nginx(desk, tls_port):
    nginx = shutil.which("nginx")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on PATH")
    write_config(desk, tls_port)
    proxy = Process([nginx, "-p", desk.folder, "-c", "nginx.conf", "-e", "stderr"], desk.folder / "nginx.log")
    desk.processes.append(proxy)
    wait_for(lambda: (desk.folder / "nginx.pid").exists() or proxy.poll() is not None, "nginx")
    assert proxy.poll() is None, proxy.output


def visitor_of(desk):
    visitor = requests.Session()
    visitor.trust_env, visitor.verify = False, str(desk.folder / "fullchain.pem")
    return visitor


def logs_of(desk):
    return "".join(path.read_text() for path in desk.folder.glob("*.log"))


@pytest.fixture(scope="module", autouse=True)
def _every_name_is_loopback():
    resolve = socket.getaddrinfo
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))
        yield


@pytest.fixture(scope="module")
def proxied():
    """The fake X, the installation, its public address and a session signed in there."""
    port = free_port()
    url = f"https://{HOST}:{port}"
    with FakeX() as x, Installation(POSTDESK_PUBLIC_URL=url, POSTDESK_METRICS_TOKEN=METRICS_TOKEN) as desk:
        desk.env |= {name: value for name, value in x.env().items() if name.startswith("POSTDESK_")}
        desk.env |= {"TWITTER_CLIENT_ID": x.client_id, "TWITTER_CLIENT_SECRET": x.client_secret}
        desk.serve("--no-worker")
        start_nginx(desk, port)
        yield x, desk, url, desk.sign_in(url=url, verify=str(desk.folder / "fullchain.pem"))


def test_login_gives_secure_cookies_and_the_admin(proxied):
    _, _, url, session = proxied
    assert {cookie.name for cookie in session.cookies if cookie.secure} >= {"sessionid", "csrftoken"}
    home = session.get(url)
    assert (home.status_code, home.url) == (200, f"{url}/admin/")
    assert session.get(f"{url}/static/desk/desk.css").ok


def test_an_account_connects_and_its_code_reaches_no_log(proxied):
    x, desk, url, session = proxied
    begun = session.post(
        f"{url}/admin/social/account/connect/", {"review_mode": "all"}, allow_redirects=False
    )
    callback = x.consent(begun.headers["Location"])
    assert callback.startswith(f"{url}/")
    assert f"Connected @{x.user.username}" in session.get(callback).text
    assert urlsplit(callback).path in logs_of(desk)
    assert "code=" not in logs_of(desk)


def test_a_large_video_goes_up_and_comes_back_whole(proxied, tmp_path):
    _, _, url, session = proxied
    video = write_large_mp4(tmp_path / "large.mp4", 40 * 1024 * 1024).read_bytes()
    page = session.post(f"{url}/admin/social/mediafile/add/", files={"files": ("large.mp4", video)})
    assert "Added large.mp4" in page.text
    sha256 = hashlib.sha256(video).hexdigest()
    assert session.get(url + reverse("admin:media_file", args=[sha256])).content == video


def test_mcp_answers_a_token_and_no_one_else(proxied):
    _, desk, url, _ = proxied
    agent = visitor_of(desk)
    agent.headers["Accept"] = "application/json, text/event-stream"
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert agent.post(f"{url}/mcp", json=message).status_code == 401
    agent.headers["Authorization"] = f"Bearer {desk.run('agent_token', 'remote').stdout.strip()}"
    tools = agent.post(f"{url}/mcp", json=message).json()["result"]["tools"]
    assert "create_draft" in [tool["name"] for tool in tools]


def test_a_hosted_client_is_led_to_the_public_address(proxied):
    _, desk, url, _ = proxied
    client = visitor_of(desk)
    pointer = re.search(r'resource_metadata="(.+?)"', client.post(f"{url}/mcp").headers["WWW-Authenticate"])
    assert client.get(pointer[1]).json()["authorization_servers"] == [url]
    server = client.get(f"{url}/.well-known/oauth-authorization-server").json()
    description = {"client_name": "Notes", "redirect_uris": [f"{url}/back"]}
    assert client.post(server["registration_endpoint"], json=description).status_code == 201


def test_scripts_uploads_calendars_and_metrics_pass_and_their_secrets_reach_no_log(proxied):
    _, desk, url, session = proxied
    visitor = visitor_of(desk)
    bearer = {"Authorization": f"Bearer {desk.run('agent_token', 'script').stdout.strip()}"}
    link = visitor.post(f"{url}/api/v1/request_upload", json={}, headers=bearer).json()["data"]["upload_url"]
    assert visitor.put(link, png()).json()["success"]
    page = session.post(f"{url}/admin/calendar/addresses/", {"account": "all"})
    address = re.search(rf"{url}/calendar\.ics\?[\w=-]+", page.text)[0]
    assert visitor.get(address).text.startswith("BEGIN:VCALENDAR")
    metrics = visitor.get(f"{url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    assert "postdesk_worker_alive 0" in metrics.text
    assert "/calendar.ics" in logs_of(desk)
    assert not [secret for secret in (link, address) if urlsplit(secret).query in logs_of(desk)]


def test_a_secret_reaches_no_log_while_postdesk_is_down():
    with Installation(database_server="") as desk, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        desk.url, port = f"http://127.0.0.1:{deaf.getsockname()[1]}", free_port()
        start_nginx(desk, port)
        assert visitor_of(desk).get(f"https://{HOST}:{port}/calendar.ics?token=s3cret").status_code == 502
        wait_for(lambda: "/calendar.ics" in logs_of(desk), "the access log")
        assert "s3cret" not in logs_of(desk)
