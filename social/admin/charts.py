"""The geometry of a bar chart, in percent, so that its SVG fits any width without scaling its labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_BAR_SHARE = 0.72


@dataclass(frozen=True)
class Point:
    name: str
    tick: str  # under the axis, if anything
    value: float
    posts: int


@dataclass(frozen=True)
class Bar:
    point: Point
    left: float
    middle: float
    top: float
    height: float
    is_highest: bool


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    bar_width: float
    levels: list[tuple[int, str]]  # each line's distance from the top, and its label
    highest: Point


def bar_chart(points: Sequence[Point]) -> Chart:
    highest = max(points, key=lambda point: point.value)
    ceiling, step = _ceiling(highest.value), 100 / len(points)
    bars = []
    for index, point in enumerate(points):
        middle, height = (index + 0.5) * step, 100 * point.value / ceiling
        left = middle - step * _BAR_SHARE / 2
        bars.append(Bar(point, left, middle, 100 - height, height, point is highest))
    levels = [(0, _short(ceiling)), (50, _short(ceiling / 2)), (100, "0")]
    return Chart(bars, step * _BAR_SHARE, levels, highest)


def _ceiling(value: float) -> float:
    """A round number at or above the value, whose half is round too."""
    if value <= 2:
        return 2
    power = 10.0 ** math.floor(math.log10(value))
    factors = (2, 4, 6, 8, 10) if value < 10 else (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)
    return next(factor * power for factor in factors if factor * power >= value)


def _short(value: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "K")):
        if value >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"
