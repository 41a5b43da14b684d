import pytest

from social.contract.auth import BearerToken
from social.contract.endpoints import TIMELINE
from social.contract.records import Call, Paging
from social.workflow.gateway import calls, providers
from tests.support.drafts import fresh
from tests.support.fake_x import answers


@pytest.fixture
def read(agent, account):
    """Each read loads the account anew, as another process would."""
    return lambda request: calls.call(agent, fresh(account), TIMELINE, request)


def test_the_names_that_x_takes_are_remembered_until_it_changes_its_mind(read, x):
    first = x.add_post(x.user, "One")
    x.add_post(x.user, "Two", reply_to=first.id)
    for refused in ("tweet", "post"):
        x.refused_vocabulary = refused
        x.requests.clear()
        for _ in range(2):
            page = read(lambda provider: provider.timeline(x.user.id, Paging()))
            assert (page.items[0].reply_to, page.items[0].author_id, page.users) == (first.id, x.user.id, ())
        assert [request.status for request in x.requests] == [400, 200, 200]


@pytest.mark.parametrize(("kind", "field"), [("list", "owner_id"), ("space", "creator_id")])
def test_the_owner_of_a_list_or_space_is_asked_for_as_an_expansion(x, kind, field):
    x.refused_vocabulary = "tweet"
    record = getattr(x, f"add_{kind}")(x.user, "Ours")
    call = Call("GET", f"/2/{kind}s/{record.id}", {f"{kind}.fields": f"id,{field}"})
    provider = providers.x_provider(BearerToken(x.app_token), lambda _: None, names := set())
    assert [provider.call(call)["data"][field] for _ in range(2)] == [x.user.id] * 2
    assert ([request.status for request in x.requests], names) == ([400, 200, 200], {kind})


def test_a_raw_read_with_mixed_names_does_not_move_the_account_to_the_dearer_ones(read, account, x):
    post, refusal = x.add_post(x.user, "One"), "The `tweet.fields` value [note_post] is not one of [id]"
    x.fail("GET", "/2/tweets", answers.invalid_request(refusal, {"tweet.fields": ["note_post"]}))
    call = Call("GET", "/2/tweets", {"ids": post.id, "tweet.fields": "note_post"})
    assert read(lambda provider: provider.call(call))["data"][0]["id"] == post.id
    assert fresh(account).newer_names == []
