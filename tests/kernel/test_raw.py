import re

import pytest

from social.contract.errors import Code, PostdeskError
from social.kernel import raw
from tests.support.openapi import spec


def refusal(method, path, query=None, body=None):
    with pytest.raises(PostdeskError) as caught:
        raw.checked_call(method, path, query or {}, body)
    return caught.value


@pytest.mark.parametrize(
    "path",
    [
        "",
        "/2",
        "/2/",
        "2/users/me",
        "/1.1/statuses/update",
        "/oauth/request_token",
        "/2/../oauth2/token",
        "/2/./tweets",
        "/2/users/../tweets",
        "/2/%2e%2e/oauth2/token",
        "/2/%74weets",
        "/2/users%2f..%2ftweets",
        "/2//tweets",
        "//2/tweets",
        "/2/tweets/",
        "/2/tweets.json",
        "/2/tweets;a=b",
        "/2/tweets?a=b",
        "/2/tweets#a",
        "/2/tweets ",
        "/2/tweets\n",
        "/2/twe\tets",
        "/2/ｔweets",
        "/2\\tweets",
        "/2/users\\..\\tweets",
        "https://example.invalid/2/users/me",
        "//example.invalid/2/users/me",
        "@example.invalid/2/users/me",
        "/2/" + "a" * 200,
    ],
)
def test_a_path_has_one_spelling(path):
    assert {refusal(method, path).code for method in ("GET", "POST", "PUT", "DELETE")} == {Code.INVALID_INPUT}


@pytest.mark.parametrize(
    ("method", "path", "words"),
    [
        ("POST", "/2/oauth2/token", "OAuth"),
        ("GET", "/2/OAuth2/authorize", "OAuth"),
        ("POST", "/2/tweets", "create a post"),
        ("POST", "/2/TWEETS", "create a post"),
        ("PUT", "/2/tweets", "create a post"),
        ("POST", "/2/articles/12/publish", "create a post"),
        ("GET", "/2/tweets/search/Stream", "stream"),
    ],
)
def test_some_endpoints_are_closed(method, path, words):
    error = refusal(method, path)
    assert (error.code, words in error.message) == (Code.PERMISSION_DENIED, True)


def test_every_stream_that_x_describes_is_closed():
    streams = [
        path for path, item in spec()["paths"].items() if item.get("get", {}).get("x-twitter-streaming")
    ]
    assert len(streams) > 10
    assert {refusal("GET", re.sub(r"\{\w+\}", "1", path)).code for path in streams} == {
        Code.PERMISSION_DENIED
    }


@pytest.mark.parametrize(
    "query",
    [
        {"_method": "POST"},
        {"oauth_token": "a"},
        {"access_token": "a"},
        {"a&b": "c"},
        {"ids": {"a": 1}},
        {"ids": None},
        {"ids": 1436278513418522600},
        {"query": "a\0"},
        {"query": "a" * 20_001},
        {"max_results": 101},
        {"max_results": 0},
        {"max_results": "1e3"},
        {"ids": [str(number) for number in range(101)]},
    ],
)
def test_a_bad_query_is_refused(query):
    assert refusal("GET", "/2/users", query).code == Code.INVALID_INPUT


def test_a_body_that_could_not_be_stored_as_given_is_refused():
    deep = {}
    for _ in range(30):
        deep = {"a": deep}
    for body in ({"a": float("nan")}, {"a\0": 1}, {"a": ["\ud83d"]}, deep):
        assert refusal("POST", "/2/lists", body=body).code == Code.INVALID_INPUT


def test_query_values_are_written_as_x_reads_them():
    call = raw.checked_call("GET", "/2/users", {"ids": ["1", 2], "flag": True}, None)
    assert call.query == {"ids": "1,2", "flag": "true"}


@pytest.mark.parametrize(
    ("path", "query", "most"),
    [
        ("/2/users/me", {}, 1),
        ("/2/users/1/followers", {}, 10),
        ("/2/users/1/followers", {"max_results": 40}, 40),
        ("/2/tweets", {"ids": "1,2,3"}, 3),
        ("/2/tweets/counts/all", {"query": "a"}, 1),
        ("/2/dm_events", {"max_results": "7"}, 7),
        ("/2/dm_events", {}, 100),
    ],
)
def test_a_read_is_reckoned_at_the_most_it_can_return(path, query, most):
    assert raw.most_items(raw.checked_call("GET", path, query, None)) == most
