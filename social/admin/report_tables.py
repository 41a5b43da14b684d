"""A report's rows for the page and for a spreadsheet. Both are written from `tables`, so they agree."""

from dataclasses import dataclass

from social.contract.results import METRICS
from social.workflow import exports
from social.workflow.results.report import Report, Row
from social.workflow.results.tally import Tally

_OF_A_PERIOD = ("", "_posts", "_average")
_COLUMNS = (
    *("by", "name", "network", "sandbox", "since", "since_before", "posts", "posts_before"),
    *(
        name + ending
        for name in METRICS
        for ending in (*_OF_A_PERIOD, *(f"{each}_before" for each in _OF_A_PERIOD), "_change_percent")
    ),
)


@dataclass(frozen=True)
class Figure:
    """In one period."""

    total: int
    posts: int
    average: float
    published: int

    @classmethod
    def of(cls, tally: Tally, name: str) -> "Figure | None":
        if (average := tally.average(name)) is None:
            return None
        return cls(tally.figures[name], tally.counted(name), round(average, 1), tally.published)

    @property
    def total_text(self) -> str:
        return f"{self.total:,}"

    @property
    def average_text(self) -> str:
        text = f"{self.average:,.1f}".removesuffix(".0") + " a post"
        some = f"({self.posts:,} of {self.published:,} posts)".replace(" ", "\N{NO-BREAK SPACE}")
        return f"{text} {some}" if self.posts < self.published else text


@dataclass(frozen=True)
class Cell:
    now: Figure | None
    before: Figure | None
    change: float | None

    @property
    def change_text(self) -> str:
        return "" if self.change is None else f"{self.change:+,.1f}".removesuffix(".0") + "%"


@dataclass(frozen=True)
class Line:
    name: str
    row: Row
    cells: list[Cell]


def tables(report: Report) -> dict[str, list[Line]]:
    """By what each is grouped. One account needs no table by account or by network."""
    groups = {"total": [report.total], **report.groups}
    if not report.accounts[1:]:
        del groups["account"], groups["network"]
    return {by: [_line(by, row) for row in rows] for by, rows in groups.items()}


def as_csv(report: Report) -> bytes:
    """A figure that is not known is an empty cell."""
    records, common = [], (report.sandbox, report.since, report.since_before)
    for by, lines in tables(report).items():
        for line in lines:
            row, figures = line.row, []
            for cell in line.cells:
                figures += [*_numbers(cell.now), *_numbers(cell.before), cell.change]
            names = (by, line.name, row.account.net.label if row.account else "")
            values = (*names, *common, row.now.published, row.before.published, *figures)
            records.append(dict(zip(_COLUMNS, values, strict=True)))
    return b"".join(exports.as_file(exports.Format.CSV, exports.table(_COLUMNS, records)))


def _line(by: str, row: Row) -> Line:
    nameless = "All posts" if by == "total" else f"({row.others:,} more)" if row.others else f"(no {by})"
    cells = [
        Cell(Figure.of(row.now, name), Figure.of(row.before, name), row.change(name)) for name in METRICS
    ]
    return Line(row.name or nameless, row, cells)


def _numbers(figure: Figure | None) -> tuple[float | None, ...]:
    return (figure.total, figure.posts, figure.average) if figure else (None, None, None)
