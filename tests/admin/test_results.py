import pytest

from social.admin.charts import Point, bar_chart
from social.workflow.results import fetching
from tests.support.drafts import later
from tests.support.plans import published
from tests.support.staff import client_of

RESULTS = "/admin/results/"


@pytest.fixture
def signed_in(clock, client, make_user):
    client_of(make_user("Reviewer"), client)


def test_empty_pages_say_what_comes_next(signed_in, client, request):
    assert "No account yet" in client.get(RESULTS).text
    request.getfixturevalue("sandbox")
    assert "Nothing published in the last 30 days" in client.get(RESULTS, {"days": "x", "account": "y"}).text


def test_the_price_comes_first_and_only_the_button_calls_x(signed_in, client, author, account, x):
    published(author, account, x, "<i>Best</i>", later(hours=-3), impression_count=1234)
    published(author, account, x, "Gone", later(hours=-3))[1].deleted = True
    assert "Fetch 2 posts for up to $0.01" in client.get(RESULTS).text
    assert "price was missing" in client.post(RESULTS, {"usd": "NaN"}, follow=True).text
    assert x.requests == []
    page = client.post(RESULTS, {"usd": "0.01"}, follow=True).text
    for expected in (
        "1 was deleted on X",
        "&lt;i&gt;Best",
        "Highest: 09:00, with 1,234",
        "last fetched 7 Jun, 12:00",
    ):
        assert expected in page


@pytest.mark.parametrize("posts", [1, 30])
def test_the_query_count_is_fixed(signed_in, client, author, account, x, posts, django_assert_num_queries):
    for number in range(posts):
        published(author, account, x, f"Post {number}", later(hours=-number), like_count=number)
    fetching.fetch_now(author, account, later(days=-30), 1)
    with django_assert_num_queries(19):
        assert "Best posts" in client.get(RESULTS).text


@pytest.mark.parametrize(
    ("value", "top", "height"), [(0, "2", 0), (3, "4", 75), (1500, "1.6K", 93.75), (1e6, "1M", 100)]
)
def test_a_chart_scales_to_a_round_number(value, top, height):
    chart = bar_chart([Point("Monday", "", value, 1)])
    assert (chart.levels[0][1], chart.bars[0].height) == (top, height)
