import pytest
from django.urls import reverse

from social.workflow.manage.oauth_clients import protocol


@pytest.mark.parametrize("public", ["", "https://desk.example", "https://desk.example:443"])
def test_discovery_names_the_public_url_or_else_the_host_that_was_asked(client, settings, public):
    settings.POSTDESK_PUBLIC_URL = public
    issuer = public.removesuffix(":443") or "http://localhost:1"

    def document(name):
        return client.get(f"/.well-known/{name}", headers={"Host": "localhost:1"}).json()

    resource, server = document("oauth-protected-resource/mcp"), document("oauth-authorization-server")
    assert resource == document("oauth-protected-resource")
    assert (resource["resource"], resource["authorization_servers"]) == (f"{issuer}/mcp", [issuer])
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (issuer, ["S256"])
    assert server["authorization_endpoint"] == issuer + reverse("admin:client_consent")


def test_a_client_in_a_browser_may_call_without_cookies(client):
    for path in (protocol.REGISTER_PATH, protocol.TOKEN_PATH, protocol.REVOKE_PATH):
        for answer, status in ((client.options(path), 204), (client.get(path), 405)):
            assert (answer.status_code, answer["Access-Control-Allow-Origin"]) == (status, "*")
            assert answer["Cache-Control"] == "no-store"
            assert "Access-Control-Allow-Credentials" not in answer
