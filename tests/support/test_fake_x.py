"""The fake X keeps the promises that other tests lean on."""

import base64
import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
import requests
from requests_oauthlib import OAuth1

from tests.support import openapi
from tests.support.fake_x import Drop, FakeX, Gate, Hang, Late, Trickle, answers
from tests.support.fake_x.endpoints.consent import KNOWN_SCOPES
from tests.support.fake_x.routing import ROUTES

CALLBACK = "http://127.0.0.1/callback/"
PNG = b"\x89PNG\r\n\x1a\n pixels\r\n"
# The credit balance is newer than the description.
DESCRIBED_ROUTES = [route for route in ROUTES if route.auth and route.template != "/2/usage/credits"]


@pytest.fixture
def x():
    with FakeX() as fake:
        yield fake


def call(x, method, path, *, keys=None, token=None, **options):
    keys = keys or x.user.keys
    if token:
        options["headers"] = {"Authorization": f"Bearer {token}"}
    elif "auth" not in options:
        options["auth"] = OAuth1(
            keys.api_key, keys.api_secret, keys.access_token, keys.access_secret, decoding=None
        )
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, x.url + path, **{"timeout": 30, **options})


def post(x, text, **body):
    return call(x, "POST", "/2/tweets", json={"text": text, **body})


def timeline(x, **query):
    return call(x, "GET", f"/2/users/{x.user.id}/tweets", params=query).json()


def ask_for_tokens(x, **form):
    return call(x, "POST", "/2/oauth2/token", data=form, auth=(x.client_id, x.client_secret))


def test_signatures_are_checked(x):
    old_keys = x.user.keys
    assert call(x, "GET", "/2/tweets/search/recent", params={"query": "é +~* a&b"}).status_code == 200
    wrong_secret = OAuth1(old_keys.api_key, old_keys.api_secret, old_keys.access_token, "wrong")
    assert call(x, "GET", "/2/users/me", auth=wrong_secret).status_code == 401
    x.new_keys(x.user)
    assert call(x, "GET", "/2/users/me", keys=old_keys).status_code == 401


def test_weak_credentials_cannot_post(x):
    reader = x.add_user("reader", access_level="read")
    narrow = x.grant(x.user, ["tweet.read", "users.read"])
    for credentials in [{"keys": reader.keys}, {"token": x.app_token}, {"token": narrow.access_token}]:
        assert call(x, "POST", "/2/tweets", json={"text": "Hello"}, **credentials).status_code == 403
    assert x.posts == []


@pytest.mark.parametrize(
    ("text", "body", "status"),
    [
        ("👨‍👩‍👧‍👦" * 140, {}, 201),
        ("a" * 256 + " https://example.com/" + "b" * 99, {}, 201),
        ("語" * 141, {}, 400),
        (" ", {}, 400),
        ("Hello", {"scheduled_at": "tomorrow"}, 400),
        ("Hello", {"poll": {"options": ["One"], "duration_minutes": 5}}, 400),
        ("Hello", {"media": {"media_ids": ["1"]}}, 400),
        ("Hello", {"reply": {"in_reply_to_tweet_id": "1"}}, 403),
    ],
    ids=["emoji", "link", "long", "blank", "unknown key", "poll", "media", "reply"],
)
def test_posts_are_held_to_the_rules(x, text, body, status):
    assert post(x, text, **body).status_code == status
    assert len(x.posts) == (status == 201)


def test_duplicates_are_refused_unless_accepted(x):
    assert [post(x, "Hello").status_code for _ in range(2)] == [201, 403]
    x.accept_duplicates = True
    assert post(x, "Hello").status_code == 201


def test_text_comes_back_rewritten(x):
    question = x.add_post(x.add_user("asker"), "Where?")
    post(x, "Q&A at example.com/qa.", reply={"in_reply_to_tweet_id": question.id})
    [shown] = timeline(x, **{"tweet.fields": "entities"})["data"]
    [link] = shown["entities"]["urls"]
    assert shown["text"] == f"@asker Q&amp;A at {link['url']}."
    assert link["expanded_url"] == "http://example.com/qa"
    assert "created_at" not in shown


def test_a_long_post_is_whole_only_in_its_note(x):
    x.user.subscription_type, x.vocabulary = "Premium", "post"
    text = "word " * 99 + "end"
    post(x, text)
    [shown] = timeline(x, **{"tweet.fields": "note_tweet"})["data"]
    assert len(shown["text"]) <= 280
    assert shown["note_post"]["text"] == text


def test_timelines_page_newest_first(x):
    assert timeline(x) == {"meta": {"result_count": 0}}
    ids = [x.add_post(x.user, f"Post {number}").id for number in range(7)]
    first = timeline(x, max_results=5)
    x.add_post(x.user, "Meanwhile")
    second = timeline(x, max_results=5, pagination_token=first["meta"]["next_token"])
    assert [shown["id"] for shown in first["data"] + second["data"]] == ids[::-1]
    assert "next_token" not in second["meta"]


