import logging
import time
import traceback
from dataclasses import astuple
from datetime import UTC, datetime, timedelta

import pytest

from social.contract.auth import BearerToken
from social.contract.faults import Fault
from social.contract.records import AnswerHeaders, NewPost
from social.provider.x import XProvider
from social.provider.x.remedies import REMEDIES
from tests.provider.support import API, KEYS, failure

TWEETS = f"{API}/2/tweets"
POST = NewPost("Hello")


def problem(detail="", slug="", title="Forbidden", **more):
    kind = f"https://api.twitter.com/2/problems/{slug}" if slug else "about:blank"
    return {"title": title, "detail": detail, "type": kind, **more}


def invalid(message):
    return problem("One or more parameters was invalid.", "invalid-request", errors=[{"message": message}])


def legacy(code):
    return {"errors": [{"code": code, "message": "Something."}]}


def window(prefix, remaining, reset):
    return {f"{prefix}-limit": "100", f"{prefix}-remaining": str(remaining), f"{prefix}-reset": str(reset)}


# Each row is an answer, then one that looks like it and means something else.
LOOK_ALIKES = [
    (
        (400, invalid("Your media IDs are invalid."), "media_refused"),
        (400, invalid("An invalid URL."), "invalid"),
    ),
    (
        (400, invalid("Your Tweet text is too long."), "too_long"),
        (400, invalid("Only provide one of"), "invalid"),
    ),
    ((401, problem(title="Unauthorized"), "unauthorized"), (403, problem(title="Unauthorized"), "forbidden")),
    ((401, legacy(32), "unauthorized"), (429, legacy(88), "rate_limited")),
    ((403, {"code": 89, "message": "Expired."}, "unauthorized"), (403, {"code": 890}, "forbidden")),
    (
        (402, problem("", "credits", "CreditsDepleted"), "no_credits"),
        (403, problem("", "credits", "SpendCapReached"), "spend_cap"),
    ),
    (
        (402, problem("credits depleted", "credits-depleted"), "no_credits"),
        (409, problem("credits"), "refused"),
    ),
    (
        (403, problem("No duplicate content."), "duplicate"),
        (503, problem("No duplicate content."), "no_answer"),
    ),
    (
        (
            403,
            problem("You can only reply to or quote posts where", "not-authorized-for-resource"),
            "restricted",
        ),
        (403, problem("Not yours.", "not-authorized-for-resource"), "forbidden"),
    ),
    (
        (403, problem("You have not been mentioned or otherwise engaged"), "restricted"),
        (403, problem("A Tweet that is deleted or not visible to you."), "target_not_visible"),
    ),
    (
        (403, problem("Use of @mentions is not allowed"), "restricted"),
        (403, problem("No mentions"), "forbidden"),
    ),
    (
        (403, problem("A maximum of one cashtag"), "restricted"),
        (403, problem("A maximum of one"), "forbidden"),
    ),
    (
        (403, problem("Crypto addresses are prohibited"), "restricted"),
        (403, problem("Prohibited"), "forbidden"),
    ),
    ((403, problem("No video longer than 2 minutes"), "restricted"), (403, problem("No video"), "forbidden")),
    (
        (403, problem("You are not permitted to access this feature."), "locked"),
        (403, problem("You are not permitted to perform this action."), "forbidden"),
    ),
    (
        (403, problem("Account temporarily locked."), "locked"),
        (403, problem("Replies are locked."), "forbidden"),
    ),
    ((403, problem("", "user-suspended"), "locked"), (404, problem("", "resource-not-found"), "not_found")),
    (
        (403, problem("", "client-forbidden", reason="client-not-enrolled"), "not_enrolled"),
        (403, problem("duplicate content", "client-forbidden"), "duplicate"),
    ),
    (
        (403, problem("", "oauth1-permissions"), "read_only_keys"),
        (403, problem("", "unsupported-authentication"), "wrong_token_kind"),
    ),
    (
        (429, problem("", "usage-capped", "UsageCapExceeded"), "usage_capped"),
        (429, problem("", "rate-limit-exceeded", "Too Many Requests"), "rate_limited"),
    ),
    ((408, problem(), "no_answer"), (413, problem(), "refused")),
]


@pytest.mark.parametrize("pair", LOOK_ALIKES, ids=lambda pair: f"{pair[0][2]}-{pair[1][2]}")
def test_an_error_is_told_from_its_look_alike(mocked, http, pair):
    for status, body, fault in pair:
        http.post(TWEETS, status=status, json=body)
        error = failure(mocked.create_post, POST)
        assert (error.fault, error.status) == (fault, status)
        assert error.message.endswith(REMEDIES[error.fault])
    assert len(http.calls) == 2


@pytest.mark.parametrize("body", ["", "<html>Oops</html>", '"words"', "[1]", '{"errors": [1], "detail": {}}'])
@pytest.mark.parametrize(
    ("status", "fault"), [(201, "no_answer"), (403, "blocked"), (404, "not_found"), (502, "no_answer")]
)
def test_an_odd_body_is_classified_by_its_status(mocked, http, status, fault, body):
    http.post(TWEETS, status=status, body=body)
    assert failure(mocked.create_post, POST).fault == fault


