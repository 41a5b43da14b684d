from datetime import timedelta

import pytest

from social.contract.content import Content
from social.models import Draft
from social.workflow.drafts import crowding, describing, forecasts, review
from tests.support.drafts import later, submitted
from tests.support.worker import work


@pytest.mark.parametrize(("minutes", "warns"), [(-6, False), (-5, True), (0, True), (4, True), (6, False)])
def test_a_dry_run_and_a_description_warn_alike(agent, account, minutes, warns):
    at = later(days=1)
    first, when = submitted(agent, account, "First", when=at), at + timedelta(minutes=minutes)
    foreseen = forecasts.dry_run(agent, account, Content.of("Second"), when=when).warnings
    assert describing.describe(submitted(agent, account, "Second", when=when))["warnings"] == foreseen
    assert any(f"five minutes of this one: draft {first.pk}," in each for each in foreseen) == warns


def test_itself_the_cancelled_and_other_accounts_do_not_count(agent, account, sandbox):
    at = later(days=1)
    submitted(agent, sandbox, "Elsewhere", when=at)
    review.cancel(agent, submitted(agent, account, "Dropped", when=at).pk)
    assert describing.describe(submitted(agent, account, "Alone", when=at))["warnings"] == []


def test_a_post_with_no_time_is_compared_with_what_just_went_out(agent, account, clock):
    submitted(agent, account, "Out")
    work()
    assert crowding.warnings(account, None)
    clock.shift(6 * 60)
    assert crowding.warnings(account, None) == []


def test_a_batch_of_far_apart_drafts_takes_one_query(account, django_assert_num_queries):
    times = [later(days=2 * number + 1) for number in range(499)]
    drafts = Draft.objects.bulk_create(Draft(account=account, due_at=at) for at in [*times, times[-1]])
    with django_assert_num_queries(1):
        found = crowding.warnings_by_draft(drafts)
    assert [draft for draft in drafts if found[draft.pk]] == drafts[-2:]
