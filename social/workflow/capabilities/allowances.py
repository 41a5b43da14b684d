"""How much more may be done before a limit or a budget stops it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from social.contract.actors import Actor
from social.contract.endpoints import CREATE_POST
from social.contract.prices import Item
from social.models import Account
from social.workflow.capabilities.availability import Situation
from social.workflow.core.actors import hourly_allowance
from social.workflow.drafts import room
from social.workflow.gateway import spend

POSTS = "tweet"
SUBMISSIONS = "submission"

_X_WINDOW = timedelta(minutes=15)
_POSTS_IN_X_WINDOW = 100
_PARTS_OF_A_THREAD = 5  # a guess, for want of knowing what will be written


@dataclass(frozen=True)
class Allowance:
    action_type: str  # one of ours, or a route of X's
    remaining: int
    most: int
    period: timedelta
    resets_at: datetime | None  # when there is next more room


def allowances(actor: Actor, account: Account) -> list[Allowance]:
    found = []
    now = timezone.now()
    if account.daily_limit:
        recent = room.recent_posts(account)
        frees_at = recent[-1] + room.DAY if recent else None
        found.append(
            Allowance(POSTS, account.daily_limit - len(recent), account.daily_limit, room.DAY, frees_at)
        )
    if actor.hourly_limit:
        remaining, wait = hourly_allowance(actor)
        frees_at = now + wait if wait else None
        found.append(Allowance(SUBMISSIONS, remaining, actor.hourly_limit, timedelta(hours=1), frees_at))
    if account.pk:
        for seen in account.rate_windows.filter(resets_at__gt=now).order_by("route", "family"):
            period = room.DAY if seen.family.endswith("24h") else _X_WINDOW
            found.append(Allowance(seen.route, seen.remaining, seen.limit, period, seen.resets_at))
    return found


def recommended_actions(situation: Situation, known: list[Allowance], can_post: bool) -> dict[str, int]:
    """Each figure alone fits, at the price of posts without links."""
    room = [each.remaining for each in known if each.action_type in (POSTS, CREATE_POST.route)]
    if price := situation.prices[Item.POST]:
        budgets = spend.budgets(situation.account, situation.actor.agent_id)
        room += [int(budget.remaining / price) for budget in budgets]
    posts = min([_POSTS_IN_X_WINDOW, *room]) if can_post else 0
    singles = min([posts, *(each.remaining for each in known if each.action_type == SUBMISSIONS)])
    return {"replies": singles, "tweets": singles, "threads": min(singles, posts // _PARTS_OF_A_THREAD)}
