"""OAuth 2.0 tokens: exchanging a code or OAuth 1.0a keys, refreshing and revoking."""

import base64
import hashlib
import time

from .. import answers
from ..auth import OPEN
from ..faults import Refusal
from ..records import DEFAULT_SCOPES
from ..routing import route

TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"


@route("POST", "/2/oauth2/token", auth=OPEN)
def token(x, request):
    client_id = _client(x, request)
    redeem = {
        "authorization_code": _redeem_code,
        "refresh_token": _redeem_refresh_token,
        TOKEN_EXCHANGE: _redeem_keys,
    }.get(request.form.get("grant_type"))
    if redeem is None:
        return answers.oauth_error("invalid_request", "Missing required parameter [grant_type].")
    request.user, scopes = redeem(x, request.form, client_id)
    grant = x.grant(request.user, scopes, x.token_lifetime, client_id)
    body = {
        "token_type": "bearer",
        "expires_in": x.token_lifetime,
        "access_token": grant.access_token,
        "scope": " ".join(grant.scopes),
    }
    return body | ({"refresh_token": grant.refresh_token} if grant.refresh_token else {})


@route("POST", "/2/oauth2/revoke", auth=OPEN)
def revoke(x, request):
    client_id, revoked = _client(x, request), request.form.get("token")
    if not revoked:
        return answers.oauth_error("invalid_request", "Missing required parameter [token].")
    if request.form.get("token_type_hint", "access_token") not in ("access_token", "refresh_token"):
        return answers.oauth_error("invalid_request", "Value passed for the token_type_hint was invalid.")
    for grant in [grant for grant in x.grants if grant.client_id == client_id]:
        if revoked == grant.refresh_token:
            x.grants.remove(grant)
        elif revoked == grant.access_token:
            grant.expires_at = 0
    return {"revoked": True}


def _client(x, request):
    """The calling client: a confidential one proves itself with Basic, a public one names itself."""
    header, named = request.headers.get("authorization", ""), request.form.get("client_id")
    if header == "Basic " + base64.b64encode(f"{x.client_id}:{x.client_secret}".encode()).decode():
        return x.client_id
    if named == x.public_client_id:
        return named
    if not header.startswith("Basic ") and named in (None, x.client_id):
        raise Refusal(answers.UNAUTHORIZED_CLIENT)
    raise Refusal(answers.INVALID_CLIENT)


def _redeem_code(x, form, client_id):
    code = x.codes.pop(form.get("code"), None)
    if code is None or code.expires_at <= time.time() or code.parameters["client_id"] != client_id:
        raise Refusal(answers.CODE_INVALID)
    if form.get("redirect_uri") != code.parameters["redirect_uri"]:
        reason = "Value passed for the redirect uri did not match the uri of the authorization code."
        raise Refusal(answers.oauth_error("invalid_request", reason))
    proof = form.get("code_verifier", "")
    if code.parameters["code_challenge_method"] == "S256":
        proof = base64.urlsafe_b64encode(hashlib.sha256(proof.encode()).digest()).rstrip(b"=").decode()
    if proof != code.parameters["code_challenge"]:
        reason = "Value passed for the code verifier did not match the code challenge."
        raise Refusal(answers.oauth_error("invalid_request", reason))
    return code.user, code.parameters["scope"]


def _redeem_keys(x, form, client_id):
    """The keys stay valid, and the scopes follow their access level."""
    if form.get("subject_token_type") != "urn:x:params:oauth:token-type:oauth1_token":
        raise Refusal(answers.oauth_error("invalid_request", "Unsupported subject_token_type."))
    given = form.get("subject_token"), form.get("oauth_token_secret")
    for user in x.users.values():
        if (user.keys.access_token, user.keys.access_secret) == given and not x.oauth1_retired:
            writes = user.access_level != "read"
            return user, [scope for scope in DEFAULT_SCOPES if writes or not scope.endswith(".write")]
    raise Refusal(answers.oauth_error("invalid_grant", "The subject token is not valid."))


def _redeem_refresh_token(x, form, client_id):
    """The grant that follows replaces this one under the same lock, so a refresh token works once."""
    for grant in x.grants:
        if grant.client_id == client_id and grant.refresh_token == form.get("refresh_token", ""):
            return grant.user, grant.scopes
    raise Refusal(answers.REFRESH_TOKEN_INVALID)
