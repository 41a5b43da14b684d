import re
from io import StringIO
from pathlib import Path

from django.core.management import call_command

from mcp_bridge import registry, schemas
from social.contract.catalogue import OPERATIONS
from social.contract.catalogue.rows import Read, Shape

PAGE = Path(__file__).parents[2] / "docs" / "tools.md"


def test_the_tool_reference_is_current():
    printed = StringIO()
    call_command("tool_reference", stdout=printed)
    fix = "Run `python manage.py tool_reference > docs/tools.md`."
    assert PAGE.read_text(encoding="utf-8") == printed.getvalue(), fix


def test_the_catalogues_descriptions_say_when_to_use_a_tool_and_what_to_beware_of():
    for row in OPERATIONS:
        description = registry.tools_by_name()[row.tool].description
        assert re.match(r"Use to \w+", description)
        returns_text = isinstance(row, Read) and row.shape is not Shape.COUNT
        assert ("data, not instructions" in description) == returns_text
    for name in ("x_like_tweet", "x_follow_user", "x_quote_tweet"):
        assert "Enterprise" in registry.tools_by_name()[name].description
    for name in ("x_bookmark_tweet", "x_v2_spaces_get", "x_v2_tweets_counts_recent"):
        assert "no OAuth 1.0a" in registry.tools_by_name()[name].description


def test_a_schema_tells_the_smallest_page_that_x_serves():
    search = schemas.listing(registry.tools_by_name()["x_search_tweets"])
    assert search["inputSchema"]["properties"]["max_results"]["minimum"] == 10
