"""Checks requests against X's published OpenAPI description. Tests that use it skip when it is absent."""

import json
from functools import cache

from jsonschema import Draft4Validator

from tests.support.fake_x.request import template_pattern
from tests.support.fake_x.view import NEWER_NAMES
from tests.support.reference import reference_file

# X's guides, and X itself, still take the names that the description has replaced.
GUIDE_PARAMETERS = {"tweet.fields": "post.fields"}
GUIDE_NAMES = NEWER_NAMES | {
    "referenced_tweets.id": "referenced_posts",
    "referenced_tweets.id.author_id": "referenced_posts",
    "pinned_tweet_id": "pinned_post_id",
    "most_recent_tweet_id": "most_recent_post_id",
}
# Fields in the guides that the description lists only as expansions.
GUIDE_FIELDS = {
    "tweet.fields": {"author_id", "in_reply_to_user_id", "referenced_tweets", "edit_history_tweet_ids"},
    "user.fields": {"pinned_tweet_id", "most_recent_tweet_id"},
    "list.fields": {"owner_id"},
    "space.fields": {"creator_id", "host_ids", "invited_user_ids", "speaker_ids", "topic_ids"},
}


@cache
def spec():
    return json.loads(reference_file("x-openapi.json").read_text(encoding="utf-8"))


def operation(method, path):
    """The operation for a real path or a template, with its `path` and with `parameters` resolved."""
    for template in sorted(spec()["paths"], key=lambda known: known.count("{")):
        found = spec()["paths"][template].get(method.lower())
        if found and template_pattern(template).fullmatch(path):
            return found | {"path": template, "parameters": list(map(resolve, found.get("parameters", [])))}
    raise AssertionError(f"X's description has no {method.upper()} {path}")


def resolve(node):
    while "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        node = spec()["components"][section][name]
    return node


def assert_matches(value, schema, what):
    validator = Draft4Validator({**schema, "components": spec()["components"]})
    faults = [f"{error.json_path}: {error.message[:300]}" for error in validator.iter_errors(value)]
    assert not faults, f"{what} breaks X's description: {'; '.join(faults)}"


def assert_valid_request(request):
    """Check a request recorded by the fake X. The description leaves out the OAuth endpoints."""
    described = operation(request.method, request.path)
    _check_path(request, described)
    _check_query(request, described)
    _check_body(request, described)


def _parameters(described, place):
    return {one["name"]: one for one in described["parameters"] if one["in"] == place}


def _check_path(request, described):
    names = [piece[1:-1] for piece in described["path"].split("/") if piece.startswith("{")]
    values = template_pattern(described["path"]).fullmatch(request.path).groups()
    for name, value in zip(names, values, strict=True):
        assert_matches(value, _parameters(described, "path")[name]["schema"], f"The path's {name}")


def _check_query(request, described):
    known = _parameters(described, "query")
    assert len(request.query) == len(request.query_pairs), f"A parameter is repeated: {request.query_pairs}"
    missing = [name for name, one in known.items() if one.get("required") and name not in request.query]
    assert not missing, f"{described['path']} requires {missing}"
    for name, text in request.query_pairs:
        parameter = known.get(name) or known.get(GUIDE_PARAMETERS.get(name))
        assert parameter, f"{request.method} {described['path']} takes no parameter {name}"
        schema = resolve(parameter["schema"])
        assert_matches(_typed(name, text, schema), schema, f"The parameter {name}")


def _typed(name, text, schema):
    if schema.get("type") == "integer":
        return int(text) if text.isdecimal() else text
    if schema.get("type") == "boolean":
        return {"true": True, "false": False}.get(text, text)
    if schema.get("type") != "array":
        return text
    items, listed = text.split(","), resolve(schema["items"]).get("enum")
    if listed is None or name == "post.fields":
        return items
    # A field that only the guides have is checked as `id`, which every object has.
    items = ["id" if item in GUIDE_FIELDS.get(name, ()) else item for item in items]
    return list(dict.fromkeys(item if item in listed else GUIDE_NAMES.get(item, item) for item in items))


def _check_body(request, described):
    body = resolve(described.get("requestBody", {}))
    if request.json is None and not request.form and not request.files:
        assert not body.get("required"), f"{request.method} {described['path']} requires a body"
        return
    content = body.get("content", {}).get(request.content_type)
    assert content, f"{request.method} {described['path']} takes no {request.content_type} body"
    value = request.json
    if value is None:
        value = request.multipart_fields() | dict.fromkeys(request.files, "")
    assert_matches(value, content["schema"], "The body")
