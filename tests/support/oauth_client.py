"""An MCP client's side of OAuth, step by step, through Django's test client."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.test import Client

from social.workflow.manage.oauth_clients import protocol, tokens
from tests.support.staff import client_of

ISSUER = "http://testserver"
RESOURCE = f"{ISSUER}/mcp"
REDIRECT = "http://127.0.0.1:1/callback"
NEW_AGENT = {"profile": "write", "toolsets": "desk", "all_accounts": "on", "monthly_budget": "0"}


def register(address="127.0.0.1", **changes):
    description = {"client_name": "Notes", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
    return Client().post(
        protocol.REGISTER_PATH, description | changes, content_type="application/json", REMOTE_ADDR=address
    )


def answer_in(address):
    return dict(parse_qsl(urlsplit(address).query))


def agent_id_of(issued):
    return tokens.agent_id_of(issued["access_token"], RESOURCE)


class OAuthClient:
    def __init__(self, administrator, client_id=None, **description):
        self.browser = client_of(administrator)
        self.registration = {} if client_id else register(**description).json()
        self.client_id = client_id or self.registration["client_id"]
        self.verifier = secrets.token_urlsafe(40)

    def address(self, **changes):
        """Of the consent page. None leaves a parameter out."""
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        asked = {"response_type": "code", "client_id": self.client_id, "redirect_uri": REDIRECT}
        asked |= {"code_challenge": challenge.decode().rstrip("="), "code_challenge_method": "S256"}
        asked |= {"state": "a b&c", "scope": "mcp", "resource": RESOURCE} | changes
        given = {name: value for name, value in asked.items() if value is not None}
        return f"{protocol.CONSENT_PATH}?{urlencode(given, doseq=True)}"

    def allow(self, name="notes", form=None, **changes):
        """Opens the page and presses Allow, for a new agent unless `form` names one."""
        self.browser.get(self.address(**changes))
        filled = {"allow": "1", "name": name, **NEW_AGENT, **(form or {})}
        return self.browser.post(self.address(**changes), filled)

    def code(self, *arguments, **changes):
        return answer_in(self.allow(*arguments, **changes)["Location"])["code"]

    def send(self, path=protocol.TOKEN_PATH, headers=None, **form):
        body = urlencode({"client_id": self.client_id} | form)
        return Client().post(path, body, content_type="application/x-www-form-urlencoded", headers=headers)

    def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": REDIRECT} | changes
        return self.send(grant_type="authorization_code", **form)

    def connect(self, *arguments, **changes):
        answer = self.redeem(self.code(*arguments, **changes))
        assert answer.status_code == 200, answer.text
        return answer.json()

    def refresh(self, issued, **changes):
        return self.send(grant_type="refresh_token", refresh_token=issued["refresh_token"], **changes)
