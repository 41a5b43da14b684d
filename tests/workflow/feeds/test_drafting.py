from datetime import time

import pytest
from django.core.management.color import no_style
from django.db import connection
from django.utils import timezone

from social.contract.content import Content
from social.contract.errors import Code
from social.kernel.length import weighted_length
from social.models import Alert, AuditLog, Comment, Draft, Feed, FeedItem, PolicyRule, Slot
from social.workflow.accounts import creation
from social.workflow.core import database_identity
from social.workflow.drafts import review, scheduling, writing
from social.workflow.feeds import drafting, managing, polling
from social.workflow.manage import pausing
from social.workflow.restore import quarantine
from tests.support.drafts import configure, fresh, later, refused, run_for, submitted, texts_on
from tests.support.feeds import drafted
from tests.support.follow_ups import minutes_between

State = FeedItem.State


def test_an_approved_draft_goes_out_however_long_it_waited(blog, add, poll, reviewer, clock, x):
    add()
    blog.publish("One")
    poll()
    clock.shift(86400)
    review.approve(reviewer, Draft.objects.get().pk)
    run_for(clock, 60)
    assert texts_on(x) == [blog.post("One")]


@pytest.mark.parametrize("waited", [0, 9, 15, 1440])
def test_drafts_that_are_approved_together_stay_spaced(blog, add, poll, reviewer, clock, x, waited):
    add()
    blog.publish("One", "Two", "Three")
    poll()
    clock.shift(waited * 60)
    start = timezone.now()
    for draft in Draft.objects.order_by("pk"):
        review.approve(reviewer, draft.pk)
    run_for(clock, 1800)
    assert texts_on(x) == drafted()
    assert [minutes_between(start, post.created_at) for post in x.posts] == [0, 10, 20]


def test_a_reviewer_may_send_them_closer_together(blog, add, poll, reviewer, clock, x):
    add()
    blog.publish("One", "Two")
    poll()
    for draft in Draft.objects.order_by("pk"):
        scheduling.publish_now(reviewer, draft.pk)
    run_for(clock, 5)
    assert texts_on(x) == drafted()


def test_without_review_policy_still_decides(blog, add, poll, account):
    add(review=False)
    configure(account, review_mode="all")
    blog.publish("One")
    poll()
    assert Draft.objects.get().state == "pending"


def test_drafts_take_the_next_free_slots(blog, add, poll, account):
    with refused(Code.INVALID_INPUT, "no weekly slots"):
        add(in_slot=True)
    Slot.objects.create(account=account, weekday=2, time=time(9))
    add(in_slot=True)
    blog.publish("One", "Two")
    poll()
    times = [f"{draft.scheduled_for:%F %R}" for draft in Draft.objects.order_by("pk")]
    assert times == ["2027-06-09 09:00", "2027-06-16 09:00"]


@pytest.mark.parametrize("limit", [280, 1000])
def test_the_summary_is_shortened_as_the_network_counts(blog, add, poll, account, limit):
    configure(account, max_length=limit)
    add(template="{title}: {summary} {link}")
    blog.publish("One", description="<p>日本 語</p>" * 300)
    poll()
    (text,) = drafted()
    assert text.endswith(f"… {blog.home}/one")
    assert limit - 6 < weighted_length(text) <= limit


@pytest.mark.parametrize("network", ["bluesky", "mastodon"])
def test_other_networks_count_in_their_own_way(blog, poll, administrator, network):
    account = creation.create_sandbox(administrator, network=network)
    managing.add(administrator, account, managing.Options(blog.url, "{summary}"))
    blog.publish("One", description="語" * 900)  # X would count each twice
    poll()
    assert drafted() == ["語" * (account.max_length - 1) + "…"]


