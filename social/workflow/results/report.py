"""Results by account, network, tag and author, against the period before. It takes two queries."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Case, When
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.results import CLICKS, METRICS
from social.models import Account, Draft
from social.models.search import fold
from social.workflow.results.reading import published_by
from social.workflow.results.summary import period_start
from social.workflow.results.tally import VIEWS, Tally, metrics_of, sums

MOST_ROWS = 50  # of tags, and of authors. The rest share one more.


@dataclass(frozen=True)
class Row:
    name: str  # empty for the total, for posts with no tag, and for the rest
    now: Tally
    before: Tally
    account: Account | None = None
    others: int = 0  # how many tags or authors share this row

    def change(self, figure: str) -> float | None:
        """Of the average for a post, in percent. A total would fall merely because fewer were fetched."""
        now, before = self.now.average(figure), self.before.average(figure)
        return round(100 * (now / before - 1), 1) if now is not None and before else None

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"posts": self.now.published, "posts_before": self.before.published}
        for name in (*METRICS, *CLICKS):
            now, before = _figure(self.now, name), _figure(self.before, name)
            data[name] = {"now": now, "before": before, "change_percent": self.change(name)}
            if not (now or before):
                data[name] = None
        return data


@dataclass(frozen=True)
class _Cell:
    """The posts of one period that share an account, an author and their tags."""

    account: Account
    author: str
    tags: list[str]
    is_before: bool
    tally: Tally


@dataclass(frozen=True)
class Report:
    accounts: Sequence[Account]
    days: int
    since: date  # the earliest, where the accounts' zones differ
    total: Row
    groups: dict[str, list[Row]]  # by each of `GROUPINGS`

    @property
    def sandbox(self) -> bool:
        return self.accounts[0].is_sandbox

    @property
    def since_before(self) -> date:
        return self.since - timedelta(self.days)

    def as_data(self, by: str) -> dict[str, Any]:
        return {
            "accounts": [account.handle or None for account in self.accounts],
            "since": str(self.since),
            "since_before": str(self.since_before),
            "totals": self.total.as_data(),
            "by": by,
            "rows": [
                {"name": row.name or None, **({"others": row.others} if row.others else {}), **row.as_data()}
                for row in self.groups[by]
            ],
        }


def apart(accounts: Sequence[Account]) -> tuple[list[Account], list[Account]]:
    """The real ones and the sandboxes, whose figures are pretend."""
    return [each for each in accounts if not each.is_sandbox], [each for each in accounts if each.is_sandbox]


def compare(actor: Actor, accounts: Sequence[Account], days: int) -> Report:
    for account in accounts:
        actor.require(Right.READ_PRIVATE, account.pk)
    if not accounts or all(apart(accounts)):
        raise invalid("Ask for real accounts or for sandboxes. Their figures are not added together.")
    now, shift = timezone.now(), timedelta(days)
    periods = {each: (period_start(each, days), now.astimezone(each.zone)) for each in accounts}
    # Today is not over, so the period before ends at the same time of day, by the account's clocks.
    earlier = {each: (start - shift, end - shift) for each, (start, end) in periods.items()}
    cells = [*_cells(periods, is_before=False), *_cells(earlier, is_before=True)]
    own = _grouped(cells, lambda cell: [str(cell.account.pk)])
    networks = _grouped(cells, lambda cell: [cell.account.net.label])
    groups = {
        "account": [_row(each.handle or each.title, own[str(each.pk)], each) for each in accounts],
        "network": [
            _row(name, networks[name]) for name in dict.fromkeys(each.net.label for each in accounts)
        ],
        "tag": _by_tag(cells),
        "author": _ranked(_grouped(cells, lambda cell: [cell.author])),
    }
    since = min(start.date() for start, _ in periods.values())
    return Report(accounts, days, since, _row("", cells), groups)


def _cells(periods: dict[Account, tuple[datetime, datetime]], *, is_before: bool) -> Iterator[_Cell]:
    starts, ends = zip(*periods.values(), strict=True)
    theirs = [
        When(draft__account=each, published_at__range=span, then=True) for each, span in periods.items()
    ]
    parts = published_by(list(periods), min(starts), max(ends)).filter(Case(*theirs, default=False))
    rows = parts.values_list("draft__account_id", "draft__author", "draft__tag_lines").annotate(**sums())
    known = {account.pk: (account, VIEWS in metrics_of(account)) for account in periods}
    for account_id, author, tag_lines, *figures in rows:
        account, views = known[account_id]
        yield _Cell(
            account, author, Draft(tag_lines=tag_lines).tags, is_before, Tally.of([figures], views=views)
        )


def _grouped(cells: Iterable[_Cell], names: Callable[[_Cell], Iterable[str]]) -> dict[str, list[_Cell]]:
    found = defaultdict(list)
    for cell in cells:
        for name in names(cell):
            found[name].append(cell)
    return found


def _by_tag(cells: list[_Cell]) -> list[Row]:
    """Spellings that the list of drafts takes for one tag are one here."""
    spelling = {fold(tag): tag for tag in sorted({tag for cell in cells for tag in cell.tags})}
    rows = _ranked(_grouped(cells, lambda cell: {spelling[fold(tag)] for tag in cell.tags}))
    untagged = [cell for cell in cells if not cell.tags]
    return [*rows, _row("", untagged)] if untagged else rows


def _ranked(groups: dict[str, list[_Cell]]) -> list[Row]:
    """Those with the most posts in this period first."""

    def place(name: str) -> tuple[int, str]:
        return -sum(cell.tally.published for cell in groups[name] if not cell.is_before), name

    names = sorted(groups, key=place)
    rows = [_row(name, groups[name]) for name in names[:MOST_ROWS]]
    if rest := names[MOST_ROWS:]:
        once = {id(cell): cell for name in rest for cell in groups[name]}  # a post may have two of the tags
        rows.append(_row("", list(once.values()), others=len(rest)))
    return rows


def _row(name: str, cells: list[_Cell], account: Account | None = None, others: int = 0) -> Row:
    now = Tally.together(cell.tally for cell in cells if not cell.is_before)
    return Row(name, now, Tally.together(cell.tally for cell in cells if cell.is_before), account, others)


def _figure(tally: Tally, name: str) -> dict[str, Any] | None:
    if (average := tally.average(name)) is None:
        return None
    return {"total": tally.total(name), "posts": tally.counted(name), "average": round(average, 1)}
