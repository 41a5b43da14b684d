"""Plans that say which networks each row is for."""

from datetime import time

from social.contract.actors import system
from social.contract.plans import Choices, Similar
from social.models import Draft, Slot
from social.workflow.accounts import creation
from social.workflow.imports.saving import import_file
from tests.support.drafts import configure

ACTOR = system("import")


def imported(*lines, handle="", **choices):
    return import_file(ACTOR, "\n".join(lines).encode(), "plan.csv", handle, choices=Choices(**choices))


def saved():
    """Each group or lone draft, as the texts on each of its networks."""
    found = {}
    for draft in Draft.objects.order_by("pk"):
        texts = "/".join(part.text for part in draft.parts.all())
        found.setdefault(draft.group or draft.pk, {})[draft.account.network] = texts
    return list(found.values())


def test_a_platform_column_makes_groups(trio):
    configure(trio[1], time_zone="Asia/Tokyo")
    report = imported(
        "scheduled_for,platform,text,Mastodon text",
        '2040-01-01 09:00,"Twitter, bsky, Mastodon, Instagram",Tea,It is time for tea. #tea',
        "2040-01-02 09:00,Mastodon,Alone,",
        "2040-01-03 09:00,Instagram,Not ours,",
        "2040-01-04 09:00,,Unsaid,",
        "2040-01-05 09:00,X,Twice,",
        "2040-01-05 09:00,Mastodon,Twice,",
        "2040-01-06 09:00,all,All,",
    )
    assert saved() == [
        {"x": "Tea", "bluesky": "Tea", "mastodon": "It is time for tea. #tea"},
        {"mastodon": "Alone"},
        {"x": "Unsaid"},
        {"x": "Twice", "mastodon": "Twice"},
        {"x": "All", "bluesky": "All", "mastodon": "All"},
    ]
    assert len({entry.scheduled_for for entry in report.new[:3]}) == 1
    assert any("1 row is for another network" in note for note in report.notes)


def test_a_column_of_ticks_for_each_network(trio):
    imported(
        "Text,Twitter/X,Facebook,Bluesky",
        "Both,true,true,true",
        "Sky,false,false,true",
        "None,false,true,false",
    )
    assert saved() == [{"x": "Both", "bluesky": "Both"}, {"bluesky": "Sky"}]


def test_a_thread_may_have_rows_for_each_network(trio):
    imported("thread,platform,text", "a,X,One", "a,,Two", "a,Bluesky,First", "a,,Second")
    assert saved() == [{"x": "One/Two", "bluesky": "First/Second"}]


def test_a_row_that_one_network_refuses_names_the_account_and_saves_nothing(trio):
    report = imported("platform,text", "all,Fine", f"all,{'a' * 290}")
    assert [(each.row, each.message.startswith(f"For {trio[0]}: ")) for each in report.errors] == [(3, True)]
    assert saved() == []


def test_with_two_accounts_on_a_network_the_row_must_choose(trio):
    other = creation.create_sandbox(ACTOR, "other.bsky.social", network="bluesky")
    assert "several Bluesky accounts" in imported("platform,text", "Bluesky,Tea").errors[0].message
    assert "is not for" in imported("platform,account,text", f"X,{other.handle},Tea").errors[0].message
    report = imported("account,text", f'"{trio[0].handle}, {other.handle}",Tea')
    assert ([entry.account for entry in report.new], len(saved())) == ([trio[0], other], 1)


def test_a_real_account_is_never_grouped_with_a_sandbox(account, trio):
    imported("platform,text", '"X, Bluesky",Tea')
    assert [draft.account for draft in Draft.objects.all()] == [account]


def test_importing_again_adds_only_the_new_network(sandbox):
    plan = ("platform,text", '"X, Bluesky",Tea')
    imported(*plan)
    creation.create_sandbox(ACTOR, network="bluesky")
    assert (imported(*plan).skipped, imported(*plan).skipped) == (1, 2)
    assert saved() == [{"x": "Tea"}, {"bluesky": "Tea"}]


def test_a_corrected_row_updates_all_of_its_group(trio):
    imported("platform,text", '"X, Bluesky",Open day is on the 26th of this month')
    imported("platform,text", '"X, Bluesky",Open day is on the 27th of this month', similar=Similar.UPDATE)
    assert saved() == [dict.fromkeys(("x", "bluesky"), "Open day is on the 27th of this month")]


def test_a_group_takes_one_slot(trio):
    Slot.objects.all().delete()
    Slot.objects.create(account=trio[1], weekday=0, time=time(9))
    report = imported("date,platform,text", "2040-01-01,all,Tea", use_slots=True)
    assert [f"{entry.scheduled_for:%F %R}" for entry in report.new] == ["2040-01-02 09:00"] * 3
