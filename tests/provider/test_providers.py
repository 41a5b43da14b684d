"""What every backend must do. X is played by the simulated server, with both kinds of signing in."""

from datetime import UTC, datetime, timedelta

import pytest

from social.contract.auth import BearerToken, OAuth1Keys
from social.contract.content import MediaKind, Poll
from social.contract.faults import Fault
from social.contract.records import Call, NewPost, Page, Paging, Processing
from social.provider.sandbox import SandboxProvider
from tests.provider.support import failure
from tests.support import openapi

UNKNOWN = "1234567890"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


def keys_of(user):
    keys = user.keys
    return OAuth1Keys(keys.api_key, keys.api_secret, keys.access_token, keys.access_secret)


@pytest.fixture(params=["sandbox", "x-oauth1", "x-oauth2-newer-names"])
def sign_in(request, tmp_path, connect):
    if request.param == "sandbox":
        return lambda username: SandboxProvider(tmp_path, username)
    fake = request.getfixturevalue("fake")
    if request.param == "x-oauth1":
        return lambda username: connect(fake.url, keys_of(fake.add_user(username)))
    fake.vocabulary = "post"
    return lambda username: connect(fake.url, BearerToken(fake.grant(fake.add_user(username)).access_token))


@pytest.fixture
def provider(sign_in):
    return sign_in("newsdesk")


def ids(page):
    return [post.id for post in page.items]


def upload_video(provider):
    media_id = provider.begin_upload("video/mp4", MediaKind.VIDEO, 6).media_id
    for index, segment in ((0, b"abc"), (1, b"def"), (1, b"def")):
        provider.append_segment(media_id, index, segment)
    upload = provider.finish_upload(media_id)
    for _ in range(3):
        upload = provider.upload_status(media_id)
    return upload


def test_a_user_is_found_by_name(provider):
    me = provider.me()
    assert (me.username, me.metrics["tweet_count"]) == ("newsdesk", 0)
    assert provider.user_by_username("@NewsDesk").id == me.id
    assert failure(provider.user_by_username, "nobody").fault is Fault.NOT_FOUND


@pytest.mark.parametrize("text", ["Tea & <cake> &amp; 🍰\nhttps://example.com/?a=1&b=2 now", "日本語 + 100%"])
def test_a_post_reads_back_as_it_was_written(provider, text):
    page = provider.post(provider.create_post(NewPost(text)))
    (post,), (author,) = page.items, page.users
    assert (post.text, post.author_id, author.username) == (text, author.id, "newsdesk")
    assert abs(post.created_at - datetime.now(UTC)) < timedelta(minutes=5)
    assert post.metrics["retweet_count"] == 0


def test_replies_quotes_and_polls_are_told_apart(provider):
    first = provider.create_post(NewPost("Which?", poll=Poll(("a", "b"))))
    reply = provider.create_post(NewPost("Reply", reply_to=first))
    quote = provider.create_post(NewPost("Quote", quote_of=first))
    posts = provider.posts([first, reply, quote]).items
    assert [(post.has_poll, post.reply_to, post.quote_of, post.conversation_id) for post in posts] == [
        (True, "", "", first),
        (False, first, "", first),
        (False, "", first, quote),
    ]
    assert ids(provider.timeline(provider.me().id, Paging(), ["replies", "retweets"])) == [quote, first]


@pytest.mark.parametrize(
    ("post", "fault"),
    [
        (NewPost("Hi", reply_to=UNKNOWN), Fault.TARGET_NOT_VISIBLE),
        (NewPost("Hi", media_ids=(UNKNOWN,)), Fault.MEDIA_REFUSED),
        (NewPost(""), Fault.INVALID),
    ],
)
def test_a_refused_post_is_not_made(provider, post, fault):
    assert failure(provider.create_post, post).fault is fault
    assert provider.timeline(provider.me().id, Paging()) == Page()


def test_a_deleted_post_is_gone(provider):
    kept, deleted = provider.create_post(NewPost("Kept")), provider.create_post(NewPost("Deleted"))
    provider.delete_post(deleted)
    assert failure(provider.post, deleted).fault is Fault.NOT_FOUND
    assert failure(provider.delete_post, deleted).fault is Fault.NOT_FOUND
    assert ids(provider.posts([kept, deleted])) == [kept]
    assert [(miss.resource_id, miss.not_found) for miss in provider.posts([deleted]).misses] == [
        (deleted, True)
    ]


