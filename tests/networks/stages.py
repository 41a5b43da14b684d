"""What the contract tests run on. A new backend adds a fixture for its `Stage`, and a row to `STAGES`."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from social.contract.actors import system
from social.contract.records import NewPost
from social.models import Account
from social.provider.sandbox import SandboxProvider
from social.workflow.accounts import creation, identity
from tests.support.fake_mastodon import FakeMastodon
from tests.support.mastodon import connected

# The name of a fixture, and the marks of its tests.
STAGES = [
    pytest.param("x_stage", id="x"),
    pytest.param("bluesky_stage", id="bluesky", marks=pytest.mark.pds),
    pytest.param("x_sandbox_stage", id="x-sandbox"),
    pytest.param("bluesky_sandbox_stage", id="bluesky-sandbox"),
    pytest.param("mastodon_sandbox_stage", id="mastodon-sandbox"),
    pytest.param("mastodon_stage", id="mastodon"),
    pytest.param("keyless_mastodon_stage", id="mastodon-keyless"),
]


@dataclass
class Stage:
    account: Account  # connected and identified
    stranger_posts: Callable[[str], str]  # someone else posts this text; returns its id


@pytest.fixture
def x_stage(account, x):
    stranger = x.add_user("stranger")
    return Stage(account, lambda text: x.add_post(stranger, text).id)


@pytest.fixture
def bluesky_stage(bluesky, appview):
    _, did = appview.stranger("stranger")

    def post(text):
        return appview.post_by(did, text, notifies="mention" if f"@{bluesky.handle}" in text else "")["uri"]

    return Stage(bluesky, post)


def _sandbox_stage(network):
    @pytest.fixture
    def stage(db, settings):
        account = creation.create_sandbox(system("tests"), network=network)
        identity.identify(system("tests"), account)
        stranger = SandboxProvider(settings.POSTDESK_DATA_DIR / "sandbox", "stranger")
        return Stage(account, lambda text: stranger.create_post(NewPost(text)))

    return stage


x_sandbox_stage = _sandbox_stage("x")
bluesky_sandbox_stage = _sandbox_stage("bluesky")
mastodon_sandbox_stage = _sandbox_stage("mastodon")


def _mastodon_stage(honours_key):
    @pytest.fixture
    def stage(db, settings):
        settings.POSTDESK_ALLOW_PRIVATE_URLS = True
        with FakeMastodon(honours_key) as server:
            stranger = server.add_user("stranger@far.example")
            yield Stage(connected(server), lambda text: server.add_post(stranger, text).id)

    return stage


mastodon_stage = _mastodon_stage(honours_key=True)
keyless_mastodon_stage = _mastodon_stage(honours_key=False)
