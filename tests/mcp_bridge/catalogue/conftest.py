import pytest

from social.workflow.accounts import creation
from tests.support.mcp import McpAgent
from tests.support.oauth import connect
from tests.support.scene import ALL_SCOPES, Scene


@pytest.fixture
def scene(x):
    return Scene(x)


@pytest.fixture
def connected(db, x):
    """An account that granted every scope."""
    return connect(x, ALL_SCOPES)


@pytest.fixture
def bot(db):
    return McpAgent(profile="admin", toolsets="all")


@pytest.fixture
def app_only(db, x, settings):
    settings.TWITTER_BEARER_TOKEN = x.app_token
    creation.create_accounts_for_environment()
