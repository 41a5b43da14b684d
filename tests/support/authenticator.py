"""An authenticator app, written from RFC 6238 so that it shares no code with the product."""

import hmac
import re
import time
from base64 import b32decode


def code_of(key, steps_ahead=0):
    step = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(b32decode(key), step.to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


def enrol(client):
    """Turns two-step sign-in on through its pages. Gives the key and the recovery codes."""
    key = re.search(r"secret=(\w+)", client.get("/admin/login/enrol/").text)[1]
    page = client.post("/admin/login/enrol/", {"code": code_of(key)}, follow=True)
    client.post("/admin/two-step/codes/")
    return key, recovery_codes(page.text)


def recovery_codes(text):
    return re.findall(r"\b(?:[a-z2-9]{4}-){3}[a-z2-9]{4}\b", text)