@pytest.mark.parametrize(
    ("fault", "stored"),
    [(Drop(), False), (Hang(0.01), False), (Drop(stored=True), True), (Late(0, then=Drop()), True)],
)
def test_a_lost_answer_may_hide_a_stored_post(x, fault, stored):
    x.fail("POST", "/2/tweets", fault)
    with pytest.raises(requests.ConnectionError):
        post(x, "Hello")
    assert [stored_post.answered for stored_post in x.posts] == ([False] if stored else [])


def test_faults_take_their_turns(x):
    x.fail("POST", "/2/tweets", answers.CREDITS_DEPLETED, times=2, after=1)
    x.fail("POST", "/2/tweets", answers.UNAVAILABLE.after_storing())
    x.fail("POST", "/2/tweets", Trickle(0.1))
    assert [post(x, f"Post {number}").status_code for number in range(6)] == [201, 402, 402, 503, 201, 201]
    assert [stored.answered for stored in x.posts] == [True, False, True, True]


def test_a_late_post_exists_but_is_not_on_the_timeline(x):
    x.fail("POST", "/2/tweets", Late(600))
    post_id = post(x, "Hello").json()["data"]["id"]
    assert "data" not in timeline(x)
    assert call(x, "GET", f"/2/tweets/{post_id}").json()["data"]["text"] == "Hello"


def test_a_gate_holds_a_request_until_released(x):
    gate = x.fail("POST", "/2/tweets", Gate())
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(post, x, "Hello")
        assert gate.arrived.wait(30)
        assert x.posts == []
        gate.release()
        assert sending.result().status_code == 201


def test_a_rate_window_ends_in_429(x):
    x.limit("POST", "/2/tweets", remaining=1, reset_in=600)
    last, refused = post(x, "One"), post(x, "Two")
    assert (last.status_code, last.headers["x-rate-limit-remaining"], refused.status_code) == (201, "0", 429)


@pytest.mark.parametrize(("verifier", "statuses"), [("v" * 43, [200, 400]), ("w" * 43, [400, 400])])
def test_a_code_works_once_and_only_with_its_verifier(x, verifier, statuses):
    query = {
        "response_type": "code",
        "client_id": x.client_id,
        "redirect_uri": CALLBACK,
        "scope": "tweet.read users.read",
        "state": "abc",
        "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(b"v" * 43).digest()).rstrip(b"="),
        "code_challenge_method": "S256",
    }
    assert "Authorize app" in call(x, "GET", "/i/oauth2/authorize", params=query, auth=None).text
    returned = dict(parse_qsl(urlsplit(x.consent(f"{x.authorize_url}?{urlencode(query)}")).query))
    assert returned["state"] == "abc"
    form = {"code": returned["code"], "redirect_uri": CALLBACK, "code_verifier": verifier}
    assert [ask_for_tokens(x, grant_type="authorization_code", **form).status_code for _ in "12"] == statuses


def test_a_refresh_token_works_once_even_in_a_race(x):
    grant = x.grant(x.user)
    x.expire_tokens()
    assert call(x, "GET", "/2/users/me", token=grant.access_token).status_code == 401
    form = {"grant_type": "refresh_token", "refresh_token": grant.refresh_token}
    with ThreadPoolExecutor(8) as pool:
        [winner] = [one.json() for one in pool.map(lambda _: ask_for_tokens(x, **form), range(8)) if one.ok]
    assert call(x, "GET", "/2/users/me", token=winner["access_token"]).status_code == 200
    call(
        x,
        "POST",
        "/2/oauth2/revoke",
        data={"token": winner["refresh_token"]},
        auth=(x.client_id, x.client_secret),
    )
    assert call(x, "GET", "/2/users/me", token=winner["access_token"]).status_code == 401


def test_an_image_can_be_posted_until_it_expires(x):
    uploaded = call(
        x, "POST", "/2/media/upload", files={"media": PNG}, data={"media_category": "tweet_image"}
    )
    media = {"media_ids": [uploaded.json()["data"]["id"]]}
    assert x.media[media["media_ids"][0]].sha256 == hashlib.sha256(PNG).hexdigest()
    assert post(x, "One", media=media).json()["data"]["text"].startswith("One https://t.co/")
    x.expire_media()
    assert post(x, "Two", media=media).status_code == 400
    openapi.assert_valid_request(x.requests[0])


