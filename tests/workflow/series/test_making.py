from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from social import api
from social.contract.content import Content
from social.contract.endpoints import CREATE_POST
from social.contract.errors import Code
from social.models import Agent, Alert, AuditLog, Charge, Draft, PolicyRule, Series, Stamp
from social.workflow.accounts import creation
from social.workflow.delivery import holds
from social.workflow.drafts import describing, review, scheduling, writing
from social.workflow.install import installation
from social.workflow.manage import configuration, pausing
from social.workflow.series import approving, editing, making
from social.workflow.series.describing import outlooks
from social.workflow.worker import tasks
from tests.support.drafts import CREATE, configure, fresh, later, refused, submitted, texts_on, together
from tests.support.fake_x import Drop
from tests.support.series import drafts_of, make_series, states_of
from tests.support.worker import take_tasks, work

pytestmark = pytest.mark.usefixtures("clock")
WEEKLY, THRICE = "FREQ=WEEKLY", "FREQ=DAILY;COUNT=3"


def june(day, hour=9, minute=0):
    return datetime(2027, 6, 1, hour, minute, tzinfo=UTC) + timedelta(days=day - 1)


def work_at(clock, *moments):
    for moment in moments:
        clock.move_to(moment + timedelta(seconds=1))
        work()


def published(series):
    return [(each.parts.get().text, each.scheduled_for) for each in drafts_of(series, state="published")]


def test_occurrences_become_drafts_fourteen_days_ahead_and_texts_take_turns(sandbox, agent, clock):
    series = make_series(agent, sandbox, "One", "Two", "Three")
    drafts = drafts_of(series)
    assert [draft.scheduled_for for draft in drafts] == [june(day) for day in range(8, 22)]
    assert [draft.parts.get().text for draft in drafts[:4]] == ["One", "Two", "Three", "One"]
    assert {(draft.state, draft.author, draft.payer_id) for draft in drafts} == {
        ("scheduled", "agent:writer", agent.id)
    }
    assert describing.describe(drafts[0])["series_id"] == series.pk
    work_at(clock, june(8), june(8, 10))
    assert (published(series), drafts_of(series)[14].scheduled_for) == ([("One", june(8))], june(22))
    assert Charge.objects.get(action=CREATE_POST.name).agent_id == agent.id


@pytest.mark.parametrize("network", ["bluesky", "mastodon"])
def test_it_runs_on_other_networks_for_nothing(network, administrator, clock):
    account = creation.create_sandbox(administrator, network=network)
    series = make_series(administrator, account, "One", rule=WEEKLY)
    assert (outlooks([series])[0].monthly_cost, outlooks([series])[0].warnings) == (0, [])
    work_at(clock, june(8))
    assert published(series) == [("One", june(8))]


def test_occurrences_are_repeats_of_others_but_not_of_each_other(sandbox, agent):
    outsider = submitted(agent, sandbox, "same!", when=june(10, 20))
    series = make_series(agent, sandbox, "Same", rule=THRICE)
    first, second, third = drafts_of(series)
    assert states_of(series) == ["scheduled", "scheduled", "held"]
    assert (third.error_code, str(outsider) in third.reason) == (Code.DUPLICATE_TWEET, True)
    assert scheduling.schedule(agent, second.pk, june(8, 12)).state == "scheduled"
    with refused(Code.DUPLICATE_TWEET, str(first)):
        submitted(agent, sandbox, "Same", when=june(8, 1))
    assert states_of(make_series(agent, sandbox, "Same", rule=WEEKLY, until="2027-06-08")) == ["held"]


def test_an_occurrence_that_may_be_live_does_not_stop_later_ones(x, account, agent, reviewer, clock):
    series = make_series(agent, account, "Same", rule=WEEKLY)
    x.fail(*CREATE, Drop(stored=False))
    work_at(clock, june(8), june(8, 9, 1))
    assert states_of(series) == ["unconfirmed", "scheduled", "scheduled"]
    editing.end(agent, series.pk)
    assert states_of(series) == ["unconfirmed", "cancelled", "cancelled"]


