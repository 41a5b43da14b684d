import pytest

from social.models import Credential
from social.workflow.core.locks import after
from tests.support.oauth import connect


@pytest.fixture
def connected(db, x):
    return connect(x)


@pytest.fixture
def expired(connected, x):
    x.expire_tokens()
    Credential.objects.update(expires_at=after(-1))
    return connected
