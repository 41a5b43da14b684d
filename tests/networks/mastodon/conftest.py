import pytest

from tests.support.mastodon import mastodon, mastodon_account  # noqa: F401


@pytest.fixture
def account(mastodon_account):  # noqa: F811
    return mastodon_account


@pytest.fixture(params=[True, False], ids=["key honoured", "key ignored"])
def either_way(request, mastodon):  # noqa: F811
    mastodon.honours_key = request.param
