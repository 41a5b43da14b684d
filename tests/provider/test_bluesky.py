"""What the real server cannot be made to say."""

from datetime import UTC, datetime, timedelta

import pytest

from social.contract.errors import PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.records import Prepared
from social.provider.bluesky import identities, keys, parsing
from social.provider.bluesky.provider import BlueskyProvider
from social.provider.servers import Server
from tests.support.bluesky.loopback import Answer, Loopback, refusal

DID = "did:plc:abc"
URI = f"at://{DID}/app.bsky.feed.post/3kabcdefghijk"
PREPARED = Prepared("3kabcdefghijk", {"text": "One"}, "commit")


class Canned(Loopback):
    def __init__(self, *answers):
        self.answers = list(answers)

    def answer(self, request):
        return self.answers.pop(0)

    @property
    def server(self):
        return Server(self.url, 5, allow_private=True)

    @property
    def provider(self):
        return BlueskyProvider(self.server, DID, "secret-token", video_service=self.server)


def test_keys_sort_by_their_time():
    now = datetime(2027, 6, 7, 12, 0, 0, 123456, tzinfo=UTC)
    assert keys.time_of(keys.new_key(now)) == now
    assert keys.new_key(now) < keys.new_key(now + timedelta(microseconds=1))


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Answer(200, b"<html>"), Fault.NO_ANSWER),
        (Answer(200, {"uri": URI + "x"}), Fault.NO_ANSWER),
        (Answer(307, b"", {"Location": "/elsewhere"}), Fault.NO_ANSWER),
        (refusal(500, "InvalidSwap"), Fault.NO_ANSWER),
        (Answer(403, b"Blocked"), Fault.BLOCKED),
        (refusal(401, "AccountTakedown"), Fault.LOCKED),
        (refusal(400, "Bad secret-token"), Fault.INVALID),
    ],
)
def test_only_a_clear_answer_is_believed(answer, fault):
    with Canned(answer) as canned, pytest.raises(ProviderError) as caught:
        canned.provider.send_prepared(PREPARED)
    assert caught.value.fault is fault
    assert "secret-token" not in caught.value.message


@pytest.mark.parametrize("answer", [Answer(404, b""), refusal(400, "NotFound"), Answer(200, {})])
def test_only_record_not_found_means_that_there_is_no_post(answer):
    with Canned(answer) as canned, pytest.raises(ProviderError):
        canned.provider.find_prepared(PREPARED)


def test_a_handle_that_its_account_does_not_confirm_gets_no_password():
    service = {"id": "#atproto_pds", "serviceEndpoint": "https://pds.example"}
    document = Answer(body={"id": DID, "alsoKnownAs": ["at://other.test"], "service": [service]})
    with Canned(Answer(body={"did": DID}), document) as canned, pytest.raises(PostdeskError, match="confirm"):
        identities.find_home(canned.server, canned.server, "ann.test")


def test_a_strangers_record_may_hold_anything():
    link = {"index": {"byteStart": 1, "byteEnd": 99}, "features": [{"uri": "https://example.com"}]}
    record = {
        "text": "é\x00",
        "facets": [link, 1, {"index": []}],
        "reply": {"parent": "x"},
        "embed": [],
        "createdAt": 1,
    }
    post = parsing.read_post({"uri": URI, "record": record, "likeCount": "many"})
    assert (post.text, post.reply_to, post.metrics, post.created_at.year) == ("é", "", {}, 2023)
    assert parsing.read_post({"uri": "at://x"}) is None
