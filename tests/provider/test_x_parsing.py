from datetime import UTC, datetime

import pytest

from social.contract.faults import Fault
from social.contract.records import Miss, Page, Paging, Post, Processing
from social.provider.x.text import written_text
from tests.provider.support import API, failure

TIMELINE = f"{API}/2/users/1/tweets"


def miss(slug, post_id="9"):
    return {"type": f"https://api.x.com/2/problems/{slug}", "resource_id": post_id, "detail": "No."}


@pytest.mark.parametrize(
    ("note", "references", "reposts"),
    [("note_tweet", "referenced_tweets", "retweet_count"), ("note_post", "referenced_posts", "repost_count")],
)
def test_a_post_reads_the_same_in_both_vocabularies(mocked, http, note, references, reposts):
    link = {"url": "https://t.co/a", "expanded_url": "https://example.com"}
    data = {
        "id": "5",
        "text": "Cut…",
        "created_at": "2026-01-02T03:04:05.000Z",
        "author_id": "1",
        "conversation_id": "2",
        "attachments": {"media_keys": ["3_8"], "poll_ids": ["6"]},
        note: {"text": "Whole https://t.co/a", "entities": {"urls": [link]}},
        references: [{"type": "replied_to", "id": "3"}, {"type": "quoted", "id": "4"}],
        "public_metrics": {reposts: 2, "like_count": None},
    }
    http.get(TIMELINE, json={"data": [data], "meta": {"next_token": "more"}})
    post = Post(
        "5",
        "Whole https://example.com",
        datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC),
        author_id="1",
        conversation_id="2",
        reply_to="3",
        quote_of="4",
        media_keys=("3_8",),
        has_poll=True,
        metrics={"retweet_count": 2},
    )
    assert mocked.timeline("1", Paging()) == Page((post,), "more")


@pytest.mark.parametrize(
    ("returned", "written"),
    [
        ("a &amp; &lt;b&gt; &amp;lt; &copy;", "a & <b> &lt; &copy;"),
        ("https://t.co/a, https://t.co/ab", "https://example.com/?a&amp;b, https://t.co/ab"),
        ("Look https://t.co/pic", "Look"),
        ("https://t.co/pic", ""),
        ("a\x00b\ud83d", "ab\ufffd"),
    ],
)
def test_text_comes_back_as_it_was_written(returned, written):
    urls = [
        {"url": "https://t.co/a", "expanded_url": "https://example.com/?a&amp;b"},
        {"url": "https://t.co/pic", "expanded_url": "https://x.com/a/status/1/photo/1", "media_key": "3_1"},
    ]
    assert written_text({"text": returned, "entities": {"urls": urls}}) == written


def test_fields_of_the_wrong_type_read_as_absent(mocked, http):
    fields = ("text", "created_at", "entities", "attachments", "referenced_tweets", "public_metrics")
    http.get(TIMELINE, json={"data": [{"id": "5", **dict.fromkeys(fields, 3)}], "includes": [], "meta": 1})
    assert mocked.timeline("1", Paging()) == Page((Post("5", ""),))


def test_an_empty_page_keeps_its_token(mocked, http):
    http.get(TIMELINE, json={"meta": {"result_count": 0, "next_token": "more"}})
    assert mocked.timeline("1", Paging()) == Page(next_token="more")


@pytest.mark.parametrize(
    "body", [{}, {"meta": {"result_count": 2}}, {"data": [{"text": "x"}]}, {"data": "x"}]
)
def test_a_garbled_page_does_not_pass_for_an_empty_one(mocked, http, body):
    http.get(TIMELINE, json=body)
    assert failure(mocked.timeline, "1", Paging()).fault is Fault.NO_ANSWER


@pytest.mark.parametrize(
    ("slug", "fault"),
    [
        ("resource-not-found", Fault.NOT_FOUND),
        ("not-authorized-for-resource", Fault.TARGET_NOT_VISIBLE),
        ("resource-unavailable", Fault.TARGET_NOT_VISIBLE),
        ("not-authorized-for-field", Fault.FORBIDDEN),
        ("usage-capped", Fault.USAGE_CAPPED),
    ],
)
def test_a_200_that_holds_only_errors_is_a_fault(mocked, http, slug, fault):
    http.get(f"{API}/2/tweets/9", json={"errors": [miss(slug)]})
    assert failure(mocked.post, "9").fault is fault


@pytest.mark.parametrize("found", [{}, {"data": [{"id": "7", "text": "Here"}]}])
def test_posts_that_cannot_be_returned_are_misses(mocked, http, found):
    errors = [miss("resource-not-found", "8"), miss("not-authorized-for-resource")]
    http.get(f"{API}/2/tweets", json={**found, "errors": errors})
    page = mocked.posts(["7", "8", "9"])
    assert page.misses == (Miss("8", "No.", True), Miss("9", "No.", False))
    assert len(page.items) == len(found)


def test_a_user_keeps_the_older_name_for_the_post_count(mocked, http):
    data = {
        "id": "1",
        "username": "desk",
        "subscription_type": "Premium",
        "public_metrics": {"post_count": 4},
    }
    http.get(f"{API}/2/users/me", json={"data": data})
    user = mocked.me()
    assert (user.metrics, user.subscription_type) == ({"tweet_count": 4}, "Premium")


@pytest.mark.parametrize(
    ("info", "expected"),
    [
        (None, (Processing.SUCCEEDED, 0, "")),
        ({"state": "in_progress", "check_after_secs": 5}, (Processing.PENDING, 5, "")),
        (
            {"state": "failed", "error": {"name": "Bad", "message": "Codec"}},
            (Processing.FAILED, 0, "Bad: Codec"),
        ),
    ],
)
def test_an_upload_tells_how_far_processing_is(mocked, http, info, expected):
    http.get(f"{API}/2/media/upload", json={"data": {"id": "1", "processing_info": info}})
    upload = mocked.upload_status("1")
    assert (upload.processing, upload.check_after_secs, upload.error) == expected
