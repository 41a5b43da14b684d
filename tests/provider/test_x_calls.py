import json
from datetime import datetime

import pytest

from social.contract.content import Poll
from social.contract.faults import Fault
from social.contract.records import Call, NewPost, Paging
from tests.provider.support import API, failure


@pytest.mark.parametrize(
    ("post", "body"),
    [
        (NewPost("Hi"), {"text": "Hi"}),
        (NewPost("", ("1",), made_with_ai=True), {"media": {"media_ids": ["1"]}, "made_with_ai": True}),
        (
            NewPost("Hi", poll=Poll(("a", "b"), 5), reply_to="2"),
            {
                "text": "Hi",
                "poll": {"options": ["a", "b"], "duration_minutes": 5},
                "reply": {"in_reply_to_tweet_id": "2"},
            },
        ),
        (
            NewPost("Hi", quote_of="3", reply_settings="following", paid_partnership=True),
            {"text": "Hi", "quote_tweet_id": "3", "reply_settings": "following", "paid_partnership": True},
        ),
    ],
)
def test_only_the_options_that_are_set_are_sent(mocked, http, post, body):
    http.post(f"{API}/2/tweets", status=201, json={"data": {"id": "7"}})
    mocked.create_post(post)
    assert json.loads(http.calls[0].request.body) == body


def test_a_timeline_is_asked_for_in_utc_and_without_billable_expansions(mocked, http):
    http.get(f"{API}/2/users/1/tweets", json={"meta": {"result_count": 0}})
    mocked.timeline("1", Paging(start_time=datetime.fromisoformat("2026-01-02T05:00:00.9+02:00")))
    query = http.calls[0].request.params
    assert set(query) == {"max_results", "start_time", "tweet.fields"}
    assert query["start_time"] == "2026-01-02T03:00:00Z"


@pytest.mark.parametrize(
    "path",
    [
        "/1.1/users",
        "2/users",
        "/2/",
        "/2/../1.1/users",
        "/2/%2e%2e/users",
        "/2/a/..;/b",
        "/2//users",
        "/2/a\\..\\b",
        "/2/users?a=b",
        "/2/users#a",
        "/2/users\n",
        "/2/OAuth2/token",
        "//other.invalid/2/users",
        "@other.invalid/2/users",
        "https://other.invalid/2/users",
    ],
)
def test_a_path_that_is_not_plainly_under_the_api_is_refused_unsent(mocked, http, path):
    for method in (mocked.call, mocked.call_for_posts, mocked.call_for_users):
        assert failure(method, Call("GET", path)).fault is Fault.INVALID
    assert not http.calls


def test_a_query_that_cannot_be_encoded_is_refused_unsent(mocked, http):
    assert failure(mocked.search, "\ud800", Paging()).fault is Fault.INVALID
    assert not http.calls


def test_a_call_returns_the_json_as_it_came_unless_it_holds_only_errors(mocked, http):
    body = {"data": {"updated": True}, "errors": [{"detail": "Partly"}]}
    http.put(f"{API}/2/lists/1", json=body)
    http.put(f"{API}/2/lists/1", json={"errors": body["errors"]})
    call = Call("PUT", "/2/lists/1", body={"name": "News"})
    assert mocked.call(call) == body
    assert failure(mocked.call, call).fault is Fault.NOT_FOUND


@pytest.mark.parametrize("data", [{"id": "1"}, [{"id": "1"}]])
@pytest.mark.parametrize("method", ["call_for_posts", "call_for_users"])
def test_one_object_and_a_list_both_make_a_page(mocked, http, method, data):
    http.get(f"{API}/2/things", json={"data": data})
    page = getattr(mocked, method)(Call("GET", "/2/things", {"max_results": "5"}))
    assert [item.id for item in page.items] == ["1"]
    assert {"max_results", "user.fields"} <= set(http.calls[0].request.params)
