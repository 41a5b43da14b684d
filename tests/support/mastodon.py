"""Fixtures for a fake Mastodon server and an account on it. Import `mastodon` with `mastodon_account`."""

import pytest

from social.contract.actors import system
from social.workflow.manage import mastodon_sign_in
from tests.support.fake_mastodon import FakeMastodon

CREATE = ("POST", "/api/v1/statuses")
TIMELINE = ("GET", "/api/v1/accounts/{id}/statuses")
SOURCE = ("GET", "/api/v1/statuses/{id}/source")
UPLOAD = ("POST", "/api/v2/media")


@pytest.fixture
def mastodon(settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    with FakeMastodon() as server:
        yield server


@pytest.fixture
def mastodon_account(db, mastodon):
    return connected(mastodon)


def connected(server, user=None):
    """Connects or reconnects the user, with no call on record."""
    account = mastodon_sign_in.with_token(system("tests"), server.url, (user or server.user).token).account
    server.requests.clear()
    return account
