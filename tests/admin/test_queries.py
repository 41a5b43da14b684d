"""How much the pages ask of the database."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django import forms
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest_django.asserts import assertHTMLEqual

from social.admin.setup.long_select import LongSelect
from social.contract.inbox import MentionState
from social.models import Account, Attempt, Charge, Draft, TwoStepRequirement
from social.workflow.drafts import room
from social.workflow.gateway import spend
from social.workflow.inbox import mentions
from tests.support.staff import client_of

HOME, ONLY_THE_FRAME = "/admin/", "/admin/session/"


def queries(client, path):
    with CaptureQueriesContext(connection) as made:
        assert client.get(path).status_code == 200
    return len(made)


def busy_account(number):
    """It has spent, reserved and posted in step with its number, and has rows that must not count."""
    account = Account.objects.create(handle=f"busy{number}", auth_mode="sandbox", daily_limit=100)
    long_ago = timezone.now() - timedelta(days=40)
    draft = Draft.objects.create(
        account=account, state="scheduled", reserved=Decimal("0.015") * number, reserved_posts=1
    )
    Charge.objects.bulk_create(
        [Charge(account=account, usd=number), Charge(account=account, usd=7, at=long_ago)]
    )
    attempts = [{"outcome": "posted"}] * (number % 4) + [
        {"outcome": "unknown"},
        {"outcome": "not_posted"},
        {"outcome": "posted", "started_at": long_ago},
    ]
    Attempt.objects.bulk_create(Attempt(account=account, draft=draft, **each) for each in attempts)
    return account


def test_the_frame_asks_each_thing_once(administrator, sandbox):
    assert queries(client_of(administrator), ONLY_THE_FRAME) <= 10


def test_a_second_step_is_still_asked_for_on_the_next_request(administrator):
    client = client_of(administrator)
    assert client.get(HOME).status_code == 200
    TwoStepRequirement.objects.create(pk=1)
    assert client.get(HOME).status_code == 302


def test_home_asks_no_more_for_fifty_accounts_than_for_one(administrator):
    client = client_of(administrator)
    busy_account(1)
    for_one = queries(client, HOME)
    for number in range(2, 51):
        busy_account(number)
    assert queries(client, HOME) == for_one <= 27


def test_home_shows_the_figures_that_bind_each_account(administrator, sandbox):
    for number in (1, 2):
        busy_account(number)
    shown = {each.account: each for each in client_of(administrator).get(HOME).context["accounts"]}
    assert sorted((each.budget.spent, each.posts_today) for each in shown.values()) == [
        (0, 0),
        (Decimal("1.015"), 2),
        (Decimal("2.03"), 3),
    ]
    for account, summary in shown.items():
        assert summary.budget == spend.account_budget(account)
        assert summary.posts_today == len(room.recent_posts(account))


@pytest.mark.sqlite  # PostgreSQL plans by the size of its tables
def test_the_inbox_finds_answers_without_walking_the_drafts(administrator, sandbox):
    plan = mentions.listed(administrator, [sandbox], MentionState.OPEN).explain()
    assert "reply_to=?" in plan


def test_a_long_menu_is_drawn_as_django_draws_it():
    choices, attrs = [("UTC", "UTC"), ('"><b>', "<i>")], {"id": "zone", "disabled": True}
    ours, theirs = (kind(choices=choices).render("zone", "UTC", attrs) for kind in (LongSelect, forms.Select))
    assertHTMLEqual(ours, theirs)
