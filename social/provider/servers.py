"""The address of a server, as a user or another server gives it."""

from contextlib import suppress
from urllib.parse import urlsplit

import requests

from social.contract.errors import invalid

_MAX_ADDRESS = 255


def origin(address: str) -> str:
    """As `https://host`, in one spelling. Whether it may be asked is decided at each request."""
    address = address.strip()
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"https://{address}")
        extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
        if parts.scheme in ("http", "https") and parts.port != 0 and parts.hostname and not extras:
            prepared = requests.Request("GET", f"{parts.scheme}://{parts.netloc}").prepare()
            found = str(prepared.url).rstrip("/").removesuffix(":443" if parts.scheme == "https" else ":80")
            if len(found) <= _MAX_ADDRESS and "%" not in found:
                return found
    raise invalid("That is not a server's address. Give its name alone, such as example.social.")
