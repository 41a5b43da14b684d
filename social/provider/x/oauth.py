"""OAuth 2.0 with PKCE: getting, renewing and revoking tokens."""

import base64

from social.contract.auth import Grant, OAuth1Keys, OAuthApp
from social.contract.faults import Fault
from social.provider.values import as_count, as_text
from social.provider.x.answer import Answer
from social.provider.x.session import Session

_USUAL_LIFETIME_SECS = 7200
_SECRET_FIELDS = ("code", "code_verifier", "refresh_token", "token", "subject_token", "oauth_token_secret")


class OAuthClient:
    def __init__(self, app: OAuthApp, *, base_url: str, timeout: float) -> None:
        self._app = app
        self._base_url = base_url
        self._timeout = timeout

    def exchange(self, code: str, verifier: str, redirect_uri: str) -> Grant:
        answer = self._post(
            "token",
            grant_type="authorization_code",
            code=code,
            code_verifier=verifier,
            redirect_uri=redirect_uri,
        )
        return _read_grant(answer)

    def refresh(self, refresh_token: str) -> Grant:
        """X spends the old token when it handles the call, even if its answer is lost (NO_ANSWER)."""
        answer = self._post("token", grant_type="refresh_token", refresh_token=refresh_token)
        return _read_grant(answer, unless_rotated=refresh_token)

    def exchange_keys(self, keys: OAuth1Keys) -> Grant:
        """Tokens for the user of these OAuth 1.0a keys, which must be of the same app."""
        answer = self._post(
            "token",
            grant_type="urn:ietf:params:oauth:grant-type:token-exchange",
            subject_token=keys.access_token,
            subject_token_type="urn:x:params:oauth:token-type:oauth1_token",
            oauth_token_secret=keys.access_secret,
        )
        return _read_grant(answer)

    def revoke(self, token: str, kind: str = "access_token") -> None:
        """`kind` is `access_token` or `refresh_token`."""
        answer = self._post("revoke", token=token, token_type_hint=kind)
        if not answer.is_empty and answer.checked_body().get("revoked") is False:
            raise answer.error(Fault.REFUSED, remark="but revoked nothing")

    def _post(self, endpoint: str, **form: str) -> Answer:
        hidden = [form[name] for name in _SECRET_FIELDS if name in form]
        headers = {}
        if self._app.client_secret:
            pair = f"{self._app.client_id}:{self._app.client_secret}"
            basic = base64.b64encode(pair.encode(errors="replace")).decode()
            headers["Authorization"] = f"Basic {basic}"
            hidden += [self._app.client_secret, basic]
        else:
            form["client_id"] = self._app.client_id
        session = Session(self._base_url, self._timeout, hidden)
        return session.read(session.request("POST", f"/2/oauth2/{endpoint}", headers=headers, data=form))


def _read_grant(answer: Answer, *, unless_rotated: str = "") -> Grant:
    """Lenient about all but the access token: refusing the answer would lose the only live pair."""
    body = answer.body
    access_token = as_text(body.get("access_token"))
    if not access_token:
        raise answer.unreadable()
    return Grant(
        access_token=access_token,
        refresh_token=as_text(body.get("refresh_token")) or unless_rotated,
        expires_in=as_count(body.get("expires_in")) or _USUAL_LIFETIME_SECS,
        scopes=tuple(as_text(body.get("scope")).split()),
    )
