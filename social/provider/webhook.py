"""Posts one message, signed to the Standard Webhooks specification, to an address that staff typed.

The address may hold a token, so no message here quotes it.
"""

import logging
import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

import requests
import urllib3
from requests_hardened.ip_filter import InvalidIPAddress, get_ip_address  # type: ignore[import-untyped]
from standardwebhooks import Webhook

from social.contract.errors import invalid
from social.provider.deadline import Deadline
from social.provider.download import GuardedSession

MAX_ADDRESS = 2000
DEADLINE_SECONDS = 10

_MAX_HOST = 255
_PRIVATE = (
    "Its host is a private or local address. Use a public one, or set POSTDESK_ALLOW_PRIVATE_URLS=true."
)


def checked_host(url: str, *, allow_private: bool) -> str:
    """Makes no connection to it."""
    if len(url) > MAX_ADDRESS or not url.isprintable() or re.search(r"[\s\\]", url):
        raise invalid(f"Give one address, with no spaces and at most {MAX_ADDRESS:,} characters.")
    try:
        parts = urlsplit(requests.Request("POST", url).prepare().url or "")
        host, port = parts.hostname or "", parts.port
        usable = parts.scheme in ("http", "https") and 0 < len(host) <= _MAX_HOST and port != 0
    except ValueError:
        usable = False
    if not usable:
        raise invalid("Give the whole address, starting with https:// or http://.")
    if not allow_private:
        try:
            get_ip_address(host, port or 443, allow_loopback=False)
        except InvalidIPAddress:
            raise invalid(_PRIVATE) from None
        except (OSError, ValueError):
            raise invalid("Its host was not found. Check the spelling.") from None
    return host


def send(url: str, secret: str, message_id: str, body: str, *, allow_private: bool) -> int:
    """Returns the answer's status, and never reads its body. The address is checked as it is connected to."""
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # it would log the address
    now, deadline = datetime.now(UTC), Deadline(DEADLINE_SECONDS)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body),
    }

    def post() -> int:
        with session.post(url, data=body.encode(), headers=headers, stream=True) as answer:
            return int(answer.status_code)

    try:
        with GuardedSession(deadline, allow_private=allow_private) as session, deadline.closing_on_time():
            return deadline.wait_for(post)
    except InvalidIPAddress:
        raise invalid(_PRIVATE) from None
    except requests.exceptions.SSLError:
        raise invalid("No secure connection could be made. Check its TLS certificate.") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        if (datetime.now(UTC) - now).total_seconds() >= DEADLINE_SECONDS:
            raise invalid(f"It did not answer within {DEADLINE_SECONDS} seconds.") from None
        raise invalid("It could not be reached, or it hung up. Check its address.") from None