def test_a_deny_rule_holds_an_occurrence_once_and_says_why(sandbox, agent, reviewer, clock):
    series = make_series(agent, sandbox, "Fine", "Sale", rule=WEEKLY, start="2027-06-29T09:00", review=True)
    approving.approve(reviewer, series.pk)
    PolicyRule.objects.create(name="No sales", effect="deny", words="sale")
    work_at(clock, june(22), june(22, 10))
    making.top_up(series.pk)
    held = drafts_of(series)[1]
    assert (states_of(series), "No sales" in held.reason) == (["scheduled", "held"], True)
    assert Alert.objects.filter(kind="held").count() == 1
    assert "will not go out" in outlooks([fresh(series)])[0].warnings[-1]
    PolicyRule.objects.all().delete()
    assert scheduling.resume(reviewer, held.pk).state == "scheduled"


def test_a_deny_rule_also_stops_an_occurrence_that_is_made_already(sandbox, agent, reviewer, clock):
    series = approving.approve(reviewer, make_series(agent, sandbox, "Sale", rule=WEEKLY, review=True).pk)
    PolicyRule.objects.create(name="No sales", effect="deny", words="sale")
    work_at(clock, june(8))
    first = drafts_of(series)[0]
    assert (first.state, "No sales" in first.reason) == ("pending", True)


def test_the_budget_and_the_daily_limit_judge_each(sandbox, make_agent, author, clock):
    agent = make_agent(monthly_budget=Decimal("0.02"), hourly_limit=1)
    series = make_series(agent, sandbox, rule=THRICE)
    with refused(Code.RATE_LIMITED):
        make_series(agent, sandbox, "Another")
    work_at(clock, june(8), june(9))
    assert states_of(series) == ["published", "held", "scheduled"]
    assert drafts_of(series)[1].error_code == Code.BUDGET_EXCEEDED
    configure(sandbox, daily_limit=1)
    clock.move_to(june(10, 8))
    submitted(author, sandbox, "Takes the day's one post")
    work_at(clock, june(10, 8), june(10))
    assert "limit of 1" in drafts_of(series)[2].reason
    assert len(drafts_of(series)) == 3


def test_cancelling_or_editing_one_touches_only_that_one(sandbox, agent, reviewer, clock):
    series = make_series(agent, sandbox, "Same", rule="FREQ=DAILY;INTERVAL=5")
    first, second, _ = drafts_of(series)
    review.cancel(reviewer, first.pk)
    writing.edit(reviewer, second.pk, Content.of("Edited"))
    work_at(clock, june(9))
    assert states_of(series) == ["cancelled", "draft", "scheduled", "scheduled"]
    assert fresh(series).state == "active"
    review.cancel(reviewer, second.pk)
    assert submitted(agent, sandbox, "Edited").state == "pending"


def test_a_date_that_a_reviewer_cancelled_does_not_come_back_another_way(sandbox, agent, reviewer):
    series = make_series(agent, sandbox, "Sale", rule=WEEKLY)
    review.cancel(reviewer, drafts_of(series)[0].pk)
    assert editing.update(agent, series.pk, editing.Plan(until="2027-12-01"), submit=True).state == "active"
    editing.end(agent, series.pk)
    assert make_series(agent, sandbox, "Sale", rule=WEEKLY).state == "pending"
    assert submitted(agent, sandbox, "Sale", when=june(8)).state == "pending"


