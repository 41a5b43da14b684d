import random
from datetime import UTC, datetime, timedelta

import pytest

from social.kernel.best_hours import judge

START = datetime(2027, 1, 4, tzinfo=UTC)
HOURS = (8, 9, 12, 15, 18, 21)


def seeded(seed, days=20, gain=1, scale=200):
    """Figures with a long tail, as real ones have. `gain` multiplies those at 09:00."""
    dice = random.Random(seed)
    return [
        (
            START + timedelta(day, hours=hour),
            int(scale * dice.lognormvariate(0, 0.8) * (gain if hour == 9 else 1)),
        )
        for day in range(days)
        for hour in HOURS
    ]


def hours(posts):
    return [each.hour for each in judge(posts).hours]


@pytest.mark.parametrize(("days", "scale"), [(8, 200), (30, 200), (15, 1)], ids=["few", "many", "ties"])
def test_noise_names_an_hour_about_once_in_a_hundred_accounts_at_most(days, scale):
    assert sum(bool(hours(seeded(seed, days, scale=scale))) for seed in range(400)) <= 6


def test_one_viral_post_suggests_nothing():
    posts = seeded(1)
    posts[1] = (posts[1][0], 5_000_000)
    assert (judge(posts).comparable, hours(posts)) == (True, [])


def test_one_good_morning_of_many_posts_suggests_nothing():
    burst = [(START + timedelta(hours=6, minutes=minute), 90_000) for minute in range(40)]
    assert hours(seeded(1) + burst) == []


def test_a_real_effect_is_found():
    assert sum(hours(seeded(seed, gain=3)) == [9] for seed in range(100)) >= 95


def plain(good, others, high=1000):
    at_nine = [(START + timedelta(day, hours=9), high) for day in range(good)]
    return at_nine + [(START + timedelta(day, hours=15), 100) for day in range(others)]


@pytest.mark.parametrize(
    ("good", "others", "found"),
    [(8, 22, [9]), (8, 21, []), (7, 40, []), (16, 15, [9]), (16, 14, []), (0, 0, [])],
)
def test_it_takes_enough_posts_however_large_the_gap(good, others, found):
    assert hours(plain(good, others)) == found


def test_a_sure_but_small_gain_is_not_worth_a_slot():
    assert [hours(plain(40, 40, high)) for high in (100, 124, 125)] == [[], [], [9]]
