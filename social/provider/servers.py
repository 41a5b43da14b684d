"""A server that a user or another server has named: its address, and how it is asked."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests

from social.contract.errors import invalid
from social.provider import guarded

_MAX_ADDRESS = 255


@dataclass(frozen=True)
class Server:
    url: str  # the scheme, the host and any port
    timeout: float
    allow_private: bool

    def send(self, method: str, path: str, **parts: Any) -> guarded.Reply:
        return guarded.send(
            method, self.url + path, timeout=self.timeout, allow_private=self.allow_private, **parts
        )

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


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