def test_a_video_can_be_posted_once_it_is_whole_and_processed(x):
    x.processing = ["pending", "succeeded"]
    start = {"media_type": "video/mp4", "total_bytes": 6, "media_category": "tweet_video"}
    media_id = call(x, "POST", "/2/media/upload/initialize", json=start).json()["data"]["id"]
    path = f"/2/media/upload/{media_id}"
    for index, segment, status in [
        (1, b"def", 200),
        (0, b"abc", 200),
        (0, b"abc", 200),
        (2, bytes(5 << 20), 413),
    ]:
        sent = call(x, "POST", f"{path}/append", files={"media": segment}, data={"segment_index": index})
        assert sent.status_code == status
    assert call(x, "POST", f"{path}/finalize").json()["data"]["processing_info"]["state"] == "pending"
    assert post(x, "Early", media={"media_ids": [media_id]}).status_code == 400
    call(x, "GET", "/2/media/upload", params={"media_id": media_id})
    assert post(x, "Ready", media={"media_ids": [media_id]}).status_code == 201
    assert x.media[media_id].sha256 == hashlib.sha256(b"abcdef").hexdigest()
    for request in x.requests:
        openapi.assert_valid_request(request)


def test_scopes_and_kinds_of_authentication_are_those_that_x_describes():
    kinds = {"OAuth2UserToken": "oauth2", "UserToken": "oauth1", "BearerToken": "app"}
    for route in DESCRIBED_ROUTES:
        options = openapi.operation(route.method, route.template)["security"]
        security = {kinds[scheme]: set(scopes) for option in options for scheme, scopes in option.items()}
        assert (route.auth, route.scopes) == (security.keys(), security["oauth2"]), route.template


def test_answers_have_the_shapes_that_x_describes(x):
    x.vocabulary = "post"
    token, other = x.grant(x.user, KNOWN_SCOPES).access_token, x.add_user("other")
    first = x.add_post(x.user, "Hello")
    reply = x.add_post(other, "Hello #back example.com", reply_to=first.id, quote_of=first.id)
    own_list, space = x.add_list(x.user, "News"), x.add_space(x.user, "Hello", post_ids=[first.id])
    ids = {"users": x.user.id, "tweets": reply.id, "lists": own_list.id, "spaces": space.id}
    values = {"tweet_id": reply.id, "list_id": own_list.id, "space_id": space.id, "hidden": True}
    values |= {"user_id": other.id, "target_user_id": other.id, "user_ids": x.user.id}
    values |= {"username": "other", "usernames": "other", "query": "hello", "name": "Friends"}
    skipped = ("/2/media", "POST /2/tweets", "DELETE /2/tweets")
    routes = [
        one for one in DESCRIBED_ROUTES if not any(s in f"{one.method} {one.template}" for s in skipped)
    ]
    order = ["POST", "PUT", "GET", "DELETE"]
    for route in sorted(routes, key=lambda one: (order.index(one.method), -len(one.template))):
        described = openapi.operation(route.method, route.template)
        values["id"] = values["ids"] = ids[re.match(r"/2/(\w+)", route.template)[1]]
        query = {
            one["name"]: values[one["name"]] for one in described["parameters"] if _is_required_query(one)
        }
        content = described.get("requestBody", {}).get("content", {}).get("application/json")
        body = content and {
            key: values[key] for key in openapi.resolve(content["schema"]).get("required", ["name"])
        }
        answer = call(x, route.method, route.template.format(**values), token=token, params=query, json=body)
        openapi.assert_valid_request(x.requests[-1])
        assert answer.ok, (route.template, answer.text)
        assert "errors" not in answer.json(), route.template
        schema = described["responses"][str(answer.status_code)]["content"]["application/json"]["schema"]
        openapi.assert_matches(answer.json(), schema, route.template)


def _is_required_query(parameter):
    return parameter["in"] == "query" and parameter.get("required")


@pytest.mark.parametrize(
    ("method", "path", "options"),
    [
        ("GET", "/2/nothing", {}),
        ("GET", "/2/tweets/abc", {}),
        ("GET", "/2/tweets", {}),
        ("GET", "/2/tweets/1", {"params": {"tweet.fields": "colour"}}),
        ("GET", "/2/users/1/tweets", {"params": {"max_results": 4}}),
        ("GET", "/2/users/me", {"params": {"page": 2}}),
        ("POST", "/2/tweets", {"json": {"text": "Hello", "reply_settings": "everyone"}}),
    ],
)
def test_the_description_catches_bad_requests(x, method, path, options):
    call(x, method, path, **options)
    with pytest.raises(AssertionError):
        openapi.assert_valid_request(x.requests[0])


def test_the_guides_names_are_valid_too(x):
    timeline(
        x, expansions="referenced_tweets.id", **{"tweet.fields": "author_id,note_tweet,referenced_tweets"}
    )
    openapi.assert_valid_request(x.requests[0])
