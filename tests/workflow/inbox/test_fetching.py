from datetime import timedelta
from decimal import Decimal

import pytest

from social.contract.errors import Code, PostdeskError
from social.models import AuditLog, Inbox, InboxMention
from social.workflow.gateway import spend
from social.workflow.inbox import fetching, mentions
from social.workflow.reads import seen_posts
from tests.support.drafts import configure, in_thread, later, refused, submitted, texts_on, together
from tests.support.fake_x import Gate, answers
from tests.support.inbox import MENTIONS, fetch, listed, mention_on_x, stored_ids
from tests.support.mastodon import mastodon, mastodon_account  # noqa: F401
from tests.support.processes import Installation, wait_for
from tests.support.worker import work


def spent(account):
    return spend.account_budget(account).spent


def test_only_what_is_new_is_paid_for_and_never_more_than_was_shown(clock, account, x):
    for number in range(25):
        x.add_post(x.add_user(f"reader{number}"), f"@{account.handle} Hello")
    (status,) = fetching.statuses([account])
    assert fetch(account, status.usd).usd == status.usd == spent(account) == Decimal("0.30")
    clock.shift(timedelta(days=2))  # X would charge for them anew
    assert fetch(account).usd == 0
    mention_on_x(x, 2)
    assert fetch(account).usd == Decimal("0.02")
    assert AuditLog.objects.filter(verb="fetch_inbox").latest("pk").note == "New mentions: 2."


def test_a_fetch_stops_at_the_agreed_price_and_the_next_goes_on(account, x):
    fetch(account)
    ids = [x.add_post(x.add_user(f"reader{number}"), f"@{account.handle} Hi").id for number in range(30)]
    with refused(Code.INVALID_INPUT, "up to $1.50"):
        fetch(account, "0.01")
    fetched = fetch(account, "0.10")
    assert (fetched.new, fetched.usd, fetched.more) == (6, Decimal("0.09"), True)
    assert (fetch(account).new, stored_ids()) == (24, set(ids))


@pytest.mark.parametrize("fault", [answers.UNAVAILABLE, answers.invalid_request("Bad token")])
def test_a_failure_on_a_later_page_leaves_no_gap(account, x, fault):
    fetch(account)
    ids = mention_on_x(x, 25)
    x.fail(*MENTIONS, fault, after=1)
    with pytest.raises(PostdeskError):
        fetch(account)
    assert "new mentions were stored: 20" in Inbox.objects.get().error
    assert (fetch(account).new, stored_ids(), Inbox.objects.get().error) == (5, set(ids), "")


def test_a_late_arrival_and_a_deleted_newest_mention(clock, mastodon, mastodon_account):  # noqa: F811
    stranger, text = mastodon.add_user("ann@far.example"), f"@{mastodon_account.handle} Hello"
    *_, newest = [mastodon.add_post(stranger, text) for _ in range(23)]
    fetch(mastodon_account)
    newest.deleted = True
    late = mastodon.add_post(stranger, text, created_at=later(hours=-5).timestamp())
    assert fetch(mastodon_account).new == 1
    assert listed(mastodon_account)[-1].mention.post_id == late.id


def test_the_accounts_own_posts_are_left_out(account, x):
    x.add_post(x.user, f"Follow @{account.handle}")
    assert fetch(account).new == 0


def test_nothing_is_fetched_unless_staff_opt_in(clock, account, x, administrator, reviewer):
    mention_on_x(x)
    fetching.fetch_due()
    with refused(Code.PERMISSION_DENIED):
        fetching.set_schedule(reviewer, account, 60)
    with refused(Code.INVALID_INPUT):
        fetching.set_schedule(administrator, account, 1)
    assert not x.requests

    fetching.set_schedule(administrator, account, 60)
    for minutes, calls in ((0, 1), (59, 1), (2, 2), (3 * 1440, 3), (0, 3)):  # downtime makes no backlog
        clock.shift(minutes * 60)
        fetching.fetch_due()
        assert len(x.calls(*MENTIONS)) == calls
    assert len(stored_ids()) == AuditLog.objects.filter(verb="fetch_inbox", actor="system:inbox").count() == 1

    clock.shift(7200)
    configure(account, paused_at=later())
    fetching.fetch_due()
    configure(account, paused_at=None)
    fetching.set_schedule(administrator, account, 0)
    fetching.fetch_due()
    assert len(x.calls(*MENTIONS)) == 3


