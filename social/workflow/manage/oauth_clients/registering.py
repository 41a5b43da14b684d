"""Dynamic registration. Anyone may register, so it grants nothing and its rows are bounded.

Unlike the toolkit's view, it issues no registration token, with which a client could change its grant type.
"""

import ipaddress
import json
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from oauth2_provider.models import Application

from social.models import Connection, RecentRegistration
from social.workflow.core.locks import lock_until_commit
from social.workflow.manage.oauth_clients import descriptions
from social.workflow.manage.oauth_clients.protocol import AUTH_METHODS, GRANT_TYPES, Refusal

MAX_BYTES = 16 * 1024
MOST_AN_HOUR = 30  # from one address
MOST_WAITING = 500  # clients that nobody has allowed
WAITS_AT_LEAST = timedelta(minutes=10)
WAITS_AT_MOST = timedelta(days=1)
# A client keeps its id, and may ask for consent with it again.
KEPT_AFTER_EXPIRY = timedelta(days=90)
_HOUR = timedelta(hours=1)


def register(body: bytes, address: str) -> dict[str, Any]:
    """Writes no audit row, since strangers could then fill a log that is never pruned."""
    description = _parsed(body)
    method = description.get("token_endpoint_auth_method") or "client_secret_basic"
    client = _client(description, method)
    secret = {"client_secret": client.client_secret, "client_secret_expires_at": 0}
    address = _network_of(address)
    _check_room(address)  # a flood is refused without the write lock
    with transaction.atomic():
        lock_until_commit(b"register")
        _check_room(address)
        _prune()
        client.save()
        RecentRegistration.objects.create(address=address, at=timezone.now())
    return {
        "client_id": client.client_id,
        "client_id_issued_at": int(client.created.timestamp()),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris.split(),
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
        **({} if method == "none" else secret),
    }


def _parsed(body: bytes) -> dict[str, Any]:
    if len(body) <= MAX_BYTES:
        with suppress(ValueError, RecursionError):
            if isinstance(description := json.loads(body), dict):
                return description
    raise Refusal("invalid_client_metadata", f"Send one JSON object of at most {MAX_BYTES // 1024} KB.")


def _client(description: dict[str, Any], method: str) -> Application:
    if not descriptions.asks_for_code(description):
        fix = "grant_types must hold authorization_code. A program that no person attends needs a token."
        raise Refusal("invalid_client_metadata", fix)
    if method not in AUTH_METHODS:
        fix = f"token_endpoint_auth_method must be one of: {', '.join(AUTH_METHODS)}."
        raise Refusal("invalid_client_metadata", fix)
    bad_redirects = Refusal(
        "invalid_redirect_uri",
        f"redirect_uris must hold 1 to {descriptions.MAX_REDIRECTS} addresses, each with https or with http "
        f"on loopback, in at most {descriptions.MAX_REDIRECT_LENGTH} ASCII characters, with no fragment.",
    )
    redirects = description.get("redirect_uris")
    if not isinstance(redirects, list) or len(redirects) > descriptions.MAX_REDIRECTS:
        raise bad_redirects
    if not all(map(descriptions.is_safe_redirect, redirects)):
        raise bad_redirects
    client = Application(
        name=descriptions.name_in(description),
        redirect_uris=" ".join(redirects),
        client_type=Application.CLIENT_PUBLIC if method == "none" else Application.CLIENT_CONFIDENTIAL,
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
    )
    try:
        client.clean()
    except ValidationError:
        raise bad_redirects from None
    return client


def _network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        six = ipaddress.IPv6Address(address)
        return str(six.ipv4_mapped or ipaddress.IPv6Network((int(six), 64), strict=False))
    return address[:64]


def _check_room(address: str) -> None:
    now = timezone.now()
    recent = RecentRegistration.objects.filter(address=address, at__gt=now - _HOUR)
    young = _waiting().filter(updated__gt=now - WAITS_AT_LEAST)
    for times, most, window in (
        (recent.order_by("-at").values_list("at", flat=True), MOST_AN_HOUR, _HOUR),
        (young.order_by("-updated").values_list("updated", flat=True), MOST_WAITING, WAITS_AT_LEAST),
    ):
        if oldest := times[most - 1 : most].first():
            wait = int((oldest + window - now).total_seconds()) + 1
            fix = f"Too many clients have registered. Try again in {wait // 60 + 1} minutes."
            raise Refusal("too_many_requests", fix, 429, wait_seconds=wait)


def _prune() -> None:
    """Leaves room for one more. The oldest make way, so that a past flood keeps nobody out."""
    now = timezone.now()
    RecentRegistration.objects.filter(at__lte=now - _HOUR).delete()
    Connection.objects.filter(expires_at__lt=now - KEPT_AFTER_EXPIRY).delete()
    _waiting().filter(updated__lt=now - WAITS_AT_MOST).delete()
    surplus = _waiting().order_by("-updated").values_list("pk", flat=True)[MOST_WAITING - 1 :]
    Application.objects.filter(pk__in=list(surplus)).delete()


def _waiting() -> QuerySet[Any]:
    found: QuerySet[Any] = Application.objects.exclude(client_id__in=Connection.objects.values("client_id"))
    return found
