"""The addresses, the discovery documents and the refusals that all steps share."""

from typing import Any

from django.conf import settings

from social.contract.errors import Code, PostdeskError

SCOPE = "mcp"
OFFLINE_SCOPE = "offline_access"
GRANT_TYPES = ("authorization_code", "refresh_token")
AUTH_METHODS = ("none", "client_secret_basic", "client_secret_post")

MCP_PATH = "/mcp"
RESOURCE_DOCUMENT_PATH = "/.well-known/oauth-protected-resource"
SERVER_DOCUMENT_PATH = "/.well-known/oauth-authorization-server"
CONSENT_PATH = "/admin/social/agent/connect/"
REGISTER_PATH = "/oauth/register"
TOKEN_PATH = "/oauth/token"
REVOKE_PATH = "/oauth/revoke"


class Refusal(PostdeskError):
    """`error` is OAuth's name for it."""

    def __init__(self, error: str, message: str, status: int = 400, *, wait_seconds: int = 0) -> None:
        super().__init__(Code.INVALID_INPUT, message)
        self.error, self.status, self.wait_seconds = error, status, wait_seconds


def issuer_at(host: str) -> str:
    """With no public URL only loopback is served, and a client insists on the name that it was given."""
    origin = settings.POSTDESK_PUBLIC_URL or f"http://{host.lower()}"
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")  # as clients write it


def resource_document(issuer: str) -> dict[str, Any]:
    return {
        "resource": issuer + MCP_PATH,
        "resource_name": "Postdesk",
        "authorization_servers": [issuer],
        "scopes_supported": [SCOPE],
        "bearer_methods_supported": ["header"],
    }


def server_document(issuer: str) -> dict[str, Any]:
    return {
        "issuer": issuer,
        "authorization_endpoint": issuer + CONSENT_PATH,
        "token_endpoint": issuer + TOKEN_PATH,
        "revocation_endpoint": issuer + REVOKE_PATH,
        "registration_endpoint": issuer + REGISTER_PATH,
        "scopes_supported": [SCOPE, OFFLINE_SCOPE],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }


def check_resources(issuer: str, asked: list[str]) -> None:
    """A client that names none gets ours."""
    ours = issuer + MCP_PATH
    if any(each.lower().removesuffix("/") not in ("", ours.lower()) for each in asked):
        raise Refusal("invalid_target", f"Postdesk gives access only to {ours}. Give the client that URL.")
