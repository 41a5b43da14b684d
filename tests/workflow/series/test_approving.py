from datetime import date

import pytest

from social.contract.errors import Code
from social.models import Alert, AuditLog, PolicyRule, Series
from social.workflow.series import approving, editing
from social.workflow.series.choices import Choices, Repeat
from social.workflow.series.describing import outlooks
from social.workflow.series.editing import Plan
from tests.support.drafts import configure, fresh, refused, submitted
from tests.support.series import drafts_of, make_series, states_of

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def pending(sandbox, agent):
    configure(sandbox, review_mode="all")
    return make_series(agent, sandbox, rule="FREQ=WEEKLY")


def test_the_reviewer_approves_it_once(pending, reviewer):
    assert (pending.state, drafts_of(pending)) == ("pending", [])
    series = approving.approve(reviewer, pending.pk, seen=pending.content_hash)
    assert [(each.state, each.approved_by) for each in drafts_of(series)] == [
        ("scheduled", reviewer.label)
    ] * 2
    assert Alert.objects.get().path == f"/admin/social/series/{series.pk}/change/"
    rows = AuditLog.objects.filter(object_type="series").order_by("pk")
    assert list(rows.values_list("verb", "approval_status")) == [
        ("create_series", "not_required"),
        ("submit", "pending"),
        ("approve_series", "approved"),
    ]


def test_approval_is_refused_if_it_changed_meanwhile(pending, agent, reviewer):
    editing.update(agent, pending.pk, Plan(rule="FREQ=DAILY"), submit=True)
    with refused(Code.INVALID_INPUT, "changed after you opened it"):
        approving.approve(reviewer, pending.pk, seen=pending.content_hash)
    assert (fresh(pending).state, Alert.objects.count()) == ("pending", 1)


@pytest.mark.parametrize(
    "change",
    [Plan(texts=["New"]), Plan(rule="FREQ=DAILY"), Plan(start="2027-06-08T10:00"), Plan(until="2028-01-01")],
)
def test_a_change_withdraws_the_approval_and_cancels_what_is_unsent(change, pending, agent, reviewer):
    approving.approve(reviewer, pending.pk)
    series = editing.update(agent, pending.pk, change)
    assert (series.state, series.approved_by, states_of(series)) == ("draft", "", ["cancelled"] * 2)


def test_saving_it_unchanged_withdraws_nothing(pending, agent, reviewer):
    approving.approve(reviewer, pending.pk)
    same = Plan(["One", "Two"], "freq=weekly;interval=1", "2027-06-08T09:00Z", "")
    assert states_of(editing.update(agent, pending.pk, same, submit=True)) == ["scheduled"] * 2


def test_who_may_approve(pending, sandbox, author, reviewer, administrator, make_agent):
    for actor in (author, make_agent("boss", "admin")):
        with refused(Code.PERMISSION_DENIED):
            approving.approve(actor, pending.pk)
    configure(sandbox, second_person=True)
    editing.update(reviewer, pending.pk, Plan(texts=["Mine now"]), submit=True)
    with refused(Code.PERMISSION_DENIED, "someone else"):
        approving.approve(reviewer, pending.pk)
    assert approving.approve(administrator, pending.pk).state == "active"


def test_only_its_author_or_a_reviewer_changes_it(pending, make_agent):
    other = make_agent("other")
    with refused(Code.PERMISSION_DENIED):
        editing.update(other, pending.pk, Plan(texts=["Mine"]))
    with refused(Code.PERMISSION_DENIED):
        editing.end(other, pending.pk)
    with refused(Code.PERMISSION_DENIED, "that account"):
        editing.end(make_agent("boss", "admin", all_accounts=False), pending.pk)


def test_review_cannot_be_shed(sandbox, agent):
    series = make_series(agent, sandbox, review=True)
    assert editing.update(agent, series.pk, Plan(texts=["New"]), submit=True).state == "pending"
    assert submitted(agent, sandbox, "New").state == "pending"


