"""The nginx example itself, with TLS on loopback. Postdesk is told nothing but POSTDESK_PUBLIC_URL."""

import hashlib
import os
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
import requests
from django.urls import reverse

from tests.support.fake_x import FakeX
from tests.support.media_files import write_large_mp4
from tests.support.processes import ROOT, Installation, Process, free_port, wait_for

pytestmark = pytest.mark.slow

HOST = "desk.test"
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


@pytest.fixture(scope="module")
def proxied():
    """The fake X, the installation, its public address and a session signed in there."""
    nginx = shutil.which("nginx")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on PATH")
    port, resolve = free_port(), socket.getaddrinfo
    url = f"https://{HOST}:{port}"
    with FakeX() as x, Installation(POSTDESK_PUBLIC_URL=url) as desk, pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))
        desk.env |= {name: value for name, value in x.env().items() if name.startswith("POSTDESK_")}
        desk.env |= {"TWITTER_CLIENT_ID": x.client_id, "TWITTER_CLIENT_SECRET": x.client_secret}
        desk.serve("--no-worker")
        write_config(desk, port)
        proxy = Process(
            [nginx, "-p", desk.folder, "-c", "nginx.conf", "-e", "stderr"], desk.folder / "nginx.log"
        )
        desk.processes.append(proxy)
        wait_for(lambda: (desk.folder / "nginx.pid").exists() or proxy.poll() is not None, "nginx")
        assert proxy.poll() is None, proxy.output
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
    logs = "".join(path.read_text() for path in desk.folder.glob("*.log"))
    assert urlsplit(callback).path in logs
    assert "code=" not in logs


def test_a_large_video_goes_up_and_comes_back_whole(proxied, tmp_path):
    _, _, url, session = proxied
    video = write_large_mp4(tmp_path / "large.mp4", 40 * 1024 * 1024).read_bytes()
    page = session.post(f"{url}/admin/social/mediafile/add/", files={"files": ("large.mp4", video)})
    assert "Added large.mp4" in page.text
    sha256 = hashlib.sha256(video).hexdigest()
    assert session.get(url + reverse("admin:media_file", args=[sha256])).content == video


def test_mcp_answers_a_token_and_no_one_else(proxied):
    _, desk, url, session = proxied
    agent = requests.Session()
    agent.trust_env, agent.verify = False, session.verify
    agent.headers["Accept"] = "application/json, text/event-stream"
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert agent.post(f"{url}/mcp", json=message).status_code == 401
    agent.headers["Authorization"] = f"Bearer {desk.run('agent_token', 'remote').stdout.strip()}"
    tools = agent.post(f"{url}/mcp", json=message).json()["result"]["tools"]
    assert "create_draft" in [tool["name"] for tool in tools]
