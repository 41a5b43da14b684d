import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from social.contract.auth import AuthMode
from social.contract.content import Content, PartContent, Poll
from social.models import Account, Draft, PolicyRule
from social.workflow.accounts import lookup
from social.workflow.delivery import holds
from social.workflow.drafts import describing, forecasts, review, writing
from tests.support.drafts import configure, fresh, later, refused, submitted, texts_on, together
from tests.support.worker import work


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (Content.of("a" * 260 + " Matrix.org"), "tweet_too_long"),
        (Content.of(" \n"), "invalid_input"),
        (Content.of("a\0\ud800"), "invalid_input"),
        (Content.of(), "invalid_input"),
        (Content((PartContent("Which?", poll=Poll(("Only one",))),)), "invalid_input"),
        (Content(Content.of("Hi").parts, reply_to="abc"), "invalid_input"),
    ],
)
def test_bad_content_is_refused_before_any_row_or_call(agent, account, x, content, code):
    with refused(code):
        writing.create(agent, account, content, submit=True)
    assert (Draft.objects.count(), x.requests) == (0, [])


def test_a_browsers_line_ends_are_counted_hashed_and_sent_as_lf(author, account, x):
    submitted(author, account, "a" * 139 + "\r\n" + "b" * 140)
    work()
    assert texts_on(x) == ["a" * 139 + "\n" + "b" * 140]


def test_a_link_is_sent_unchanged_and_its_price_is_shown_first(agent, account, x):
    text = "Read https://example.com/a?b=1&c=%20"
    shown = describing.describe(submitted(agent, account, text))
    assert shown["estimated_cost_usd"] == 0.2
    assert "X charges $0.20 for a post with a link" in shown["warnings"][0]
    work()
    assert texts_on(x) == [text]


def test_saving_unchanged_content_keeps_the_approval_and_a_published_draft_is_not_resent(agent, account, x):
    draft = submitted(agent, account, "Hello")
    assert writing.edit(agent, draft.pk, Content.of("Hello")).state == "scheduled"
    work()
    assert writing.edit(agent, draft.pk, Content.of("Hello")).state == "published"
    with refused("invalid_input", "never changes"):
        writing.edit(agent, draft.pk, Content.of("Changed"))
    work()
    assert texts_on(x) == ["Hello"]


def test_the_second_of_two_editors_is_told(reviewer, administrator, sandbox):
    draft = writing.create(reviewer, sandbox, Content.of("Start"))
    writing.edit(reviewer, draft.pk, Content.of("First"), based_on=draft.content_hash)
    with pytest.raises(writing.EditConflict):
        writing.edit(administrator, draft.pk, Content.of("Second"), based_on=draft.content_hash)
    assert fresh(draft).content() == Content.of("First")


def test_a_key_returns_the_first_draft_and_refuses_other_arguments(agent, make_agent, account):
    def create(actor, text):
        return writing.create(actor, account, Content.of(text), idempotency_key="k")

    first = create(agent, "Hello")
    assert create(agent, "Hello").pk == first.pk
    assert create(make_agent("another"), "Hello").pk != first.pk
    with refused("invalid_input", "other arguments"):
        create(agent, "Goodbye")


def test_a_repeat_is_refused_while_under_way_and_for_ten_minutes_after(agent, account, clock):
    submitted(agent, account, "Hello", when=later(days=30))
    clock.shift(30 * 86400 - 5)
    with refused("duplicate_tweet", "is scheduled"):
        submitted(agent, account, "Hello ")
    clock.shift(10)
    work()
    with refused("duplicate_tweet", "last 10 minutes"):
        submitted(agent, account, "Hello")
    clock.shift(601)
    assert submitted(agent, account, "Hello").state == "scheduled"


def test_only_staff_can_allow_a_repeat(agent, reviewer, account):
    submitted(agent, account, "Hello")
    again = writing.create(agent, account, Content.of("Hello"))
    with refused("permission_denied"):
        review.submit(agent, again.pk, allow_repeat=True)
    assert review.approve(reviewer, again.pk, allow_repeat=True).state == "scheduled"


def test_of_six_simultaneous_submissions_of_one_text_one_gets_through(transactional_db, agent, account):
    results = together(*[lambda: submitted(agent, account, "Hello")] * 6)
    assert sorted(getattr(result, "code", "ok") for result in results) == ["duplicate_tweet"] * 5 + ["ok"]


def test_a_thread_that_can_never_fit_the_daily_limit_is_refused_at_once(agent, account):
    configure(account, daily_limit=2)
    with refused("invalid_input", "may post 2 a day"):
        submitted(agent, account, "1", "2", "3")


def test_a_dry_run_needs_no_account_and_writes_nothing(agent):
    with CaptureQueriesContext(connection) as queries:
        preview = forecasts.dry_run(agent, lookup.for_dry_run(agent), Content.of("あ" * 140))
    assert (preview.lengths, preview.would_go_out, preview.can_reach_x) == ([280], True, False)
    assert all(query["sql"].startswith("SELECT") for query in queries)


@pytest.mark.parametrize("obstacle", ["rule", "review", "pause", "budget", "limit", "repeat"])
def test_a_dry_run_foresees_what_would_stop_the_real_call(agent, reviewer, account, obstacle):
    assert forecasts.dry_run(agent, account, Content.of("Hello")).would_go_out
    {
        "rule": lambda: PolicyRule.objects.create(name="No", effect="deny"),
        "review": lambda: configure(account, review_mode="all"),
        "pause": lambda: holds.pause(reviewer, account.pk),
        "budget": lambda: configure(account, monthly_budget="0.01"),
        "limit": lambda: (configure(account, daily_limit=1), submitted(agent, account, "Other"), work()),
        "repeat": lambda: submitted(agent, account, "Hello"),
    }[obstacle]()
    preview = forecasts.dry_run(agent, fresh(account), Content.of("Hello"))
    assert (preview.would_go_out, len(preview.warnings)) == (False, 1)


def test_warnings_name_uninvited_replies_and_the_same_text_on_another_account(agent, account, sandbox):
    def warnings(on, **options):
        return " ".join(forecasts.dry_run(agent, on, Content(Content.of("Hello").parts, **options)).warnings)

    assert "did not invite it" in warnings(account, reply_to="5")
    submitted(agent, sandbox, "Hello")
    assert warnings(account) == ""
    submitted(agent, account, "Hello")
    other = Account.objects.create(auth_mode=AuthMode.OAUTH1, handle="b")
    assert "Another of your accounts" in warnings(other)
    assert "Another of your accounts" in warnings(other, reply_to="5")


def test_describing_many_drafts_takes_no_more_queries_than_one(agent, account, django_assert_num_queries):
    for number in range(5):
        submitted(agent, account, f"Part one of {number}", "Part two", reply_to=str(number + 1))
    drafts, _ = describing.list_drafts(agent, account, None, 10, None)
    with django_assert_num_queries(9):
        assert len(describing.describe_all(drafts)) == 5
