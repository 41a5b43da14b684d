"""Fixtures for every layer. Those that need the database ask for it; use `transactional_db` for threads."""

import gc
from datetime import UTC, datetime

import pytest
import time_machine
from django.contrib.auth.models import Group, User

from social.contract.actors import Profile, system
from social.models import Account, Agent, BilledItem
from social.workflow.accounts import creation, identity
from social.workflow.core.actors import agent_actor, staff_actor
from social.workflow.gateway import environment
from tests.support.browser import browser, console_errors, open_page  # noqa: F401
from tests.support.fake_x import FakeX
from tests.support.groups import trio  # noqa: F401

pytest_plugins = ["tests.support.database_mark", "tests.support.bluesky.fixtures"]


def pytest_collection_finish():
    # Modules and collected tests live to the end, so the garbage collector need not walk them again.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def _own_folders(settings, tmp_path_factory):
    settings.POSTDESK_DATA_DIR = tmp_path_factory.mktemp("data")
    settings.POSTDESK_JOURNAL_DIR = settings.POSTDESK_DATA_DIR / "logs"
    settings.MEDIA_ROOT = settings.POSTDESK_DATA_DIR / "media"
    # No test may reach for the real X, even by mistake.
    settings.POSTDESK_X_API_URL = "http://127.0.0.1:1"
    for name in ("URL", "PLC_URL", "VIDEO_URL"):
        setattr(settings, f"POSTDESK_BLUESKY_{name}", settings.POSTDESK_X_API_URL)


@pytest.fixture(autouse=True)
def oauth1_far_from_its_end():
    """Keeps its warning out of tests of other things, whatever the date. Override it to see the warning."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(environment, "days_left", lambda: 365)
        yield


@pytest.fixture
def x(settings):
    """A fake X that this process talks to. No keys are set."""
    with FakeX() as fake:
        for name, value in fake.env().items():
            if name.startswith("POSTDESK_"):
                setattr(settings, name, value)
        yield fake


@pytest.fixture
def keys(x, settings):
    """The fake user's four keys, as if from the environment."""
    for name, value in x.env().items():
        setattr(settings, name, value)


@pytest.fixture
def account(db, x, keys):
    """The account of those keys, already identified, with no call or charge on record."""
    creation.create_accounts_for_environment()
    account = Account.objects.get(auth_mode="oauth1_user_context")
    identity.identify(system("tests"), account)
    account.charges.all().delete()
    BilledItem.objects.all().delete()
    x.requests.clear()
    return account


@pytest.fixture
def sandbox(db):
    return creation.create_sandbox(system("tests"))


@pytest.fixture
def make_agent(db):
    """An agent's actor. Keywords are fields of its row."""

    def make(name="writer", profile=Profile.WRITE, **fields):
        return agent_actor(Agent.objects.update_or_create(name=name, defaults=fields)[0], Profile(profile))

    return make


@pytest.fixture
def agent(make_agent):
    return make_agent()


@pytest.fixture
def make_user(db):
    """A member of staff in one group: Author, Reviewer or Administrator."""

    def make(group, name=None):
        user = User.objects.create_user(name or group.lower(), password="a password for tests", is_staff=True)
        user.groups.add(Group.objects.get(name=group))
        return user

    return make


@pytest.fixture
def author(make_user):
    return staff_actor(make_user("Author"))


@pytest.fixture
def reviewer(make_user):
    return staff_actor(make_user("Reviewer"))


@pytest.fixture
def administrator(make_user):
    return staff_actor(make_user("Administrator"))


@pytest.fixture
def clock():
    """A ticking clock for us and the fake X: `clock.shift(seconds)`, `clock.move_to(moment)`."""
    with time_machine.travel(datetime(2027, 6, 7, 12, tzinfo=UTC), tick=True) as traveller:
        yield traveller
