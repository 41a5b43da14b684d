"""A quarter on X and on Mastodon: a weekly series, a feed, follow-ups, two clock changes and downtime."""

from datetime import UTC, date, datetime, time, timedelta

from social.models import ActionRequest, Alert, Draft
from social.workflow.drafts import review
from social.workflow.feeds import managing
from tests.support import mastodon as on_mastodon
from tests.support.drafts import CREATE, configure, fresh, submitted
from tests.support.feeds import blog  # noqa: F401
from tests.support.follow_ups import REPOST, follow, two_workers
from tests.support.mastodon import mastodon, mastodon_account  # noqa: F401
from tests.support.series import drafts_of, make_series

# New York's clocks go forward on 9 March, and Berlin's on 30 March. Both are Sundays.
SUNDAYS = [date(2031, 2, 2) + timedelta(weeks=week) for week in range(13)]
SUNDAY_OF_THE_DOWNTIME = date(2031, 4, 13)
TEXTS = ("One", "Two", "Three")


def utc(month, day, hour=12, minute=0):
    return datetime(2031, month, day, hour, minute, tzinfo=UTC)


def to_the_minute(moment):
    moment = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    return moment.replace(second=0, microsecond=0)


def weekly(before, change, after):
    """Each Sunday's post, at one time in UTC before the clocks change and at another from then on."""
    return [
        (datetime.combine(day, before if day < change else after, UTC), TEXTS[week % 3])
        for week, day in enumerate(SUNDAYS)
        if day != SUNDAY_OF_THE_DOWNTIME
    ]


def test_every_post_of_a_quarter_comes_once_at_its_hour(
    clock,
    x,
    account,
    mastodon,  # noqa: F811
    mastodon_account,  # noqa: F811
    blog,  # noqa: F811
    agent,
    administrator,
    caplog,
):
    x.accept_duplicates, mastodon.honours_key = True, False  # so that neither hides a double
    configure(account, time_zone="America/New_York")
    configure(mastodon_account, time_zone="Europe/Berlin")
    accounts = (account, mastodon_account)
    clock.move_to(utc(2, 1))
    plan = {"rule": "FREQ=WEEKLY", "until": "2031-04-30"}
    in_new_york = make_series(agent, account, *TEXTS, start="2031-02-02T09:00", **plan)
    in_berlin = make_series(agent, mastodon_account, *TEXTS, start="2031-02-02T02:30", **plan)
    blog.publish("Old")
    managing.add(administrator, account, managing.Options(blog.url))
    managing.add(administrator, mastodon_account, managing.Options(blog.url, review=False))
    # Each launch is on the eve of its account's clock change. The sale is on the eve of the downtime.
    sales, reminders = [], []
    for each, eve in zip(accounts, (utc(3, 8, 18), utc(3, 29, 18)), strict=True):
        follow(agent, submitted(agent, each, "Launch", when=eve, repost_after_minutes=1500), "Details", 1440)
        sales.append(submitted(agent, each, "Sale", when=utc(4, 11, 11), repost_after_minutes=480))
        reminders.append(follow(agent, sales[-1], "Last day", 1440))
    follow(agent, drafts_of(in_new_york)[1], "More on two", 30)

    two_workers(clock, until=utc(4, 11))
    blog.publish("First", "Second", "Third")
    clock.move_to(utc(4, 14))  # no worker for three days
    two_workers(clock, until=utc(4, 14, 15))
    for draft in Draft.objects.filter(state="pending").order_by("pk"):
        review.approve(administrator, draft.pk)
    two_workers(clock, until=utc(5, 1))

    def from_the_feed(hour):
        titles = enumerate(("First", "Second", "Third"))
        return [(utc(4, 14, hour, 10 * index), blog.post(title)) for index, title in titles]

    def posted(server):
        return [(to_the_minute(post.created_at), post.text) for post in server.posts if not post.repost_of]

    def launch_and_sale(month, day):
        launch = utc(month, day, 18)
        return [(launch, "Launch"), (launch + timedelta(days=1), "Details"), (utc(4, 11, 11), "Sale")]

    on_x = [*weekly(time(14), date(2031, 3, 9), time(13)), (utc(2, 9, 14, 30), "More on two")]
    assert posted(x) == sorted(on_x + launch_and_sale(3, 8) + from_the_feed(15))
    # 30 March has no 02:30 in Berlin, so that day's post comes an hour later by the clock.
    elsewhere = weekly(time(1, 30), date(2031, 4, 6), time(0, 30))
    assert posted(mastodon) == sorted(elsewhere + launch_and_sale(3, 29) + from_the_feed(12))
    reblog = ("POST", "/api/v1/statuses/{id}/reblog")
    for server, create, repost in ((x, CREATE, REPOST), (mastodon, on_mastodon.CREATE, reblog)):
        by_text = {post.text: post for post in server.posts if not post.repost_of}
        assert by_text["Details"].reply_to == by_text["Launch"].id
        assert (len(server.calls(*create)), len(server.calls(*repost))) == (len(posted(server)), 1)
    made = ActionRequest.objects.filter(state="done").order_by("updated_at")
    assert [to_the_minute(each.updated_at) for each in made] == [utc(3, 9, 19), utc(3, 30, 19)]

    # What fell in the downtime waits for a person, who has been told.
    missed = [each.drafts.get(series_day=SUNDAY_OF_THE_DOWNTIME) for each in (in_new_york, in_berlin)]
    unsent = Draft.objects.exclude(state="published")
    assert {(draft, draft.hold_cause) for draft in unsent} == {(each, "late") for each in missed + reminders}
    assert [each.reposts.get().state for each in sales] == ["pending", "pending"]
    assert [alert.title for alert in Alert.objects.filter(kind="held")] == [
        "4 drafts are held because they are late"
    ]
    assert (fresh(in_new_york).state, fresh(in_berlin).state) == ("ended", "ended")
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
