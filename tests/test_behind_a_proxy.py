import pytest
import requests

from tests.support.processes import PATIENCE, Installation

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desk():
    with Installation(POSTDESK_PUBLIC_URL="https://desk.example.com", POSTDESK_WORKERS=1) as desk:
        desk.serve()
        yield desk


def ask(desk, path="/admin/login/", form=None, **headers):
    """As a proxy that has ended TLS would."""
    headers = {"Host": "desk.example.com"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    options = {"headers": headers, "data": form, "allow_redirects": False, "timeout": PATIENCE}
    return requests.request("POST" if form else "GET", desk.url + path, **options)


def sign_in(desk, password, address):
    token = ask(desk).cookies["csrftoken"]
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": token}
    origin = "https://desk.example.com"
    return ask(desk, form=form, Cookie=f"csrftoken={token}", Origin=origin, X_Forwarded_For=address)


def test_the_deployment_check_is_clean(desk):
    assert "no issues (0 silenced)" in desk.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.parametrize("headers", [{}, {"X_Forwarded_Proto": "https"}], ids=["silent", "telling"])
def test_a_request_through_the_proxy_is_not_redirected(desk, headers):
    answer = ask(desk, **headers)
    assert (answer.status_code, "Strict-Transport-Security" in answer.headers) == (200, True)


def test_a_request_that_came_as_plain_http_is_sent_to_https(desk):
    assert ask(desk, X_Forwarded_Proto="http").headers["Location"] == "https://desk.example.com/admin/login/"


def test_healthz_answers_on_loopback(desk):
    assert desk.health().json()["ok"] is True


def test_a_lockout_goes_by_the_visitor_s_address_and_not_the_proxy_s(desk):
    assert [sign_in(desk, "wrong", "192.0.2.1").status_code for _ in range(5)] == [200] * 4 + [429]
    answer = sign_in(desk, desk.password, "192.0.2.2")
    assert answer.status_code == 302
    assert [cookie.secure for cookie in answer.cookies if cookie.name == "sessionid"] == [True]
