from decimal import Decimal

import pytest

from social.contract.errors import PostdeskError
from social.models import Account, ActionRequest, AuditLog, Charge, Part, PolicyRule
from social.workflow.action_requests import building, requesting
from social.workflow.reads import queries
from tests.support.fake_x import Answer, Drop
from tests.support.mcp import McpAgent
from tests.support.oauth import connect
from tests.support.worker import work


def test_a_raw_read_is_capped_priced_by_the_item_and_on_record(x, scene, connected, bot):
    for number in range(12):
        x.relate("follow", x.add_user(f"fan{number}", name="Fan\u200b").id, x.user.id)
    path = f"/2/users/{x.user.id}/followers"
    answer = bot.data("x_get", path=path)
    assert [user["name"] for user in answer["data"]] == ["Fan"] * 10
    entry = AuditLog.objects.get(action="x_get")
    assert (entry.note, entry.cost) == (f"GET {path}", Decimal("0.10"))
    assert bot.error("x_get", path=path, query={"max_results": 1000})["code"] == "invalid_input"


def test_an_unknown_route_reserves_a_full_page_and_pays_for_what_came(x, connected, bot):
    x.fail("GET", "/2/dm_events", Answer(200, {"data": [{"id": "1"}, {"id": "2"}]}))
    Account.objects.update(monthly_budget=1)
    assert bot.error("x_get", path="/2/dm_events")["code"] == "budget_exceeded"
    assert len(bot.data("x_get", path="/2/dm_events", query='{"max_results": 5}')["data"]) == 2
    assert Charge.objects.get().usd == Decimal("0.03")


def test_a_known_route_says_which_scope_it_lacks(x, db, bot):
    connect(x)
    assert "list.write" in bot.error("x_post", path="/2/lists", body={"name": "A"})["message"]
    assert "list.read" in bot.error("x_get", path="/2/lists/1")["message"]
    assert x.requests == []


def test_raw_is_for_the_admin_profile_alone(x, connected, agent):
    writer = McpAgent("other", toolsets="all")
    assert {"x_get", "x_post", "x_put", "x_delete"}.isdisjoint(writer.tool_names())
    assert writer.error("x_get", path="/2/users/me")["code"] == "permission_denied"
    with pytest.raises(PostdeskError, match="may not"):
        queries.read_raw(agent, connected, "/2/users/me", {})
    with pytest.raises(PostdeskError, match="may not"):
        building.raw_change(agent, connected, "POST", "/2/lists", {}, {"name": "A"})


@pytest.mark.parametrize(
    "path", ["/2/tweets", "/2/Tweets", "/2/tweets/", "/2/lists/../tweets", "/2/oauth2/revoke"]
)
def test_a_refused_write_leaves_no_request_but_a_record(path, x, connected, bot):
    error = bot.error("x_post", path=path, body={"text": "Hello"})
    assert (x.requests, ActionRequest.objects.count()) == ([], 0)
    assert AuditLog.objects.get(action="x_post").error_code == error["code"]


def test_every_raw_write_waits_for_staff_whatever_the_rules_allow(x, scene, connected, bot, reviewer):
    PolicyRule.objects.create(name="Anything goes", effect="allow")
    asked = bot.data("x_put", path=f"/2/lists/{scene.list.id}", body={"name": "Näh"})
    other_admin = McpAgent("other", profile="admin")
    assert "staff" in other_admin.error("approve_request", request_id=asked["request_id"])["message"]
    work()
    assert x.requests == []
    request = requesting.approve(reviewer, asked["request_id"])
    assert request.summary.endswith(f'PUT /2/lists/{scene.list.id}, with body {{"name": "N\\u00e4h"}}')
    work()
    assert (scene.list.name, len(x.requests)) == ("Näh", 1)


def test_a_raw_write_is_no_way_round_a_rule(x, scene, connected, bot):
    PolicyRule.objects.create(name="No likes", effect="deny", action="like")
    PolicyRule.objects.create(name="Be kind", effect="deny", words="idiots")
    like = bot.error("x_post", path=f"/2/users/{x.user.id}/likes", body={"tweet_id": scene.reply.id})
    note = bot.error("x_post", path="/2/notes", body={"info": {"text": "Idiots"}})
    assert ("No likes" in like["message"], "Be kind" in note["message"]) == (True, True)


def test_a_raw_write_is_sent_at_most_once(x, connected, bot, reviewer):
    x.fail("POST", "/2/notes", Drop())
    request = requesting.approve(reviewer, bot.data("x_post", path="/2/notes", body={"a": 1})["request_id"])
    work()
    request.refresh_from_db()
    assert (request.state, len(x.requests)) == ("unconfirmed", 1)


def test_a_raw_delete_of_our_post_waits_and_is_noted_on_its_draft(x, connected, bot, reviewer):
    post_id = bot.data("x_post_tweet", text="Hello")["id"]
    requesting.approve(reviewer, bot.data("x_delete", path=f"/2/tweets/{post_id}")["request_id"])
    work()
    assert x.posts[0].deleted
    assert Part.objects.get().deleted_at
