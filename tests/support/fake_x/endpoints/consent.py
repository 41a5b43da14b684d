"""The OAuth 2.0 consent page."""

import secrets
import time
from html import escape
from urllib.parse import urlencode

from ..auth import OPEN
from ..faults import Answer, Refusal
from ..records import AuthorizationCode
from ..routing import route

PATH = "/i/oauth2/authorize"
READ_AND_WRITE = ("tweet", "follows", "like", "list", "mute", "block", "bookmark", "dm")
KNOWN_SCOPES = {
    *(f"{subject}.{verb}" for subject in READ_AND_WRITE for verb in ("read", "write")),
    *("users.read", "users.email", "media.write", "offline.access"),
    *("tweet.moderate.write", "space.read", "timeline.read"),
}
PAGE = '<!DOCTYPE html><html lang="en"><title>Simulated X</title><link rel="icon" href="data:,">{}</html>'


@route("GET", PATH, auth=OPEN)
def show(x, request):
    query = _checked_query(x, request)
    scopes = "".join(f"<li>{escape(scope)}</li>" for scope in query["scope"].split())
    form = (
        f"<h1>An app wants to use @{escape(x.signed_in.username)}</h1><ul>{scopes}</ul>"
        '<form method="post"><button name="decision" value="allow">Authorize app</button> '
        '<button name="decision" value="deny">Cancel</button></form>'
    )
    return Answer(200, PAGE.format(form))


@route("POST", PATH, auth=OPEN)
def decide(x, request):
    query = _checked_query(x, request)
    outcome = {"error": "access_denied"}
    if request.form.get("decision") == "allow":
        outcome = {"code": secrets.token_urlsafe(48)}
        x.codes[outcome["code"]] = AuthorizationCode(x.signed_in, query, time.time() + x.code_lifetime)
    callback = query["redirect_uri"]
    location = callback + ("&" if "?" in callback else "?") + urlencode({"state": query["state"], **outcome})
    return Answer(302, headers={"location": location})


def _checked_query(x, request):
    query = request.query
    callback, scopes = query.get("redirect_uri", ""), set(query.get("scope", "").split())
    verdicts = {
        "response_type": query.get("response_type") == "code",
        "client_id": query.get("client_id") in (x.client_id, x.public_client_id),
        "redirect_uri": callback.startswith(("http://", "https://"))
        and callback.isprintable()
        and (x.redirect_uris is None or callback in x.redirect_uris),
        "scope": scopes and scopes <= KNOWN_SCOPES,
        "state": 0 < len(query.get("state", "")) <= 500,
        "code_challenge": query.get("code_challenge"),
        "code_challenge_method": query.get("code_challenge_method") in ("S256", "plain"),
    }
    if wrong := [name for name, good in verdicts.items() if not good]:
        raise Refusal(Answer(400, PAGE.format(f"<h1>Something went wrong</h1><p>Bad {', '.join(wrong)}</p>")))
    return query
