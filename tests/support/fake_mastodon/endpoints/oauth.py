"""Registering an app, the consent page, and tokens."""

import base64
import hashlib
import html
import secrets
from types import SimpleNamespace
from urllib.parse import urlencode

from tests.support.fake_x.faults import Answer, Refusal

from .. import answers
from ..routing import route


@route("POST", "/api/v1/apps")
def register(server, request):
    fields = request.json or request.form
    if not (fields.get("client_name") and "://" in fields.get("redirect_uris", "")):
        return answers.invalid("Validation failed: Redirect URI must be an absolute URI.")
    app = SimpleNamespace(
        id=secrets.token_urlsafe(32),
        secret=secrets.token_urlsafe(32),
        name=fields["client_name"],
        redirect_uris=fields["redirect_uris"].split(),
        scopes=fields.get("scopes", "read").split(),
    )
    server.apps[app.id] = app
    return {"id": server.new_id(), "name": app.name, "client_id": app.id, "client_secret": app.secret}


@route("GET", "/oauth/authorize")
def consent_page(server, request):
    app = _asking_app(server, request.query)
    return Answer(
        200,
        "<!doctype html><link rel=icon href=data:,><title>Authorization required</title>"
        f"<p>{html.escape(app.name)} would like to use "
        f"@{server.signed_in.username}.<form method=post><button name=decision value=allow>Authorize</button>"
        "<button name=decision value=deny>Deny</button></form>",
    )


@route("POST", "/oauth/authorize")
def decide(server, request):
    query = request.query
    app = _asking_app(server, query)
    answer = {"error": "access_denied"}
    if request.form.get("decision") == "allow":
        answer = {"code": secrets.token_urlsafe(32)}
        server.codes[answer["code"]] = SimpleNamespace(app=app, user=server.signed_in, query=query)
    answer |= {"state": query["state"]} if "state" in query else {}
    return Answer(302, None, {"location": f"{query['redirect_uri']}?{urlencode(answer)}"})


@route("POST", "/oauth/token")
def token(server, request):
    fields = request.json or request.form
    app, given = _signed_app(server, fields), server.codes.pop(fields.get("code"), None)
    digest = hashlib.sha256(fields.get("code_verifier", "").encode()).digest()
    challenge = base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
    if not (
        given
        and given.app is app
        and given.query["redirect_uri"] == fields.get("redirect_uri")
        and given.query.get("code_challenge", challenge) == challenge
    ):
        return answers.oauth_error(400, "invalid_grant")
    scopes = tuple(given.query.get("scope", "read").split())
    # The same user, app and scopes get the token that they already have.
    live = (
        key
        for key, each in server.tokens.items()
        if (each.user, each.app, each.scopes) == (given.user, app, scopes)
    )
    access_token = next(live, None) or server.grant(given.user, scopes, app)
    return {"access_token": access_token, "token_type": "Bearer", "scope": " ".join(scopes), "created_at": 1}


@route("POST", "/oauth/revoke")
def revoke(server, request):
    fields = request.json or request.form
    app, held = server.apps.get(fields.get("client_id")), server.tokens.get(fields.get("token"))
    if not app or app.secret != fields.get("client_secret") or (held and held.app is not app):
        return answers.oauth_error(403, "unauthorized_client")
    server.tokens.pop(fields.get("token"), None)
    return {}


def _asking_app(server, query):
    app = server.apps.get(query.get("client_id"))
    if not (
        app
        and query.get("response_type") == "code"
        and query.get("redirect_uri") in app.redirect_uris
        and set(query.get("scope", "read").split()) <= set(app.scopes)
        and query.get("code_challenge_method", "S256") == "S256"
    ):
        raise Refusal(Answer(400, "<!doctype html><title>An error has occurred</title>"))
    return app


def _signed_app(server, fields):
    app = server.apps.get(fields.get("client_id"))
    if not app or app.secret != fields.get("client_secret"):
        raise Refusal(answers.oauth_error(401, "invalid_client"))
    return app
