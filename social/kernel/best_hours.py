"""Decides whether posts do better at some hours of the day, or only seem to.

It compares ranks and medians, so one post that went viral counts as one good post and no more.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from math import sqrt
from statistics import NormalDist, median

LEAST_POSTS = 30
LEAST_AT_THE_HOUR = 8
LEAST_ELSEWHERE = 15
LEAST_GAIN = 1.25
# How often chance alone may name any hour. It is shared among the hours that are tried.
CHANCE = 0.01
MOST_HOURS = 3


@dataclass(frozen=True)
class GoodHour:
    hour: int
    posts: int
    median: float
    median_elsewhere: float
    weekdays: tuple[int, ...]  # those on which it was tried; Monday is 0


@dataclass(frozen=True)
class Finding:
    posts: int
    comparable: bool  # whether any hour had enough posts, and enough others to set against them
    hours: list[GoodHour]  # the best first


def judge(posts: Iterable[tuple[datetime, int]]) -> Finding:
    """Each post is its local time and its figure. A burst within one hour of one day counts as one post."""
    bursts: dict[tuple[date, int], list[int]] = defaultdict(list)
    for at, figure in posts:
        bursts[at.date(), at.hour].append(figure)
    figures = {key: median(each) for key, each in bursts.items()}
    counts, total = Counter(hour for _, hour in figures), len(figures)
    tried = [hour for hour, count in counts.items() if LEAST_AT_THE_HOUR <= count <= total - LEAST_ELSEWHERE]
    if total < LEAST_POSTS or not tried:
        return Finding(total, False, [])
    ties = sum(count**3 - count for count in Counter(figures.values()).values())
    good = []
    for hour in tried:
        here = {day: figure for (day, at), figure in figures.items() if at == hour}
        elsewhere = sorted(figure for (_, at), figure in figures.items() if at != hour)
        typical, usual = median(here.values()), median(elsewhere)
        gains = typical > usual and typical >= usual * LEAST_GAIN
        if gains and _chance_of(list(here.values()), elsewhere, ties) < CHANCE / len(tried):
            weekdays = tuple(sorted({day.weekday() for day in here}))
            good.append(GoodHour(hour, len(here), typical, usual, weekdays))
    return Finding(total, True, sorted(good, key=lambda each: (-each.median, each.hour))[:MOST_HOURS])


def _chance_of(here: list[float], elsewhere: list[float], ties: int) -> float:
    """Of `here` ranking so high by luck: a one-sided Mann-Whitney test. `elsewhere` is sorted."""
    wins = sum(bisect_left(elsewhere, each) + bisect_right(elsewhere, each) for each in here) / 2
    pairs, total = len(here) * len(elsewhere), len(here) + len(elsewhere)
    spread = sqrt(pairs / 12 * (total + 1 - ties / (total * (total - 1))))
    return 1 - NormalDist(pairs / 2, spread).cdf(wins - 0.5)