@pytest.mark.parametrize(
    "body", [{"data": {}}, {"data": {"id": "abc"}}, {"errors": [problem("Gone", "resource-not-found")]}]
)
def test_a_successful_create_without_an_id_has_an_unknown_outcome(mocked, http, body):
    http.post(TWEETS, status=201, json=body)
    assert failure(mocked.create_post, POST).fault is Fault.NO_ANSWER


def test_a_redirect_is_not_followed(mocked, http):
    http.post(TWEETS, status=307, headers={"Location": TWEETS})
    assert failure(mocked.create_post, POST).fault is Fault.NO_ANSWER
    assert len(http.calls) == 1


@pytest.mark.parametrize(("data", "fault"), [({"deleted": False}, "not_found"), ({}, "no_answer")])
def test_a_delete_counts_only_if_x_confirms_it(mocked, http, data, fault):
    http.delete(f"{TWEETS}/1", json={"data": data})
    assert failure(mocked.delete_post, "1").fault == fault


def test_the_message_has_x_words_then_the_remedy(mocked, http):
    body = problem("Wrong permissions", "oauth1-permissions")
    http.post(TWEETS, status=403, json=body, headers={"x-transaction-id": "abc123"})
    error = failure(mocked.create_post, POST)
    assert error.message.index("Wrong permissions.") < error.message.index("regenerate the access token")
    assert error.transaction_id == "abc123"


def test_x_words_are_bounded_and_storable(mocked, http):
    http.post(TWEETS, status=403, json=problem("a\x00b\ud800\n" * 5000))
    message = failure(mocked.create_post, POST).message
    assert "ab\ufffd ab" in message
    assert len(message.encode()) < 1000


@pytest.mark.parametrize(("left", "wait"), [((0, 0, 5), 5000), ((0, 5, 5), 600), ((5, 5, 5), None)])
def test_a_429_waits_for_the_latest_exhausted_window(mocked, http, observed, left, wait):
    now = int(time.time())
    headers = (
        window("x-rate-limit", left[0], now + 600)
        | window("x-user-limit-24hour", left[1], now + 5000)
        | window("x-app-limit-24hour", left[2], now + 9000)
    )
    http.post(TWEETS, status=429, headers=headers)
    assert failure(mocked.create_post, POST).retry_at == (wait and datetime.fromtimestamp(now + wait, UTC))
    seen = {window.family: window.remaining for window in observed[0].windows}
    assert seen == dict(zip(("15min", "user_24h", "app_24h"), left, strict=True))


@pytest.mark.parametrize("reset", ["soon", "-1", "1.5", "9" * 13, "9" * 5000, ""])
def test_garbage_headers_are_ignored(mocked, http, observed, reset):
    http.post(TWEETS, status=429, headers=window("x-rate-limit", 0, reset) | {"x-access-level": "<b>"})
    assert failure(mocked.create_post, POST).retry_at is None
    assert observed == [AnswerHeaders()]


def test_a_usage_cap_waits_by_its_period(mocked, http):
    for period in ("Daily", "Monthly"):
        http.post(TWEETS, status=429, json=problem("", "usage-capped", period=period))
    start = datetime.now(UTC)
    daily, monthly = (failure(mocked.create_post, POST).retry_at for _ in range(2))
    assert (daily.hour, daily.minute) == (0, 0)
    assert start < daily <= monthly
    assert monthly >= start + timedelta(days=1)


def test_a_failing_observer_does_not_lose_the_new_id(http):
    http.post(TWEETS, status=201, json={"data": {"id": "7"}})
    assert XProvider(KEYS, base_url=API, timeout=20, observe=lambda headers: 1 / 0).create_post(POST) == "7"


@pytest.mark.parametrize("auth", [KEYS, BearerToken("marked%2Fbearer")])
@pytest.mark.parametrize("status", [200, 401])
def test_secrets_reach_no_error_or_log_even_when_x_echoes_them(connect, http, caplog, auth, status):
    for name in ("", "tweepy", "oauthlib", "requests_oauthlib"):
        caplog.set_level(logging.DEBUG, name)
    echo = " ".join(astuple(auth))
    http.post(TWEETS, status=status, json=problem(f"Bad {echo}"), headers={"x-transaction-id": echo})
    provider = connect(API, auth)
    error = failure(provider.create_post, POST)
    assert "Bad [hidden]" in error.message
    assert "marked" not in f"{traceback.format_exception(error)}{vars(error)}{provider!r}{caplog.text}"


def test_a_token_with_a_line_break_is_refused_unsent_and_unquoted(connect, http):
    error = failure(connect(API, BearerToken("marked-token\n")).me)
    assert (error.fault, error.__context__, len(http.calls)) == (Fault.UNAUTHORIZED, None, 0)
    assert "marked" not in error.message
