"""What a client says of itself, in a registration or in a client id metadata document."""

import re
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from oauth2_provider.cimd import CIMDError, SafeMetadataFetcher

from social.kernel.visible import visible

MAX_NAME = 100
MAX_REDIRECTS = 10
MAX_REDIRECT_LENGTH = 1000
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# Nothing that a browser could read as another host than the one that the consent page shows.
_PLAIN_ADDRESS = re.compile(
    r"(?P<scheme>[a-z-]+)://([A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?([/?][\w.~%!$&'()*+,;=:@/?-]*)?",
    re.ASCII,
)


def name_in(description: dict[str, Any]) -> str:
    name = description.get("client_name")
    words = visible(name[: 10 * MAX_NAME].replace("\0", "")).split() if isinstance(name, str) else []
    return " ".join(words)[:MAX_NAME] or "Unnamed client"


def is_safe_redirect(address: object) -> bool:
    if not isinstance(address, str) or len(address) > MAX_REDIRECT_LENGTH:
        return False
    match = _PLAIN_ADDRESS.fullmatch(address)
    if not match or match["scheme"] not in settings.OAUTH2_PROVIDER["ALLOWED_REDIRECT_URI_SCHEMES"]:
        return False
    try:
        parts = urlsplit(address)
        return parts.port != 0 and (parts.scheme != "http" or parts.hostname in _LOOPBACK)
    except ValueError:
        return False


def is_on_this_computer(redirect: str) -> bool:
    parts = urlsplit(redirect)
    return parts.scheme != "https" or parts.hostname in _LOOPBACK


def asks_for_code(description: dict[str, Any]) -> bool:
    """Whatever else it asks for, that is all it gets."""
    asked = description.get("grant_types")
    return asked is None or (isinstance(asked, list) and "authorization_code" in asked)


class DocumentFetcher:
    """The toolkit refuses a document that offers more than it supports, as those of hosted clients do."""

    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        document, max_age = SafeMetadataFetcher().fetch(client_id)
        redirects = document.get("redirect_uris")
        if not asks_for_code(document) or not isinstance(redirects, list):
            raise CIMDError("the document offers no authorization_code grant with redirect_uris")
        usable = {
            "client_name": name_in(document),
            "grant_types": ["authorization_code"],
            "redirect_uris": list(filter(is_safe_redirect, redirects)),
        }
        methods = document.get("token_endpoint_auth_methods_supported")
        if isinstance(methods, list) and "none" in methods:
            usable["token_endpoint_auth_method"] = "none"
        return document | usable, max_age


class OnlyForTheConsentPage:
    """No other step is a GET. So no stranger can make us fetch, and nothing is fetched under a lock."""

    def has_permission(self, request: Any, client_id: str) -> bool:
        return bool(request.http_method == "GET")
