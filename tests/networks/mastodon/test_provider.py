"""What the provider makes of answers that a well-behaved server would not give."""

import pytest

from social.contract.content import MediaKind
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.records import NewPost, Paging
from social.provider.mastodon import MastodonProvider, instance
from social.provider.mastodon.client import Client
from social.provider.mastodon.markup import plain_text
from social.provider.servers import Server
from tests.support.drafts import refused
from tests.support.fake_mastodon import Answer, Drop, FakeMastodon, Trickle, answers
from tests.support.mastodon import CREATE, TIMELINE

INSTANCE = ("GET", "/api/v2/instance")


def client_of(mastodon, timeout=30, allow_private=True):
    return Client(Server(mastodon.url, timeout, allow_private), mastodon.user.token)


@pytest.fixture
def provider(mastodon):
    return MastodonProvider(client_of(mastodon), "social.example")


def fault_of(call):
    with pytest.raises(ProviderError) as caught:
        call()
    return caught.value.fault


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Drop(), Fault.NO_ANSWER),
        (answers.UNAVAILABLE, Fault.NO_ANSWER),
        (answers.INTERNAL_ERROR, Fault.NO_ANSWER),
        (Answer(200, {"id": "../1"}), Fault.NO_ANSWER),
        (Answer(200, [1]), Fault.NO_ANSWER),
        (Answer(200, b"[" * 100_000), Fault.NO_ANSWER),
        (answers.GATEWAY_BLOCK, Fault.BLOCKED),
        (answers.OUT_OF_SCOPE, Fault.FORBIDDEN),
        (answers.NO_PARENT, Fault.TARGET_NOT_VISIBLE),
        (answers.rate_limited(), Fault.RATE_LIMITED),
        (Answer(429, None, answers.window(1, 0, 9e9)), Fault.RATE_LIMITED),
        (answers.invalid("Medien 55 nicht gefunden"), Fault.MEDIA_REFUSED),
        (answers.invalid("Der Text ist leer"), Fault.INVALID),
    ],
)
def test_only_a_clear_refusal_counts_as_not_posted(provider, mastodon, answer, fault):
    mastodon.fail(*CREATE, answer)
    assert fault_of(lambda: provider.create_post(NewPost("Hi", ("55",), reply_to="1"))) is fault
    assert len(mastodon.requests) == 1


def test_a_redirect_is_not_followed_and_the_token_is_not_repeated(provider, mastodon):
    with FakeMastodon() as other:
        said = {"error": f"Take {mastodon.user.token} elsewhere"}
        mastodon.fail(*CREATE, Answer(307, said, {"location": other.url + CREATE[1]}))
        with refused(Code.X_UNAVAILABLE, "Take [hidden] elsewhere"):
            provider.create_post(NewPost("Hi"))
        assert other.requests == []


def test_an_answer_that_trickles_meets_the_deadline(mastodon):
    mastodon.fail(*CREATE, Trickle(60))
    hasty = MastodonProvider(client_of(mastodon, timeout=0.5), "social.example")
    assert fault_of(lambda: hasty.create_post(NewPost("Hi"))) is Fault.NO_ANSWER


def test_a_private_address_is_refused_before_anything_is_sent(mastodon):
    server = Server(mastodon.url.replace("http:", "https:"), 30, allow_private=False)
    with refused(Code.API_ERROR, "private or local address"):
        MastodonProvider(Client(server, "token"), "").me()
    assert mastodon.requests == []


def test_a_failed_check_for_spam_does_not_cost_the_id(provider, mastodon):
    mastodon.add_user("ann")
    mastodon.fail("GET", "/api/v1/statuses/{id}", Drop())
    assert provider.create_post(NewPost("@ann Hi")) == mastodon.posts[0].id
    assert len(mastodon.requests) == 2


def test_a_failed_look_up_of_the_target_is_no_doubt_about_the_post(provider, mastodon):
    mastodon.fail("GET", "/api/v2/search", Drop())
    post = NewPost("Hi", reply_to="https://far.example/@bo/1")
    assert fault_of(lambda: provider.create_post(post)) is Fault.NOT_CONNECTED


def test_a_file_that_cannot_be_read_says_so(provider, mastodon):
    def chunks():
        yield b"half"
        raise PostdeskError(Code.FILE_READ_ERROR, "It is damaged.")

    with refused(Code.FILE_READ_ERROR):
        provider.upload_file(chunks(), "image/png", MediaKind.IMAGE, 8, "")
    assert not mastodon.media


@pytest.mark.parametrize("missing", [set(), {"/api/v1/statuses"}], ids=["in batches", "one by one"])
def test_figures_are_read_and_a_deleted_post_is_missed(provider, mastodon, missing):
    mastodon.missing = missing
    posts = [mastodon.add_post(mastodon.user, "Hi", counts={"favourites": 3}) for _ in range(22)]
    posts[1].deleted = True
    page = provider.posts([post.id for post in posts])
    assert [post.metrics["like_count"] for post in page.items] == [3] * 21
    assert [(miss.resource_id, miss.not_found) for miss in page.misses] == [(posts[1].id, True)]
    assert len(mastodon.requests) == (23 if missing else 3)


def test_mentions_are_paged_by_notification_and_bounded_by_post(provider, mastodon):
    bo = mastodon.add_user("bo@far.example")
    ids = [mastodon.add_post(bo, f"@desk {number}").id for number in range(8)][::-1]
    first = provider.mentions("", Paging(5))
    rest = provider.mentions("", Paging(5, first.next_token, since_id=ids[-1]))
    assert [post.id for post in first.items + rest.items] == ids[:-1]
    assert (first.users[0].username, rest.next_token) == ("bo@far.example", "")


def test_a_timeline_with_an_unreadable_post_is_no_evidence(provider, mastodon):
    mastodon.fail(*TIMELINE, Answer(200, [{"id": "1", "account": {"id": "2", "acct": "a b"}}]))
    assert fault_of(lambda: provider.timeline("2", Paging())) is Fault.NO_ANSWER


def test_a_server_is_not_believed_about_anothers_domain_or_absurd_limits(mastodon):
    statuses = {"max_characters": 10**17, "max_media_attachments": -1, "characters_reserved_per_url": "x"}
    mastodon.fail(
        *INSTANCE, Answer(200, {"domain": "other.example", "configuration": {"statuses": statuses}})
    )
    described = instance.describe(client_of(mastodon))
    assert described == instance.Instance(
        mastodon.url.removeprefix("http://"), {"length": 100_000, "lacks": ["quote"]}
    )


def test_snac_is_offered_no_polls(provider, mastodon):
    mastodon.fail(
        *INSTANCE, Answer(200, {"uri": "a.example", "version": "4.0.0 (not true; really snac/2.75)"})
    )
    assert provider.server_limits()["lacks"] == ["quote", "poll"]


def test_an_older_server_is_asked_the_older_way(provider, mastodon):
    mastodon.missing.add(INSTANCE[1])
    limits = provider.server_limits()
    assert (limits["length"], limits["poll_max_minutes"], limits["lacks"]) == (500, 43_829, ["quote"])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>a &amp;lt; b<br />c</p><p>d</p>", "a &lt; b\nc\n\nd"),
        ('<p class="quote-inline">RE: <a href="u">u</a></p><p>Yes</p>', "Yes"),
        ('<a class="u-url mention" href="u">@<span>bo</span></a>!', "@bo@far.example!"),
        ("<![x[ a", "<![x[ a"),
    ],
)
def test_text_from_html(markup, text):
    assert plain_text(markup, {"u": "bo@far.example"}) == text