def test_asking_for_review_stops_one_that_policy_approved(sandbox, agent):
    series = editing.update(agent, make_series(agent, sandbox, rule="FREQ=WEEKLY").pk, Plan(), review=True)
    assert (series.state, states_of(series)) == ("pending", ["cancelled"] * 2)


def test_what_a_reviewer_rejected_or_ended_waits_everywhere(sandbox, agent, reviewer):
    rejected = approving.reject(reviewer, make_series(agent, sandbox, "Bold", review=True).pk, "No")
    assert rejected.reason == "Rejected by reviewer: No"
    assert editing.update(agent, rejected.pk, Plan(), submit=True).state == "pending"
    editing.end(reviewer, make_series(agent, sandbox, "Stale", rule="FREQ=YEARLY").pk)
    assert make_series(agent, sandbox, "Fine", "stale!").state == "pending"


def test_a_refusal_leaves_nothing_behind_and_loses_nothing(sandbox, agent):
    PolicyRule.objects.create(name="No sales", effect="deny", words="sale")
    with refused(Code.POLICY_ERROR, "Text 2"):
        make_series(agent, sandbox, "Fine", "Sale")
    with refused(Code.TWEET_TOO_LONG, "Text 1"):
        make_series(agent, sandbox, "x" * 281, "Fine")
    with refused(Code.INVALID_INPUT, "no date left"):
        make_series(agent, sandbox, until="2027-06-07")
    assert not Series.objects.exists()
    series = make_series(agent, sandbox, rule="FREQ=YEARLY")
    with refused(Code.POLICY_ERROR):
        editing.update(agent, series.pk, Plan(texts=["Sale"]), submit=True)
    with refused(Code.DUPLICATE_TWEET, str(series)):
        make_series(agent, sandbox, rule="FREQ=YEARLY")
    assert (fresh(series).state, states_of(series)) == ("active", ["scheduled"])


def test_a_start_in_the_past_only_anchors_the_rule(sandbox, agent):
    series = make_series(agent, sandbox, rule="FREQ=WEEKLY", start="2027-01-04T09:00")
    assert [str(draft.series_day) for draft in drafts_of(series)] == ["2027-06-14", "2027-06-21"]


@pytest.mark.parametrize(
    ("rule", "posts"), [("FREQ=DAILY", 365 / 12), ("FREQ=MONTHLY", 1), ("FREQ=DAILY;COUNT=3", 3)]
)
def test_the_monthly_cost(rule, posts, sandbox, agent):
    series = make_series(agent, sandbox, rule=rule, start="2028-06-08T09:00", submit=False)
    assert float(outlooks([series])[0].monthly_cost) == pytest.approx(0.015 * posts, rel=0.01)


@pytest.mark.parametrize(
    ("rule", "repeat"),
    [
        ("FREQ=DAILY;INTERVAL=2;COUNT=5", Repeat.DAILY),
        ("FREQ=WEEKLY;BYDAY=MO,TH", Repeat.WEEKLY),
        ("FREQ=MONTHLY", Repeat.MONTHLY),
        ("FREQ=MONTHLY;BYDAY=2TU", Repeat.NTH_WEEKDAY),
        ("FREQ=MONTHLY;BYDAY=-1TU", Repeat.LAST_WEEKDAY),
        ("FREQ=MONTHLY;BYMONTHDAY=-1", Repeat.LAST_DAY),
        ("FREQ=YEARLY", Repeat.YEARLY),
        ("FREQ=MONTHLY;BYMONTHDAY=1,15", Repeat.OTHER),
    ],
)
def test_a_rule_survives_the_plain_choices(rule, repeat):
    chosen = Choices.of(rule, date(2027, 6, 8))
    assert (chosen.repeat, chosen.as_rule(date(2027, 6, 8))) == (repeat, rule)
