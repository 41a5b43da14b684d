"""Reads the account's own timeline as evidence: whole, in our time, and within an allowance."""

from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import Sum
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.endpoints import TIMELINE
from social.contract.errors import Code, PostdeskError
from social.contract.networks import DEFAULT
from social.contract.prices import Item, dollars
from social.contract.records import Page, Paging, Post
from social.models import Account
from social.provider.checks import MIN_PAGE
from social.workflow.accounts import identity
from social.workflow.gateway import calls, clock, spend

# Allows for what we do not know of X's clock.
CLOCK_SLACK = timedelta(seconds=30)
REACH = 3200
_PAGE_SIZE = 100
_MOST_PAGES = REACH // MIN_PAGE


class PartialAnswer(PostdeskError):
    """X answered, and charged for it, but left out something that may be the post."""

    def __init__(self, detail: str = "", account: Account | None = None) -> None:
        label = (account.net if account else DEFAULT).label
        super().__init__(Code.X_UNAVAILABLE, f"{label} gave only a partial answer. {detail}".strip())


def read(
    actor: Actor,
    account: Account,
    since: datetime,
    until: datetime | None,
    allowance: Decimal,
    *,
    polls: bool,
) -> list[Post]:
    """Newest first. It always starts afresh from `since`, because a post can appear late."""
    user_id = identity.identify(actor, account, tries=1)
    item = Item.OWNED_READ if account.owns_app else Item.POST_READ
    # X refuses an end that is not past.
    end = until if until and until < timezone.now() - CLOCK_SLACK else None

    def read_page(token: str, offset: timedelta) -> Page[Post]:
        size, reserved = _page_size(account, spend.prices(account)[item], allowance)
        paging = Paging(size, token, start_time=since + offset, end_time=end and end + offset, polls=polls)
        page = calls.call(
            actor,
            account,
            TIMELINE,
            lambda x: x.timeline(user_id, paging),
            most=reserved,
            count=lambda page: len(page.items),
            price=item,
            tries=1,
            essential=True,
        )
        _require_whole(account, page)
        return page

    offset = clock.offset(account)
    page = read_page("", offset)
    if abs(clock.offset(account) - offset) > CLOCK_SLACK / 3:  # that answer showed the window to be wrong
        offset = clock.offset(account)
        page = read_page("", offset)
    posts = list(page.items)
    for _ in range(_MOST_PAGES):
        if not page.next_token or len(posts) >= REACH:
            return [in_our_time(account, post) for post in posts]
        page = read_page(page.next_token, offset)
        posts += page.items
    raise PartialAnswer("Its pages did not end.", account)


def in_our_time(account: Account, post: Post) -> Post:
    return replace(post, created_at=post.created_at and post.created_at - clock.offset(account))


def _page_size(account: Account, price: Decimal, allowance: Decimal) -> tuple[int, int]:
    """How many posts may be asked for, and for how many of them money is set aside."""
    if not (account.monthly_budget and price):
        return _PAGE_SIZE, 0
    budget = spend.account_budget(account)
    looks = account.charges.filter(action=TIMELINE.name, agent=None, at__gte=spend.month_start())
    looked = round(looks.aggregate(usd=Sum("usd"))["usd"] or Decimal(0), 4)
    used = min(looked, max(budget.spent - budget.limit, Decimal(0)))
    # Not their sum: a post may take what remains while the page is on its way.
    size = min(int(max(allowance - used, budget.remaining) / price), _PAGE_SIZE)
    if size < MIN_PAGE:
        raise PostdeskError(
            Code.BUDGET_EXCEEDED,
            f"The monthly budget of {account} is spent, and so is the {dollars(allowance)} that looking may "
            "cost beyond it. Raise the budget to look again.",
        )
    # While some budget remains, setting it aside would hold a post that is due just now.
    return size, 0 if budget.remaining else size


def _require_whole(account: Account, page: Page[Post]) -> None:
    # That a post which one of these points at is gone says nothing about these.
    targets = {target for post in page.items for target in (post.reply_to, post.quote_of, post.repost_of)}
    elsewhere = targets - {"", *(post.id for post in page.items)}
    for miss in page.misses:
        if miss.resource_id not in elsewhere:
            raise PartialAnswer(miss.detail, account)
    for post in page.items:
        if not (post.created_at and (post.text or post.media_keys or post.has_poll or post.quote_of)):
            raise PartialAnswer(f"Post {post.id} came without its time or its content.", account)
