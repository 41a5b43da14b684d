import pytest
from prometheus_client.parser import text_string_to_metric_families

from social.models import Account
from social.workflow.accounts import creation
from social.workflow.worker import tasks
from tests.support.drafts import CREATE, later, submitted
from tests.support.fake_x import answers
from tests.support.worker import work

TOKEN = "a token for the monitor"


@pytest.fixture
def scrape(client, settings, db):
    """Gives a function from a metric's name and some of its labels to the values that match."""
    settings.POSTDESK_METRICS_TOKEN = TOKEN

    def scrape():
        answer = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        assert answer["Content-Type"].startswith("text/plain; version=0.0.4")
        samples = [each for family in text_string_to_metric_families(answer.text) for each in family.samples]
        return lambda name, **labels: [
            each.value
            for each in samples
            if each.name == f"postdesk_{name}" and labels.items() <= each.labels.items()
        ]

    return scrape


@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer wrong", "Bearer café", f"Basic {TOKEN}"])
def test_only_the_token_opens_it(client, settings, header):
    assert client.get("/metrics", headers={"Authorization": header}).status_code == 404
    settings.POSTDESK_METRICS_TOKEN = TOKEN
    answer = client.get("/metrics", headers={"Authorization": header})
    assert (answer.status_code, "postdesk_" in answer.text) == (401, False)


def test_it_follows_posts_from_overdue_to_their_outcome(clock, scrape, x, account, agent):
    for text in ("Refused", "Posted"):
        submitted(agent, account, text, when=later(minutes=5))
    assert (scrape()("overdue_seconds"), scrape()("lateness_seconds")) == ([0], [])
    clock.shift(340)
    value = scrape()
    assert value("overdue_seconds") == [pytest.approx(60, abs=21)]
    assert (value("drafts", state="scheduled"), value("worker_alive")) == ([2], [0])

    x.fail(*CREATE, answers.NOT_PERMITTED)
    work()
    tasks.write_heartbeat()
    value = scrape()
    assert [value("drafts", state=each) for each in ("published", "failed", "held")] == [[1], [1], [0]]
    assert [value("attempts_total", outcome=each) for each in ("posted", "not_posted")] == [[1], [1]]
    assert value("lateness_seconds", quantile="0.99") == [pytest.approx(70, abs=31)]
    assert (value("overdue_seconds"), value("worker_alive"), value("budget_usd")) == ([0], [1], [25])
    assert value("spent_usd", backend="x") == [float(sum(each.usd for each in account.charges.all()))] != [0]


def test_a_name_stays_text_and_more_accounts_cost_no_more_queries(
    scrape, account, administrator, django_assert_num_queries
):
    name = 'A "name"\\\nx 1'
    Account.objects.update(handle="", name=name)
    for number in range(3):
        creation.create_sandbox(administrator, f"more{number}")
    with django_assert_num_queries(7):
        assert scrape()("account_paused", account=name) == [0]
