"""Mastodon's refusals, ready for `server.fail`. Add `.after_storing()` if it acted all the same."""

import time
from datetime import UTC, datetime

from tests.support.fake_x.faults import Answer


def error(status, words):
    return Answer(status, {"error": words})


def invalid(words):
    return error(422, words)


def oauth_error(status, name):
    return Answer(status, {"error": name, "error_description": f"The request was refused ({name})."})


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def window(limit, remaining, resets_at):
    return {
        "x-ratelimit-limit": limit,
        "x-ratelimit-remaining": remaining,
        "x-ratelimit-reset": iso(resets_at),
    }


def rate_limited(reset_in=300):
    return error(429, "Too many requests").with_headers(window(300, 0, time.time() + reset_in))


BAD_TOKEN = error(401, "The access token is invalid")
OUT_OF_SCOPE = error(403, "This action is outside the authorized scopes")
LOGIN_DISABLED = error(403, "Your login is currently disabled")
NOT_ALLOWED = error(403, "This action is not allowed")
NOT_FOUND = error(404, "Record not found")
NO_PARENT = error(404, "The post you are trying to reply to does not appear to exist.")
NO_QUOTED = error(404, "The post you are trying to quote does not appear to exist.")
INTERNAL_ERROR = Answer(500, {"status": 500, "error": "Internal Server Error"})
BAD_GATEWAY = Answer(502, "<html><body><h1>502 Bad Gateway</h1></body></html>")
UNAVAILABLE = error(503, "There was a temporary problem serving your request, please try again")
GATEWAY_BLOCK = Answer(403, "<html><body>Checking your browser</body></html>")
