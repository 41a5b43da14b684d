"""Finds published parts on X by the cheapest read, with their clicks where X gives them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from http import HTTPStatus
from itertools import groupby

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.endpoints import POSTS_LOOKUP, TIMELINE, Endpoint
from social.contract.faults import Fault, ProviderError
from social.contract.prices import Item, Prices
from social.contract.records import Page, Paging, Post
from social.models import Account, Draft, Part
from social.provider.protocols import ClickReader, Provider, Reader
from social.workflow.gateway import calls, spend

MOST_A_CALL = 100
_LEAST_A_PAGE = 5
# X gives clicks for 30 days from its own time of posting, which may be a little before ours.
_CLICKS_FOR = timedelta(days=30, hours=-1)
_CLOCK_MARGIN = timedelta(minutes=2)
_REFUSALS = (Fault.INVALID, Fault.FORBIDDEN, Fault.REFUSED, Fault.TARGET_NOT_VISIBLE, Fault.WRONG_TOKEN_KIND)


def published_since(account: Account, since: datetime) -> QuerySet[Part]:
    return published_by([account], since, timezone.now())


def published_by(accounts: Sequence[Account], since: datetime, until: datetime) -> QuerySet[Part]:
    # A subquery makes both databases start from these parts. Given a join, they walk every draft instead.
    owner = Subquery(Draft.with_staged.filter(pk=OuterRef("draft_id")).values("account_id"))
    recent = Part.objects.filter(published_at__range=(since, until)).order_by()
    return recent.alias(owner=owner).filter(owner__in=[account.pk for account in accounts])


def most_cost(account: Account, posts: int, prices: Prices) -> Decimal:
    """As if every post had to be looked up, after a first page of the timeline that held none of them."""
    page = _LEAST_A_PAGE * prices[Item.OWNED_READ] if posts and _timeline_is_cheaper(account, prices) else 0
    return posts * prices[Item.POST_READ] + page


def _timeline_is_cheaper(account: Account, prices: Prices) -> bool:
    return bool(account.owns_app and account.x_user_id) and prices[Item.OWNED_READ] < prices[Item.POST_READ]


def newest_id(part: Part) -> str:
    return (part.result.edited_id if hasattr(part, "result") else "") or part.tweet_id


@dataclass
class Reading:
    """One fetch of some parts' figures."""

    actor: Actor
    account: Account
    parts: list[Part]
    posts: dict[str, Post] = field(default_factory=dict)  # the newest version, by any of its ids
    gone: set[str] = field(default_factory=set)
    spent: Decimal = Decimal(0)
    _clicks_refused: bool = False

    def batches(self) -> Iterator[list[Part]]:
        """Gives each batch once it has been read, so that a later failure loses nothing that was paid for."""
        cutoff = timezone.now() - _CLICKS_FOR
        ordered = sorted(self.parts, key=_published_at, reverse=True)
        for recent, group in groupby(ordered, lambda part: _published_at(part) > cutoff):
            parts = list(group)
            for start in range(0, len(parts), MOST_A_CALL):
                batch = parts[start : start + MOST_A_CALL]
                self._read(batch, clicks=recent)
                yield batch

    def _read(self, parts: list[Part], *, clicks: bool) -> None:
        if _timeline_is_cheaper(self.account, self._prices):
            # Only neighbours are read together, so as not to pay for the posts between them.
            for _, run in groupby(enumerate(parts), lambda pair: self._places.get(pair[1].pk, 0) - pair[0]):
                self._scan([part for _, part in run], clicks=clicks)
        ids = list(map(newest_id, parts))
        self.gone |= self._look_up(self._lacking(ids), clicks=clicks)
        # X answers an edited post's old id with the old version, which names the newer ones.
        edits = {one: post.edit_ids[-1] for one in ids if (post := self.posts.get(one)) and _outdated(post)}
        self._look_up(list(edits.values()), clicks=clicks)

    def _scan(self, run: list[Part], *, clicks: bool) -> None:
        """The timeline also holds posts made elsewhere, so it is read only while that pays."""
        ids, token = list(map(newest_id, run)), ""
        since_id = str(min(int(part.tweet_id) for part in run) - 1)
        end = _published_at(run[0]) + _CLOCK_MARGIN
        while self._lacking(ids) and (size := self._page_size()) >= _LEAST_A_PAGE:
            paging = Paging(size, token, since_id, end_time=end if end < timezone.now() else None)
            page = self._timeline(paging, clicks=clicks)
            if not page.items or not (token := page.next_token):
                return

    def _page_size(self) -> int:
        """As many as leave the money to look up every post that is still lacking."""
        prices = self._prices
        lookups = len(self._lacking(list(map(newest_id, self.parts)))) * prices[Item.POST_READ]
        spare = most_cost(self.account, len(self.parts), prices) - self.spent - lookups
        each = prices[Item.OWNED_READ]
        return min(MOST_A_CALL, int(spare / each)) if each else MOST_A_CALL

    def _timeline(self, paging: Paging, *, clicks: bool) -> Page[Post]:
        def request(x: Reader) -> Page[Post]:
            return x.timeline(self.account.x_user_id, paging)

        with _unless_refused():  # looking the posts up may still work
            page = self._with_clicks(TIMELINE, request, paging.max_results) if clicks else None
            return page or self._call(TIMELINE, request, paging.max_results)
        return Page()

    def _look_up(self, ids: list[str], *, clicks: bool) -> set[str]:
        """Returns the ids that X does not know."""
        gone: set[str] = set()
        if ids and clicks and (page := self._with_clicks(POSTS_LOOKUP, lambda x: x.posts(ids), len(ids))):
            gone = _not_found(page)
            # X may leave out a whole post for a field that it withholds.
            ids = [one for one in ids if one not in gone and all(post.id != one for post in page.items)]
        if ids:
            gone |= _not_found(self._call(POSTS_LOOKUP, lambda x: x.posts(ids), len(ids)))
        return gone

    def _with_clicks(
        self, endpoint: Endpoint, request: Callable[[Reader], Page[Post]], most: int
    ) -> Page[Post] | None:
        """None if X refuses. A backend that has no clicks is read as usual."""
        if not self._clicks_refused:
            with _unless_refused():
                return self._call(endpoint, lambda x: request(_click_reader(x)), most)
        self._clicks_refused = True
        return None

    def _call(self, endpoint: Endpoint, request: Callable[[Provider], Page[Post]], most: int) -> Page[Post]:
        page = calls.call(
            self.actor,
            self.account,
            endpoint,
            request,
            most=most,
            count=lambda page: len(page.items),
            price=Item.OWNED_READ if endpoint is TIMELINE else None,
            charged=self._add_cost,
        )
        for post in sorted(page.items, key=lambda post: (len(post.id), post.id)):
            self.posts |= dict.fromkeys((post.id, *post.edit_ids), post)
        return page

    def _add_cost(self, usd: Decimal) -> None:
        self.spent += usd

    def _lacking(self, ids: list[str]) -> list[str]:
        return [one for one in ids if one not in self.posts and one not in self.gone]

    @cached_property
    def _prices(self) -> Prices:
        return spend.prices(self.account)

    @cached_property
    def _places(self) -> dict[int, int]:
        """Each part's place among the account's posts, newest first."""
        parts = published_since(self.account, min(map(_published_at, self.parts))).filter(deleted_at=None)
        return {
            pk: place for place, pk in enumerate(parts.order_by("-published_at").values_list("pk", flat=True))
        }


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        only_errors = error.fault is Fault.NOT_FOUND and error.status == HTTPStatus.OK
        if error.fault not in _REFUSALS and not only_errors:
            raise


def _click_reader(provider: Provider) -> Reader:
    return provider.with_clicks() if isinstance(provider, ClickReader) else provider


def _published_at(part: Part) -> datetime:
    return part.published_at or timezone.now()


def _outdated(post: Post) -> bool:
    return bool(post.edit_ids) and post.edit_ids[-1] != post.id


def _not_found(page: Page[Post]) -> set[str]:
    return {miss.resource_id for miss in page.misses if miss.not_found}
