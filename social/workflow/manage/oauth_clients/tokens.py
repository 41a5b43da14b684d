"""Issuing, checking and revoking tokens. The toolkit does the protocol, under the connection's lock."""

import json
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db import DataError, transaction
from django.db.models import Q
from django.utils import timezone
from oauth2_provider.models import AccessToken, RefreshToken, clear_expired
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.oauth2.rfc6749.grant_types.authorization_code import code_challenge_method_s256

from social.contract.actors import system
from social.models import Connection
from social.workflow.accounts import connections
from social.workflow.core.encryption import token_digest
from social.workflow.manage.oauth_clients import overlap, protocol
from social.workflow.manage.oauth_clients.protocol import Refusal

Form = Mapping[str, str]

# oauthlib makes an attribute of every field, so it is given only these.
_CLIENT = ("client_id", "client_secret", "authorization")
_FIELDS = {
    "authorization_code": ("grant_type", "code", "code_verifier", "redirect_uri", *_CLIENT),
    "refresh_token": ("grant_type", "refresh_token", *_CLIENT),
}
_REASONS = {
    "invalid_client": "The client is unknown, or its secret is wrong. Register again.",
    "invalid_grant": "The code or refresh token is wrong, spent, expired or revoked. Ask for consent again.",
}


def agent_id_of(token: str, resource: str) -> int | None:
    """Only a token that descends from a consent has a connection, whatever else is in the toolkit's table."""
    agent_ids = connections.live().filter(resource=resource).values_list("agent_id", flat=True)
    access = (
        AccessToken.objects.filter(token_checksum=token_digest(token)).select_related("refresh_token").first()
    )
    if access is None:
        return agent_ids.filter(recent_refreshes__in=overlap.replacing(token_digest(token))).first()
    family = access.refresh_token.token_family if hasattr(access, "refresh_token") else None
    if family and access.is_valid([protocol.SCOPE]) and access.resource == [resource]:
        return agent_ids.filter(token_family=family).first()
    return None


def issue(issuer: str, form: Form, resources: list[str]) -> dict[str, Any]:
    """For a code or a refresh token. `form` also holds the Authorization header, as `authorization`."""
    if (fields := _FIELDS.get(form.get("grant_type", ""))) is None:
        fix = f"Send a form whose grant_type is {' or '.join(protocol.GRANT_TYPES)}."
        raise Refusal("unsupported_grant_type", fix)
    protocol.check_resources(issuer, resources)
    form = _only(fields, form)
    if form["grant_type"] == "authorization_code":
        step, which = _redeem, Q(code_hash=token_digest(form.get("code", "")))
    else:
        step, which = _refresh, _holding(form.get("refresh_token", ""))
    usable = connections.live().filter(which, resource=issuer + protocol.MCP_PATH)
    answer: dict[str, Any] = {"error": "invalid_grant"}
    if usable.exists():  # a stranger never gets as far as the write lock
        clear_expired()
        with transaction.atomic():  # commits after a refusal too, which may have ended the connection
            if connection := usable.select_for_update(of=["self"]).first():
                answer = step(connection, form)
    _raise_if_refused(answer)
    return answer


def revoke(form: Form) -> None:
    """Either token ends the whole connection. An unknown one is no error."""
    form = _only(("token", *_CLIENT), form)
    if "token" not in form:
        raise Refusal("invalid_request", "Send a form with the token to revoke as `token`.")
    if connection := Connection.objects.filter(_holding(form["token"]), ended=False).first():
        with transaction.atomic():
            Connection.objects.select_for_update().get(pk=connection.pk)
            _raise_if_refused(_ask(get_oauthlib_core().server.create_revocation_response, form))
            _end_if_revoked(connection, "The client revoked its token.")


def _redeem(connection: Connection, form: Form) -> dict[str, Any]:
    if connection.token_family:
        # Without the verifier, whoever saw the code in a browser's history could end the connection.
        if code_challenge_method_s256(form.get("code_verifier", ""), connection.code_challenge):
            connections.end(system("oauth"), connection, "Its code was used twice, so it may be stolen.")
        return {"error": "invalid_grant"}
    return _new_tokens(connection, form)


def _refresh(connection: Connection, form: Form) -> dict[str, Any]:
    if repeated := overlap.answer_to(connection, form):
        return repeated
    current = AccessToken.objects.filter(refresh_token__token_family=connection.token_family)
    replaced = current.values_list("token_checksum", "expires").first()
    answer = _new_tokens(connection, form)
    if "error" in answer:
        _end_if_revoked(connection, "A spent refresh token was used again, so it may be stolen.")
    else:
        overlap.remember(connection, form, answer, replaced)
    return answer


def _new_tokens(connection: Connection, form: Form) -> dict[str, Any]:
    answer = _ask(get_oauthlib_core().server.create_token_response, form)
    if "error" not in answer:
        issued = RefreshToken.objects.get(token_checksum=token_digest(answer["refresh_token"]))
        lifetime = timedelta(seconds=settings.OAUTH2_PROVIDER["REFRESH_TOKEN_EXPIRE_SECONDS"])
        now = timezone.now()
        Connection.objects.filter(pk=connection.pk).update(
            token_family=issued.token_family, renewed_at=now, expires_at=now + lifetime
        )
    return answer


def _end_if_revoked(connection: Connection, why: str) -> None:
    if not RefreshToken.objects.filter(token_family=connection.token_family, revoked=None).exists():
        connections.end(system("oauth"), connection, why)


def _holding(token: str) -> Q:
    """The connection to which an access token or a refresh token, spent or not, was issued."""
    families = RefreshToken.objects.values("token_family")
    as_refresh = families.filter(token_checksum=token_digest(token))
    as_access = families.filter(access_token__token_checksum=token_digest(token))
    return Q(token_family__in=as_refresh) | Q(token_family__in=as_access)


def _only(fields: tuple[str, ...], form: Form) -> Form:
    kept = {name: form[name] for name in fields if form.get(name)}
    if not all(value.isascii() and value.isprintable() for value in kept.values()):
        raise Refusal("invalid_request", "Send each field as printable ASCII.")
    return kept


def _ask(endpoint: Callable[..., tuple[Any, str, int]], form: Form) -> dict[str, Any]:
    fields = dict(form)
    headers = {"HTTP_AUTHORIZATION": fields.pop("authorization", "")}
    try:
        _, body, _ = endpoint(protocol.TOKEN_PATH, "POST", urlencode(fields), headers)
    except DataError:  # PostgreSQL, asked for a client id with a NUL that came inside the header
        raise Refusal("invalid_client", _REASONS["invalid_client"], 401) from None
    return dict(json.loads(body or "{}"))


def _raise_if_refused(answer: dict[str, Any]) -> None:
    if error := answer.get("error"):
        reason = _REASONS.get(error) or answer.get("error_description", "Ask for consent again.")
        raise Refusal(error, reason, 401 if error == "invalid_client" else 400)
