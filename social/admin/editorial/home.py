"""Home: what needs me, what goes out next, what just went out, and how each account is doing."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from social.admin.acting import actor_of
from social.admin.editorial.setup_steps import setup_steps
from social.admin.frame import Frame, capped_count
from social.admin.site import site
from social.contract.actors import Actor, Right
from social.contract.states import RequestState, State
from social.models import Account, ActionRequest, Breaker, Draft
from social.workflow.capabilities.problems import Problem
from social.workflow.drafts import room
from social.workflow.gateway import spend

_ROWS = 5
_MOST_HALF_POSTED = 100
_STUCK = {
    State.UNCONFIRMED: "May be live",
    State.FAILED: "Could not be posted",
    State.HELD: "Not sent",
}
# Nothing clears a request that went wrong, so it leaves Home with age.
_REQUESTS_SHOWN_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Tile:
    state: State
    label: str
    hint: str
    count: str
    url: str


@dataclass(frozen=True)
class AccountSummary:
    account: Account
    label: str
    state: str  # whose colour it takes
    budget: spend.Budget
    posts_today: int

    @property
    def percent_spent(self) -> int:
        return min(round(100 * self.budget.spent / self.budget.limit), 100) if self.budget.limit else 0


def home(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if not actor.may(Right.READ_PRIVATE):
        return site.render(request, "desk/home.html", "Home")
    accounts = list(Account.for_posting())
    # Reviewers answer for everything, and authors for their own.
    mine: dict[str, Any] = {} if actor.may(Right.REVIEW) else {"author_user": actor.id}
    frame = Frame.of(request)
    tiles = _tiles(actor, mine, frame)
    half_posted = _half_posted(mine)
    stuck = [
        draft
        for tile in tiles
        if tile.count and tile.state in _STUCK
        for draft in Draft.objects.filter(state=tile.state, **mine).order_by("-due_at")[:_ROWS]
        if draft not in half_posted
    ][:_ROWS]
    upcoming = [
        draft
        for state in (State.SENDING, State.QUEUED, State.SCHEDULED)
        for draft in Draft.objects.filter(state=state, due_at__isnull=False).order_by("due_at")[:_ROWS]
    ][:_ROWS]
    published = list(Draft.objects.filter(published_at__isnull=False).order_by("-published_at")[:_ROWS])
    prefetch_related_objects([*half_posted, *stuck, *upcoming, *published], "account", "parts__attachments")
    gone_wrong = ActionRequest.objects.filter(
        state__in=(RequestState.UNCONFIRMED, RequestState.FAILED),
        updated_at__gt=timezone.now() - _REQUESTS_SHOWN_FOR,
        **mine,
    )
    return site.render(
        request,
        "desk/home.html",
        "Home",
        tiles=tiles,
        half_posted=half_posted,
        stuck=stuck,
        stuck_requests=list(gone_wrong.select_related("account").order_by("-pk")[:_ROWS]),
        upcoming=upcoming,
        published=published,
        accounts=_summaries(accounts, frame.problems),
        any_paused=any(account.paused_at for account in accounts),
        any_running=any(not account.paused_at for account in accounts),
        steps=setup_steps(actor, accounts),
    )


def _half_posted(mine: dict[str, Any]) -> list[Draft]:
    """Unfinished threads that have a part posted, oldest first."""
    unfinished = [state for state in State if state != State.PUBLISHED]
    live = Count("parts", filter=Q(parts__tweet_id__gt="", parts__deleted_at=None))
    begun = Draft.objects.filter(state__in=unfinished, begun=True, **mine).annotate(live_parts=live)
    return list(begun.filter(live_parts__gt=0).order_by("pk")[:_MOST_HALF_POSTED])


def _tiles(actor: Actor, mine: dict[str, Any], frame: Frame) -> list[Tile]:
    def tile(state: State, hint: str) -> Tile:
        query = urlencode({"state__exact": state} | ({"author": f"user-{actor.id}"} if mine else {}))
        count = capped_count(Draft.objects.filter(state=state, **mine))
        return Tile(
            state, state.capitalize(), hint, count, f"{reverse('admin:social_draft_changelist')}?{query}"
        )

    if mine:
        first = tile(State.REJECTED, "Sent back to you")
    else:
        first = Tile(
            State.PENDING, "To review", "Waiting for a yes or no", frame.waiting, reverse("admin:review")
        )
    return [first, *(tile(state, hint) for state, hint in _STUCK.items())]


def _summaries(accounts: list[Account], problems: list[Problem]) -> list[AccountSummary]:
    with_problems = {problem.account_id for problem in problems}
    breaker_open = set(
        Breaker.objects.filter(open_until__gt=timezone.now()).values_list("account", flat=True)
    )
    found = []
    sent = room.recent_counts(accounts)
    for account, budget in zip(accounts, spend.account_budgets(accounts), strict=True):
        posts = min(sent[account.pk], account.daily_limit)
        statuses = (
            (account.is_disconnected, "Disconnected", State.FAILED),
            (account.paused_at, "Paused", State.HELD),
            (account.pk in with_problems, "Cannot post", State.FAILED),
            (account.pk in breaker_open, f"{account.net.label} is not answering", State.FAILED),
            (budget.limit and not budget.remaining, "Budget spent", State.FAILED),
            (account.daily_limit and posts >= account.daily_limit, "At its daily limit", State.HELD),
            (budget.nearly_spent(), "Budget nearly spent", State.PENDING),
            (True, "Ready", State.PUBLISHED),
        )
        label, state = next((label, state) for applies, label, state in statuses if applies)
        found.append(AccountSummary(account, label, state, budget, posts))
    return found
