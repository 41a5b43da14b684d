import re

import pytest

from social.contract import endpoints
from social.contract.auth import AuthMode
from social.contract.catalogue import OPERATIONS, endpoint_named
from social.contract.catalogue.rows import MAX_PAGE, Kind, Write
from social.contract.catalogue.writes import WRITES
from social.contract.endpoints import Endpoint
from social.contract.prices import Item
from social.contract.records import Call
from tests.support.openapi import resolve, spec

AUTH_NAMES = {
    "OAuth2UserToken": AuthMode.OAUTH2,
    "UserToken": AuthMode.OAUTH1,
    "BearerToken": AuthMode.APP_ONLY,
}
OF_OTHER_NETWORKS = (endpoints.REPOST, endpoints.UNDO_REPOST, endpoints.LOOKUP)
PUBLISHING = [
    value
    for value in vars(endpoints).values()
    if isinstance(value, Endpoint) and value not in OF_OTHER_NETWORKS
]
ENDPOINTS = list(dict.fromkeys([*PUBLISHING, *(row.endpoint for row in OPERATIONS)]))
each_row = pytest.mark.parametrize("row", OPERATIONS, ids=lambda row: row.tool)
# As version 2.174 of X's description has it. The reference copy, 2.167, lacks this path.
LATER_PATHS = {"/2/usage/credits": {"get": {"security": [{"OAuth2UserToken": []}, {"BearerToken": []}]}}}


def described(endpoint):
    return (LATER_PATHS | spec()["paths"])[endpoint.path][endpoint.method.lower()]


def inputs_of(endpoint):
    """The schemas of all that X takes, and the names of what it requires outside the path."""
    operation = described(endpoint)
    parameters = list(map(resolve, operation.get("parameters", [])))
    schemas = {one["name"]: resolve(one["schema"]) for one in parameters}
    required = {one["name"] for one in parameters if one.get("required") and one["in"] == "query"}
    if "requestBody" in operation:
        body = resolve(resolve(operation["requestBody"])["content"]["application/json"]["schema"])
        schemas |= {name: resolve(schema) for name, schema in body["properties"].items()}
        required |= set(body.get("required", []))
    return schemas, required


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda endpoint: endpoint.name)
def test_method_path_scopes_and_auth_kinds_are_those_that_x_describes(endpoint):
    security = {name: scopes for way in described(endpoint)["security"] for name, scopes in way.items()}
    assert endpoint.auth == {AUTH_NAMES[name] for name in security}
    assert sorted(endpoint.scopes) == sorted(security["OAuth2UserToken"])


@each_row
def test_parameters_are_those_that_x_describes(row):
    schemas, required = inputs_of(row.endpoint)
    always_sent = {each.wire_name for each in row.parameters if each.required}
    assert required <= always_sent | set(getattr(row, "fixed_body", {}))
    for each in row.parameters:
        schema = schemas[each.wire_name]
        kinds = {Kind.NUMBER: "integer", Kind.FLAG: "boolean"}
        assert schema["type"] == ("array" if each.many else kinds.get(each.kind, "string"))
        assert set(each.choices) <= set(schema.get("enum", ()))
        if each.many:
            assert schema["maxItems"] >= MAX_PAGE
        if each.kind is Kind.NUMBER:
            assert schema["minimum"] == each.least <= each.default <= each.most <= schema["maximum"]
        if each.kind is Kind.TEXT and "maxLength" in schema:
            assert each.most == schema["maxLength"]


@each_row
def test_a_read_that_x_pages_has_a_page_size(row):
    ours = {each.name for each in row.parameters}
    assert ("max_results" in ours) == ("max_results" in inputs_of(row.endpoint)[0])


@each_row
def test_only_a_users_id_is_left_for_the_account_to_fill(row):
    given = {each.wire_name for each in row.parameters if each.required}
    for before, name in re.findall(r"(\w+)/\{(\w+)\}", row.endpoint.path):
        assert name in given or before == "users"
    assert row.endpoint.mutation == isinstance(row, Write)
    assert row.endpoint.price in Item


def test_no_endpoint_is_defined_twice():
    assert len({each.route for each in ENDPOINTS}) == len({each.name for each in ENDPOINTS}) == len(ENDPOINTS)


def test_a_stored_request_finds_its_endpoint():
    for endpoint in (endpoints.DELETE_POST, *(row.endpoint for row in WRITES)):
        assert endpoint_named(endpoint.name, Call(endpoint.method, endpoint.path)) == endpoint


@pytest.mark.parametrize(
    ("method", "path", "route", "price"),
    [
        ("GET", "/2/users/me", "GET /2/users/me", Item.USER_READ),
        ("GET", "/2/spaces/search", "GET /2/spaces/search", Item.SPACE_READ),
        ("POST", "/2/users/7/Likes", "POST /2/users/{id}/likes", Item.INTERACTION),
        ("GET", "/2/tweets/analytics", "GET /2/tweets/analytics", Item.OTHER),
        ("DELETE", "/2/notes/123", "DELETE /2/notes/{id}", Item.OTHER),
    ],
)
def test_a_raw_call_has_the_route_and_price_of_what_it_leads_to(method, path, route, price):
    endpoint = endpoint_named("raw", Call(method, path))
    assert (endpoint.name, endpoint.route, endpoint.price) == ("raw", route, price)
    assert not endpoint.repeatable
