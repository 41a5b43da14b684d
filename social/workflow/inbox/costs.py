"""What fetching mentions can cost, and how much of the budget it may use."""

from decimal import Decimal

from social.contract.prices import Item, Prices
from social.models import Account
from social.workflow.drafts import promised
from social.workflow.gateway import spend


def item(account: Account) -> Item:
    return Item.OWNED_READ if account.owns_app else Item.POST_READ


def users_a_post(account: Account) -> int:
    """Its author comes along. By X's newer names so do the posts that it refers to, at a user's price."""
    return 2 if "tweet" in account.newer_names else 1


def most_a_mention(account: Account, prices: Prices) -> Decimal:
    return prices[item(account)] + prices[Item.USER_READ] * users_a_post(account)


def most_to_read_again(account: Account, prices: Prices) -> Decimal:
    return prices[Item.POST_READ] + prices[Item.USER_READ] * users_a_post(account)


def spare(account: Account, prices: Prices, *, scheduled: bool) -> Decimal | None:
    """The budget less the posts that wait, and for a schedule less its last fifth. None is no limit."""
    if not (account.net.priced and account.monthly_budget):
        return None
    budget = spend.account_budget(account)
    limit = budget.limit * spend.NEARLY_SPENT if scheduled else budget.limit
    return limit - budget.spent - promised.to_waiting_posts(account, prices)