@pytest.mark.parametrize("method", ["post", "delete_post"])
def test_an_unknown_id_is_told_from_a_malformed_one(provider, method):
    for unknown in (UNKNOWN, "9" * 19):
        assert failure(getattr(provider, method), unknown).fault is Fault.NOT_FOUND
    for malformed in ("", "1/../2", "١٢٣", "1\n", "9" * 20):
        assert failure(getattr(provider, method), malformed).fault is Fault.INVALID


def test_a_timeline_pages_from_the_newest_post(provider):
    user_id = provider.me().id
    newest_first = [provider.create_post(NewPost(f"Post {number}")) for number in range(7)][::-1]
    first = provider.timeline(user_id, Paging(5))
    second = provider.timeline(user_id, Paging(5, first.next_token))
    assert (ids(first), ids(second), second.next_token) == (newest_first[:5], newest_first[5:], "")
    assert ids(provider.timeline(user_id, Paging(since_id=newest_first[2]))) == newest_first[:2]
    hour_ago = datetime.now(UTC) - timedelta(hours=1)
    assert ids(provider.timeline(user_id, Paging(start_time=hour_ago))) == newest_first
    assert failure(provider.timeline, user_id, Paging(4)).fault is Fault.INVALID


def test_mentions_and_search_bring_their_authors(provider, sign_in):
    user_id, reader = provider.me().id, sign_in("reader")
    before = reader.create_post(NewPost("Earlier"))
    mention = reader.create_post(NewPost("More oolong please, @newsdesk"))
    reader.create_post(NewPost("Not for @newsdesk_two"))
    for page in (provider.mentions(user_id, Paging(since_id=before)), provider.search("oolong", Paging())):
        assert ids(page) == [mention]
        assert [user.username for user in page.users] == ["reader"]


def test_an_uploaded_image_is_attached_without_changing_the_text(provider):
    upload = provider.upload_image(PNG, "image/png")
    assert upload.processing is Processing.SUCCEEDED
    assert upload.expires_after_secs > 0
    provider.set_alt_text(upload.media_id, "A chart")
    (post,) = provider.post(provider.create_post(NewPost("Look", (upload.media_id,)))).items
    assert (post.text, post.media_keys) == ("Look", (upload.media_key,))


def test_a_video_goes_up_in_segments_that_may_be_repeated(provider):
    upload = upload_video(provider)
    assert upload.processing is Processing.SUCCEEDED
    (post,) = provider.post(provider.create_post(NewPost("", (upload.media_id,)))).items
    assert (post.text, post.media_keys) == ("", (upload.media_key,))


def test_an_unfinished_upload_can_be_neither_finished_nor_attached(provider):
    upload = provider.begin_upload("image/gif", MediaKind.GIF, 6)
    assert upload.processing is Processing.PENDING
    provider.append_segment(upload.media_id, 0, b"abc")
    assert failure(provider.create_post, NewPost("Hi", (upload.media_id,))).fault is Fault.MEDIA_REFUSED
    assert failure(provider.finish_upload, upload.media_id).fault is Fault.INVALID


def test_every_request_to_x_matches_its_published_description(fake, connect, observed):
    provider = connect(fake.url, keys_of(fake.user))
    me = provider.me()
    provider.user_by_username(me.username)
    image = provider.upload_image(PNG, "image/png").media_id
    provider.set_alt_text(image, "A chart")
    upload_video(provider)
    first = provider.create_post(NewPost("One", (image,), made_with_ai=True, paid_partnership=True))
    provider.create_post(NewPost("Two", poll=Poll(("a", "b")), reply_to=first))
    provider.create_post(NewPost("Three", quote_of=first, reply_settings="following"))
    provider.post(first)
    provider.posts([first, UNKNOWN])
    hour_ago = datetime.now(UTC) - timedelta(hours=1)
    for paging in (Paging(start_time=hour_ago), Paging(since_id=first, start_time=hour_ago)):
        provider.timeline(me.id, paging, ["replies", "retweets"])
        provider.mentions(me.id, paging)
        provider.search("two OR three", paging)
    provider.call_for_posts(Call("GET", f"/2/users/{me.id}/liked_tweets"))
    provider.call_for_users(Call("GET", f"/2/users/{me.id}/followers"))
    provider.delete_post(first)

    assert len(fake.requests) == len(observed) == 26
    assert observed[0].access_level == "read-write"
    for request in fake.requests:
        openapi.assert_valid_request(request)