def test_a_change_remakes_neither_what_people_touched_nor_a_day_that_has_had_its_post(
    sandbox, agent, reviewer, clock
):
    series = make_series(agent, sandbox, rule="FREQ=DAILY;COUNT=4")
    _, cancelled, edited, plain = drafts_of(series)
    review.cancel(reviewer, cancelled.pk)
    writing.edit(reviewer, edited.pk, Content.of("Edited"))
    work_at(clock, june(8))
    editing.update(agent, series.pk, editing.Plan(start="2027-06-08T10:00"), submit=True)
    (new,) = drafts_of(series, state="scheduled")
    assert (new.scheduled_for, new.parts.get().text) == (june(11, 10), "Two")
    writing.edit(agent, plain.pk, Content.of("Two"), reopen=True)
    with refused(Code.DUPLICATE_TWEET):
        review.submit(agent, plain.pk)


def test_downtime_makes_no_backlog(sandbox, agent, clock):
    series = make_series(agent, sandbox, rule=WEEKLY)
    work_at(clock, june(30), june(30, 10))
    assert states_of(series) == ["held", "held", "scheduled", "scheduled"]
    assert drafts_of(series)[2].scheduled_for == june(36)
    assert "2 dates" in AuditLog.objects.get(verb="skip_dates").note


@pytest.mark.parametrize("reviewed", [False, True])
def test_disabling_its_agent_stops_it(reviewed, sandbox, agent, administrator, clock):
    series = make_series(agent, sandbox, rule=WEEKLY, review=reviewed)
    if reviewed:
        approving.approve(administrator, series.pk)
    configuration.save(administrator, disabled(agent), ["disabled"])
    work()
    assert (fresh(series).state, "was disabled" in fresh(series).reason) == ("pending", True)
    assert states_of(series) == ["cancelled", "cancelled"]
    approving.approve(administrator, series.pk)  # staff take it over
    work_at(clock, june(8))
    assert published(series) == [("One", june(8))]


def disabled(agent):
    row = Agent.objects.get(pk=agent.id)
    row.disabled = True
    return row


def test_a_disabled_agent_is_noticed_at_the_last_moment_too(sandbox, agent, reviewer, clock):
    series = approving.approve(reviewer, make_series(agent, sandbox, rule=WEEKLY, review=True).pk)
    Agent.objects.update(disabled=True)
    work_at(clock, june(8))
    assert (fresh(series).state, states_of(series)) == ("pending", ["cancelled", "cancelled"])


def test_a_stricter_rule_asks_for_one_review_of_the_whole(sandbox, agent, administrator):
    series = make_series(agent, sandbox, rule=THRICE)
    configuration.save(administrator, PolicyRule(name="Check twos", words="two"))
    work()
    assert (fresh(series).state, set(states_of(series))) == ("pending", {"cancelled"})


def test_a_paused_account_gets_no_new_drafts_and_goes_on_when_resumed(sandbox, agent, reviewer, clock):
    series = make_series(agent, sandbox, rule=WEEKLY)
    holds.pause(reviewer, sandbox.pk)
    work_at(clock, june(23))
    assert states_of(series) == ["held", "held"]
    pausing.resume(reviewer, sandbox.pk)
    work()
    assert states_of(series) == ["held", "held", "scheduled", "scheduled"]


def test_an_archived_account_gets_none(sandbox, agent, clock):
    series = make_series(agent, sandbox, start="2027-07-01T09:00")
    configure(sandbox, archived=True)
    work_at(clock, june(20))
    assert (drafts_of(series), "archived" in outlooks([fresh(series)])[0].warnings[0]) == ([], True)


def test_it_keeps_its_zone_until_it_is_given_its_start_again(sandbox, agent, clock):
    series = make_series(agent, sandbox, rule=WEEKLY)
    configure(sandbox, time_zone="America/New_York")
    work_at(clock, june(8), june(8, 10))
    assert drafts_of(series)[-1].scheduled_for == june(22)
    assert "keeps to UTC" in outlooks([fresh(series)])[0].warnings[0]
    editing.update(agent, series.pk, editing.Plan(start="2027-06-08T09:00"), submit=True)
    assert [draft.scheduled_for for draft in drafts_of(series, state="scheduled")] == [june(15, 13)]


