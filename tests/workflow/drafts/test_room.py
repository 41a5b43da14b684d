"""Roundabout ways past a budget or a limit."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import Sum

from social.contract.actors import system
from social.contract.content import Content
from social.contract.endpoints import ME
from social.contract.errors import PostdeskError
from social.models import Charge
from social.workflow.accounts import creation
from social.workflow.delivery import claims, immediate, sending
from social.workflow.gateway import calls
from tests.support.drafts import (
    CREATE,
    configure,
    fresh,
    in_thread,
    run_for,
    submitted,
    texts_on,
)
from tests.support.fake_x import Drop, answers
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200


def spent(**which):
    return Charge.objects.filter(**which).aggregate(usd=Sum("usd"))["usd"]


def test_settling_does_not_pay_for_what_was_posted_days_after_the_attempt(agent, account, x, clock):
    configure(account, monthly_budget=1)
    x.fail(*CREATE, Drop(stored=False))
    submitted(agent, account, "Hello")
    work()
    clock.shift(timedelta(days=3))
    for number in range(150):
        x.add_post(x.user, f"By hand {number}")
    run_for(clock, ALL_LOOKS)
    assert spent() <= 1


@pytest.mark.postgresql
def test_an_agents_budget_holds_while_its_other_account_opens_an_attempt(
    transactional_db, make_agent, sandbox
):
    agent = make_agent(monthly_budget=Decimal("0.015"))
    other = creation.create_sandbox(system("tests"), "other")
    claim = claims.take(system("worker"), sandbox.pk, submitted(agent, sandbox, "One").pk)
    once = [lambda: in_thread(lambda: sending.send(claim)).result(30)]

    def between_the_two_reads(execute, sql, *rest):
        result = execute(sql, *rest)
        if once and "SUM(" in sql and '"agent_id" =' in sql:
            once.pop()()
        return result

    with connection.execute_wrapper(between_the_two_reads), suppress(PostdeskError):
        immediate.post_now(agent, other, Content.of("Two"))
    assert not once
    assert spent(agent=agent.id, action="create_post") == Decimal("0.015")


def test_a_read_cannot_take_the_money_of_a_part_that_is_about_to_be_repeated(agent, account, x, monkeypatch):
    configure(account, monthly_budget=Decimal("0.03"))
    x.fail(*CREATE, answers.NOT_VISIBLE, after=1)

    def read(_claim):
        with suppress(PostdeskError):
            calls.call(agent, account, ME, lambda x: x.me())

    monkeypatch.setattr(claims.Claim, "renew", read)
    submitted(agent, account, "One", "Two")
    work()
    assert (texts_on(x), spent()) == (["One", "Two"], Decimal("0.03"))


@pytest.mark.parametrize("limit", [{"daily_limit": 3}, {"monthly_budget": Decimal("0.05")}])
def test_a_thread_that_has_begun_keeps_its_room_while_a_part_is_settled(agent, account, x, clock, limit):
    configure(account, **limit)
    x.fail(*CREATE, Drop(stored=True))
    thread = submitted(agent, account, "One", "Two", "Three")
    submitted(agent, account, "Another")
    run_for(clock, ALL_LOOKS)
    assert fresh(thread).state == "published"
