import pytest

from social.models import AuditLog
from tests.support.drafts import configure
from tests.support.mcp import McpAgent

TOOLS = ["create_series", "list_series", "update_series", "end_series"]


@pytest.fixture
def bot(sandbox, clock):
    return McpAgent(toolsets="planning,drafts")


def test_they_are_listed_on_request(bot):
    assert [name for name in bot.tool_names() if name in TOOLS] == TOOLS
    assert not set(TOOLS) & set(McpAgent("plain").tool_names())
    assert set(TOOLS) & set(McpAgent("reader", "api-readonly", "planning").tool_names()) == {"list_series"}


def test_a_series_from_start_to_end(bot, sandbox):
    configure(sandbox, time_zone="America/New_York")
    made = bot.data("create_series", texts=["A", "B"], rule="FREQ=DAILY", start="2031-03-08T09:00")
    assert made["state"] == "draft"
    assert [(each["at"], each["text"]) for each in made["upcoming"][:2]] == [
        ("2031-03-08T14:00:00Z", "A"),
        ("2031-03-09T13:00:00Z", "B"),
    ]
    soon = {"start": "2027-06-08T09:00", "until": "2027-06-09", "submit": True}
    running = bot.data("update_series", series_id=made["id"], **soon)
    assert (running["state"], len(running["upcoming"])) == ("active", 2)
    assert bot.data("get_draft", draft_id=running["upcoming"][0]["draft_id"])["series_id"] == made["id"]
    assert bot.data("list_series")["series"][0]["upcoming"] == running["upcoming"]
    assert McpAgent("other", toolsets="planning", all_accounts=False).call("list_series")["success"] is False
    ended = bot.data("end_series", series_id=made["id"])
    assert (ended["state"], ended["upcoming"]) == ("ended", [])
    assert {draft["state"] for draft in bot.data("list_drafts")["drafts"]} == {"cancelled"}
    assert bot.data("list_series", state="active")["series"] == []
    assert "has ended" in bot.error("update_series", series_id=made["id"], texts=["C"])["message"]
    actions = AuditLog.objects.filter(action__in=TOOLS, error_code="", object_type="series").order_by("pk")
    assert [row.action for row in actions if row.verb != "update_series"] == [TOOLS[0], *TOOLS[2:]]


@pytest.mark.parametrize(
    ("wrong", "saying"),
    [
        ({"rule": "FREQ=MINUTELY"}, "DAILY"),
        ({"texts": []}, "1 to 100"),
        ({"texts": ["A", " "]}, "Text 2"),
        ({"start": "soon"}, "not a date"),
        ({"until": "2031-02-30"}, "not a date"),
    ],
)
def test_bad_input_names_the_fix(bot, wrong, saying):
    error = bot.error(
        "create_series", **{"texts": ["A"], "rule": "FREQ=DAILY", "start": "2031-01-01T09:00"} | wrong
    )
    assert (error["code"], saying in error["message"]) == ("invalid_input", True)