def restore(reviewer, account):
    Stamp.objects.update_or_create(pk=1, defaults={"place": "elsewhere"})
    installation.prepare()
    work()
    pausing.resume(reviewer, account.pk)
    work()


def test_a_restore_posts_no_occurrence_twice_and_the_series_goes_on(x, account, agent, reviewer, clock):
    series = make_series(agent, account, rule=WEEKLY)
    for day, text in ((8, "One"), (15, "Two"), (22, "One")):  # the original's; the backup has two of them
        clock.move_to(june(day) + timedelta(seconds=2))
        x.add_post(x.user, text)
    clock.move_to(june(22, 9, 10))
    restore(reviewer, account)
    assert texts_on(x) == ["One", "Two", "One"]
    assert states_of(series) == ["published", "published", "scheduled", "scheduled"]


def test_a_restore_gives_a_post_to_the_occurrence_whose_time_it_has(x, account, agent, reviewer, clock):
    series = make_series(agent, account, "Same", rule=THRICE)
    clock.move_to(june(9) + timedelta(seconds=2))  # the original skipped the 8th
    x.add_post(x.user, "Same")
    clock.move_to(june(9, 9, 20))
    restore(reviewer, account)
    assert (states_of(series), x.calls(*CREATE)) == (["held", "published", "scheduled"], [])


def test_a_restore_holds_an_occurrence_that_may_have_gone_out_early(x, account, agent, reviewer, clock):
    series = make_series(agent, account, "Same", rule=WEEKLY, start="2027-06-29T09:00")
    clock.move_to(june(20))
    x.add_post(x.user, "Same")
    restore(reviewer, account)
    work_at(clock, june(22))
    assert states_of(series) == ["held", "scheduled"]


def test_it_can_be_ended_when_one_occurrence_follows_another(sandbox, agent):
    series = make_series(agent, sandbox, rule=THRICE)
    first, second, _ = drafts_of(series)
    api.submit(agent, api.set_terms(agent, second.pk, after_draft_id=first.pk).pk)
    editing.end(agent, series.pk)
    assert states_of(series) == ["cancelled"] * 3


def test_topping_up_gives_way_to_a_post_that_is_due(sandbox, agent, clock):
    first, second = (make_series(agent, sandbox, text, start="2027-07-01T09:00") for text in "AB")
    clock.move_to(june(20, 12))
    post = submitted(agent, sandbox, "Now")
    send, top_up = take_tasks()
    top_up()
    assert (first.drafts.count() + second.drafts.count(), fresh(post).state) == (1, "queued")
    send()
    work_at(clock, later(seconds=2))
    assert (first.drafts.count(), second.drafts.count()) == (4, 4)


def test_a_lost_task_costs_one_lease(sandbox, agent, clock):
    series = make_series(agent, sandbox, rule=WEEKLY, start="2027-07-01T09:00")
    clock.move_to(june(20))
    assert (len(take_tasks()), take_tasks()) == (1, [])
    work_at(clock, later(minutes=2))
    assert states_of(series) == ["scheduled"]


def test_two_workers_make_no_doubles(transactional_db, sandbox, agent, clock):
    series = make_series(agent, sandbox, start="2027-07-01T09:00")
    clock.move_to(june(22, 12))
    together(*[lambda: tasks.top_up_series(series.pk)] * 2, lambda: making.top_up(series.pk))
    assert [draft.scheduled_for for draft in drafts_of(series)] == [june(day) for day in range(31, 37)]
    assert [draft.parts.get().text for draft in drafts_of(series)] == ["One", "Two"] * 3


def test_ending_while_a_worker_tops_up_leaves_nothing_to_go(transactional_db, sandbox, agent, clock):
    series = make_series(agent, sandbox, start="2027-07-01T09:00")
    clock.move_to(june(22, 12))
    together(lambda: making.top_up(series.pk), lambda: editing.end(agent, series.pk))
    assert (Series.objects.get().state, Draft.objects.exclude(state="cancelled").count()) == ("ended", 0)
