"""The OAuth addresses that a client calls by itself. Consent is a page of the admin."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt

from social.workflow.manage.oauth_clients import protocol, registering, tokens
from social.workflow.manage.oauth_clients.protocol import Refusal

# No cookie is read here, so a client that runs in a browser may call from any origin.
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "Authorization, *",
    "Cache-Control": "no-store",
    "Pragma": "no-cache",
}


def _resource_document(request: HttpRequest) -> dict[str, Any]:
    return protocol.resource_document(_issuer(request))


def _server_document(request: HttpRequest) -> dict[str, Any]:
    return protocol.server_document(_issuer(request))


def _register(request: HttpRequest) -> dict[str, Any]:
    return registering.register(request.body, request.META.get("REMOTE_ADDR", ""))


def _token(request: HttpRequest) -> dict[str, Any]:
    return tokens.issue(_issuer(request), _form(request), request.POST.getlist("resource"))


def _revoke(request: HttpRequest) -> dict[str, Any]:
    tokens.revoke(_form(request))
    return {}


def _issuer(request: HttpRequest) -> str:
    return protocol.issuer_at(request.get_host())


def _form(request: HttpRequest) -> dict[str, str]:
    fields = {name: values[-1] for name, values in request.POST.lists()}
    return fields | {"authorization": request.headers.get("Authorization", "")}


def _route(
    address: str, method: str, answer: Callable[[HttpRequest], dict[str, Any]], status: int = 200
) -> URLPattern:
    @csrf_exempt
    def view(request: HttpRequest) -> HttpResponse:
        headers = _HEADERS | {"Allow": f"{method}, OPTIONS"}
        if request.method == "OPTIONS":
            return HttpResponse(status=204, headers=headers)
        try:
            if request.method != method:
                raise Refusal("invalid_request", f"Use {method}.", 405)
            return JsonResponse(answer(request), status=status, headers=headers)
        except Refusal as refusal:
            if refusal.wait_seconds:
                headers["Retry-After"] = str(refusal.wait_seconds)
            if refusal.status == 401:
                headers["WWW-Authenticate"] = 'Basic realm="postdesk"'
            body = {"error": refusal.error, "error_description": refusal.message}
            return JsonResponse(body, status=refusal.status, headers=headers)

    return path(address.removeprefix("/"), view)


urlpatterns = [
    _route(protocol.RESOURCE_DOCUMENT_PATH + protocol.MCP_PATH, "GET", _resource_document),
    _route(protocol.RESOURCE_DOCUMENT_PATH, "GET", _resource_document),
    _route(protocol.SERVER_DOCUMENT_PATH, "GET", _server_document),
    _route(protocol.REGISTER_PATH, "POST", _register, 201),
    _route(protocol.TOKEN_PATH, "POST", _token),
    _route(protocol.REVOKE_PATH, "POST", _revoke),
]
