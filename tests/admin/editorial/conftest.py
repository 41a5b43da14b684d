from dataclasses import replace

import pytest

from social.contract.content import Content
from social.models import Account
from social.workflow.drafts import writing
from tests.support.fake_x import Drop
from tests.support.staff import client_of
from tests.support.worker import work


@pytest.fixture
def desk(reviewer):
    return client_of(reviewer)


@pytest.fixture
def waiting(account, make_agent):
    """Makes a draft that waits for review. Other keywords are options of its content."""
    agent = make_agent("watched", always_review=True)

    def make(*texts, when=None, **options):
        return writing.create(agent, account, replace(Content.of(*texts), **options), when=when, submit=True)

    make.agent = agent
    return make


@pytest.fixture
def sent(account, agent):
    """Makes a draft that the worker has tried to send."""

    def make(*texts, by=agent):
        draft = writing.create(by, account, Content.of(*texts), submit=True)
        work()
        draft.refresh_from_db()
        return draft

    return make


@pytest.fixture
def unconfirmed(x, sent):
    """Makes a draft whose answer was lost."""

    def make(*, stored):
        x.fail("POST", "/2/tweets", Drop(stored=stored))
        return sent("Did it land?")

    return make


@pytest.fixture
def in_berlin(account):
    Account.objects.update(time_zone="Europe/Berlin")
    account.refresh_from_db()