def test_fetching_leaves_the_price_of_waiting_posts_alone(clock, account, x, agent, administrator):
    configure(account, monthly_budget=Decimal("0.30"))
    submitted(agent, account, "Read https://example.com/notes", when=later(hours=1))  # $0.20
    for number in range(20):
        x.add_post(x.add_user(f"reader{number}"), f"@{account.handle} Hello")
    fetching.set_schedule(administrator, account, 15)
    for _ in range(2):
        fetching.fetch_due()
        clock.shift(901)
    assert not x.requests
    assert "last fifth" in Inbox.objects.get().error
    assert AuditLog.objects.filter(verb="fetch_inbox", error_code=Code.BUDGET_EXCEEDED).count() == 1

    assert fetch(account).new == 6
    with refused(Code.BUDGET_EXCEEDED, "the posts that wait"):
        fetch(account)
    clock.shift(1800)
    work()
    assert texts_on(x)[-1].startswith("Read ")


def test_an_agents_own_budget_binds_it(account, x, make_agent):
    with refused(Code.BUDGET_EXCEEDED):
        fetch(account, actor=make_agent(monthly_budget=Decimal("0.01")))
    assert not x.requests


def test_two_workers_pay_once(transactional_db, clock, account, x, administrator):
    mention_on_x(x, 3)
    fetching.set_schedule(administrator, account, 15)
    together(fetching.fetch_due, fetching.fetch_due)
    assert (len(x.calls(*MENTIONS)), len(stored_ids()), spent(account)) == (1, 3, Decimal("0.025"))


def test_a_fetch_under_way_holds_up_no_post_and_is_taken_over_if_it_stalls(
    transactional_db, clock, account, x, agent
):
    ids, gate = mention_on_x(x, 2), Gate()
    x.fail(*MENTIONS, gate)
    first = in_thread(lambda: fetch(account))
    assert gate.arrived.wait(30)
    assert fetch(account).busy
    submitted(agent, account, "On time")
    work()
    assert texts_on(x)[-1] == "On time"
    clock.shift(3600)
    assert fetch(account).new == 2
    gate.release()
    first.result(30)
    assert Inbox.objects.get().marks == ids[::-1]


def test_words_from_x_are_forgotten_after_a_day_and_can_be_bought_again(clock, account, x, author):
    mention_on_x(x)
    fetch(account)
    mention_id = str(InboxMention.objects.get().pk)
    clock.shift(timedelta(hours=25))
    seen_posts.forget_old_posts()
    assert listed(account)[0].text is None
    with refused(Code.INVALID_INPUT, "$0.015"):
        fetching.read_again(author, mention_id, Decimal("0.01"))
    x.requests.clear()
    for _ in range(2):
        fetching.read_again(author, mention_id, Decimal("0.015"))
    assert (listed(account)[0].text, len(x.requests)) == (f"@{account.handle} Question 0", 1)


def test_a_forgotten_mention_does_not_come_back(clock, mastodon, mastodon_account):  # noqa: F811
    mastodon.add_post(mastodon.add_user("ann@far.example"), f"@{mastodon_account.handle} Hello")
    assert fetch(mastodon_account).new == 1
    clock.shift(timedelta(days=31))
    mentions.forget_old()
    Inbox.objects.update(marks=[])  # as if every marked post had been deleted
    assert (fetch(mastodon_account).new, stored_ids()) == (0, set())


_AS_STAFF = """
from social.contract.actors import system
from social.contract.content import Content
from social.models import Account, InboxMention
from social.workflow.drafts import writing
from social.workflow.inbox import fetching
actor, account = system("tests"), Account.objects.get()
"""


@pytest.mark.slow
def test_a_real_worker_fetches_beside_its_posts(x):
    mention_on_x(x)
    x.fail(*MENTIONS, gate := Gate())
    with Installation(x, POSTDESK_WORKERS=1) as desk:
        desk.python(_AS_STAFF + "fetching.set_schedule(actor, account, 15)")
        desk.qcluster()
        wait_for(gate.arrived.is_set, "the worker to ask for mentions")
        desk.python(_AS_STAFF + "writing.create(actor, account, Content.of('On time'), submit=True)")
        wait_for(lambda: "On time" in texts_on(x), "the post")
        gate.release()
        wait_for(lambda: desk.python(_AS_STAFF + "print(InboxMention.objects.count())") == "1", "the mention")
