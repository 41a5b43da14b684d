"""Sums of figures, which know how many posts stand behind each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Aggregate, BigIntegerField, Count, Func, Sum
from django.db.models.sql.compiler import SQLCompiler

from social.contract.networks import Can
from social.contract.results import CLICKS, METRICS
from social.models import Account

VIEWS = "impressions"
FIGURES = (*METRICS, *CLICKS)
# What `sums` selects: the counts of posts, of those with figures and of those with clicks, then the figures.
Sums = Sequence[int | None]


def sums() -> dict[str, Aggregate]:
    """Over parts. The row of a post that was never fetched holds zeros, which add nothing."""
    return {
        "published": Count("pk"),
        "with_figures": Count("result__fetched_at"),
        "with_clicks": Count("result__link_clicks"),
        **{name: Sum(f"result__{name}") for name in FIGURES},
    }


def metrics_of(account: Account) -> tuple[str, ...]:
    """Those that its network has."""
    return tuple(name for name in METRICS if name != VIEWS or account.net.can(Can.VIEWS))


@dataclass(frozen=True)
class Tally:
    published: int
    posts: int  # those that have figures
    with_clicks: int
    with_views: int
    figures: dict[str, int]

    @classmethod
    def of(cls, rows: Sequence[Sums], *, views: bool) -> "Tally":
        """`views` is false for a network that does not count them."""
        columns = [sum(filter(None, column)) for column in zip(*rows, strict=True)]
        published, posts, with_clicks, *rest = map(int, columns or [0] * (3 + len(FIGURES)))
        figures = dict(zip(FIGURES, rest, strict=True)) | ({} if views else {VIEWS: 0})
        return cls(published, posts, with_clicks, posts if views else 0, figures)

    @classmethod
    def together(cls, tallies: Iterable["Tally"]) -> "Tally":
        every = list(tallies)
        return cls(
            sum(each.published for each in every),
            sum(each.posts for each in every),
            sum(each.with_clicks for each in every),
            sum(each.with_views for each in every),
            {name: sum(each.figures[name] for each in every) for name in FIGURES},
        )

    def counted(self, name: str) -> int:
        """How many posts have this figure."""
        return self.with_views if name == VIEWS else self.with_clicks if name in CLICKS else self.posts

    def total(self, name: str) -> int | None:
        return self.figures[name] if self.counted(name) else None

    def average(self, name: str) -> float | None:
        return self.figures[name] / self.counted(name) if self.counted(name) else None

    def as_data(self) -> dict[str, int]:
        """The flags tell a zero that the network gave from one that stands for nothing."""
        flags = {"fetched": self.posts > 0, "clicks_fetched": self.with_clicks > 0}
        return {"posts": self.posts, **self.figures, **flags}


class Seconds(Func):
    """A time as whole seconds since 1970. Django's conversion of many times would take most of a page's."""

    template = "CAST(FLOOR(DATE_PART('epoch', %(expressions)s)) AS bigint)"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: SQLCompiler, connection: Any, **context: Any) -> Any:
        template = "CAST(STRFTIME('%%%%s', SUBSTR(%(expressions)s, 1, 19)) AS integer)"
        return self.as_sql(compiler, connection, template=template, **context)
