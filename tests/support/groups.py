"""Sandboxes of the three networks, and groups of drafts for them."""

import pytest

from social.contract.actors import system
from social.contract.content import Content
from social.models import Draft
from social.workflow.accounts import creation
from social.workflow.drafts import groups


@pytest.fixture
def trio(db):
    """X, Bluesky and Mastodon."""
    return [creation.create_sandbox(system("tests"), network=name) for name in ("x", "bluesky", "mastodon")]


def members(accounts, text="Open day"):
    return [groups.Member(account, Content.of(text)) for account in accounts]


def group_of(actor, accounts, text="Open day", **options):
    return groups.create(actor, members(accounts, text), **options)


def states():
    return list(Draft.objects.order_by("pk").values_list("state", flat=True))
