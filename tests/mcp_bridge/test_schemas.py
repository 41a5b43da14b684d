import json
import os
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from mcp_bridge import registry, schemas
from social.contract.actors import Profile
from social.contract.toolsets import DEFAULT_TOOLSETS

SNAPSHOT = Path(__file__).with_name("tool_schemas.jsonl")


def test_the_schemas_are_those_of_the_snapshot():
    listed = [schemas.listing(tool) for tool in registry.all_tools()]
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text("".join(json.dumps(tool) + "\n" for tool in listed))
    kept = [json.loads(line) for line in SNAPSHOT.read_text().splitlines()]
    assert listed == kept, "If the change is meant, run this again with UPDATE_SNAPSHOTS=1."


def test_the_largest_default_list_fits_in_32_kb():
    tools = registry.allowed(registry.all_tools(), Profile.ADMIN, DEFAULT_TOOLSETS)
    assert len(json.dumps([schemas.listing(tool) for tool in tools])) <= 32_000


def test_every_schema_is_flat_and_singly_typed():
    def check(schema):
        assert isinstance(schema["type"], str)
        assert not {"$ref", "anyOf", "oneOf", "allOf", "properties"} & set(schema)
        if schema["type"] == "array":
            item = dict(schema["items"])
            for field in item.pop("properties", {}).values():  # a list's objects are flat in their turn
                assert field.get("items", field)["type"] != "object"
                check(field)
            check(item)

    for tool in registry.all_tools():
        properties = schemas.listing(tool)["inputSchema"]["properties"]
        assert len(properties) == len(tool.arguments)
        assert "maxLength" not in properties.get("text", {})
        for schema in properties.values():
            check(schema)


def test_the_manifest_and_the_list_tell_of_the_same_needs():
    manifest = schemas.manifest()
    entries = {entry["name"]: entry for entry in manifest["tools"]}
    assert manifest["schema_version"] == "1.2"
    assert entries["x_post_tweet"] == {
        "name": "x_post_tweet",
        "toolset": "publish",
        "profiles": ["write", "admin"],
        "mutation": True,
        "requires_scopes": ["tweet.read", "tweet.write", "users.read"],
        "requires_user_auth": True,
        "requires_elevated_access": False,
    }
    for tool in registry.all_tools():
        needs = {key: value for key, value in schemas.listing(tool)["_meta"].items() if key != "ui"}
        assert needs.items() <= entries[tool.name].items()


def test_what_can_overwrite_or_remove_says_so():
    hints = {tool.name: schemas.listing(tool)["annotations"] for tool in registry.all_tools()}
    overwriting = ("update_draft", "schedule_draft", "reject_draft", "reject_request", "x_v2_lists_update")
    assert all(hints[name]["destructiveHint"] for name in overwriting)
    assert not any(hints[name]["destructiveHint"] for name in ("create_draft", "x_post_tweet", "get_draft"))


def test_two_tools_cannot_share_a_name():
    with pytest.raises(ImproperlyConfigured, match="x_post_tweet"):
        registry.ordered([registry.tools_by_name()["x_post_tweet"]] * 2)
