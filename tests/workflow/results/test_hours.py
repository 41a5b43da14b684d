from datetime import UTC, datetime, timedelta

import pytest

from social.models import Draft, Slot
from social.workflow.results import hours
from tests.support.drafts import configure
from tests.support.results import real, with_a_good_hour


def test_slots_are_in_the_accounts_zone_across_a_clock_change_and_new(clock, author, sandbox):
    clock.move_to(datetime(2027, 4, 25, tzinfo=UTC))
    configure(sandbox, time_zone="America/New_York")
    with_a_good_hour(sandbox)
    Slot.objects.create(account=sandbox, weekday=1, time="09:30")
    found = hours.suggest(author, sandbox).as_data()
    assert [(each["hour"], each["posts"]) for each in found["hours"]] == [(9, 24)]
    assert (found["slots"], found["measure"], found["why_none"]) == (["Thursday 09:00"], "impressions", None)


def test_a_network_without_views_is_judged_by_what_it_counts(clock, author):
    sky = real("bluesky", "a.bsky.example")
    with_a_good_hour(sky)
    found = hours.suggest(author, sky)
    assert (found.measure, found.finding.hours[0].median) == ("likes, reposts and replies", 32)


@pytest.mark.parametrize("unfit", [{"age": timedelta(hours=23)}, {"reply_to": "1"}, {"index": 1}], ids=str)
def test_early_figures_replies_and_later_parts_do_not_count(clock, author, sandbox, unfit):
    with_a_good_hour(sandbox, **unfit)
    found = hours.suggest(author, sandbox)
    assert found.slots == []
    assert "0 of the 30 needed" in found.why_none


def test_follow_ups_do_not_count(clock, author, sandbox):
    with_a_good_hour(sandbox)
    parent = Draft.objects.earliest("pk")
    Draft.objects.exclude(pk=parent.pk).update(after_draft=parent)
    assert "1 of the 30 needed" in hours.suggest(author, sandbox).why_none