@pytest.mark.parametrize("why", ["rule", "same content", "over the limit"])
def test_a_refused_item_is_kept_shown_and_can_be_mended(blog, add, poll, account, reviewer, why):
    feed, title = add(template="{title}"), "Word " * 80 if why == "over the limit" else "Word"
    if why == "rule":
        PolicyRule.objects.create(name="No word", effect="deny", words="word")
    elif why == "same content":
        twin = submitted(reviewer, account, "Word", when=later(hours=5))
    blog.publish(title, "Fine")
    poll()
    poll()
    row = feed.items.get(state=State.REFUSED)
    assert why in row.refusal
    assert why in Alert.objects.get(kind="feed").body
    assert AuditLog.objects.filter(verb="draft_feed_item").exclude(error_code="").count() == 1
    assert drafted()[-1] == "Fine"
    assert why != "same content" or fresh(twin).state == "scheduled"
    first, second = (drafting.open_as_draft(reviewer, feed.pk, row.pk) for _ in range(2))
    assert (first, first.state, drafted()[-1]) == (second, "draft", title.strip())


def test_a_refused_item_is_tried_again_as_the_site_now_has_it(blog, add, poll, reviewer):
    feed = add(template="{title}")
    blog.publish("Word " * 80)
    poll()
    blog.items[0]["title"] = "Short"
    poll()
    row = feed.items.get()
    managing.make_drafts(reviewer, feed.pk, State.REFUSED, row.pk, row.pk)
    assert drafted() == ["Short"]


@pytest.mark.parametrize("after_the_draft", [False, True])
def test_a_crash_loses_no_item_and_doubles_none(blog, add, poll, monkeypatch, reviewer, after_the_draft):
    feed, create = add(review=False), writing.create

    def crash(*arguments, **options):
        if after_the_draft:
            create(*arguments, **options)
        raise SystemExit

    blog.publish("One", "Two")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(writing, "create", crash)
        poll()
    blog.items.clear()
    poll()
    assert drafted() == [blog.post("One"), blog.post("Two")]
    assert feed.items.filter(draft=None).count() == 0


def test_a_restore_makes_no_second_post(blog, add, poll, account, x, clock, reviewer, monkeypatch):
    feed = add(review=False, template="{title}")
    quarantine.pause_if_restored()
    # What the original did after the backup: it posted one item as it was, and one reworded.
    blog.publish("One", "Two")
    x.add_post(x.user, "One")
    x.add_post(x.user, "Two, as a reviewer put it")
    monkeypatch.setattr(database_identity, "change_since", lambda place: database_identity.Change.RESTORED)
    quarantine.pause_if_restored()
    poll()
    with refused(Code.INVALID_INPUT, "restored"):
        polling.poll(reviewer, feed.pk)
    pausing.resume(reviewer, account.pk)
    poll()
    run_for(clock, 3600)
    assert len(x.posts) == 2
    assert "found on the timeline" in feed.items.get(title="One").refusal
    assert feed.items.get(title="Two").draft.state == "pending"
    assert "restored" in Comment.objects.get().text
    blog.publish("Three")
    poll()
    run_for(clock, 60)
    assert texts_on(x)[2:] == ["Three"]


def test_an_agent_cannot_take_an_item_by_its_key(blog, add, poll, agent, account):
    feed = add(template="{title}")
    blog.publish("Word " * 80)
    poll()
    key = drafting._key(FeedItem(feed=feed, pk=feed.items.get().pk + 1))
    writing.create(agent, account, Content.of("Mine"), idempotency_key=key)
    blog.publish("One")
    poll()
    assert drafted() == ["Mine", "One"]


def test_an_item_is_not_taken_for_one_of_a_removed_feed_that_had_its_id(blog, add, poll, administrator):
    """A backup of PostgreSQL, or a move to it, gives out the ids of the newest removed rows again."""
    counters = [{"table": model._meta.db_table, "column": "id"} for model in (Feed, FeedItem)]
    for title in ("One", "Two"):
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_by_name_sql(no_style(), counters):
                cursor.execute(statement)
        blog.items.clear()
        feed = add(template="{title}")
        blog.publish(title)
        poll()
        managing.remove(administrator, feed.pk)
    assert drafted() == ["One", "Two"]
