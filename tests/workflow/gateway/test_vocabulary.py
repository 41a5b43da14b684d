import pytest

from social.contract.auth import BearerToken
from social.contract.endpoints import TIMELINE
from social.contract.records import Call, Paging
from social.workflow.gateway import calls, providers
from tests.support.drafts import fresh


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
