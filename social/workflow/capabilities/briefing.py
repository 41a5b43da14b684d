"""What a writer should know before drafting: the rules that apply, and what is already on its way."""

from typing import Any

from django.db.models import F, Q

from social.contract.actors import Actor, Right
from social.contract.prices import Item
from social.contract.states import STOPPED, UNDER_WAY, RequestState
from social.models import Account, ActionRequest, Draft, PolicyRule, SensitiveTerm
from social.workflow.accounts import lookup
from social.workflow.capabilities.report import PLAN_LIMITS
from social.workflow.drafts.describing import describe_all
from social.workflow.gateway import spend

QUEUE_SIZE = 50

_WHAT_WAITS = {
    Account.ReviewMode.ALL: "Every post and every other change waits for a reviewer.",
    Account.ReviewMode.STANDARD: (
        "Original posts, replies to the account's own posts and bookmarks go out unreviewed. "
        "Replies to, quotes of and links to other people's posts, sensitive content and other changes wait."
    ),
}
_CONDITIONS = ("action", "words", "link_domains", "mentions", "from_hour", "until_hour")


def queue(actor: Actor) -> dict[str, Any]:
    """Drafts that are submitted and not yet out, soonest first, and the changes that wait for review."""
    actor.require(Right.READ_PRIVATE)
    accounts = lookup.usable_by(actor)
    drafts = Draft.objects.filter(account__in=accounts, state__in=(*UNDER_WAY, *STOPPED))
    soonest = drafts.order_by(F("scheduled_for").asc(nulls_first=True), "pk")[:QUEUE_SIZE]
    requests = ActionRequest.objects.filter(account__in=accounts, state=RequestState.PENDING).order_by("pk")
    return {
        "drafts": describe_all(list(soonest)),
        "draft_count": drafts.count(),
        "requests": list(requests.values("id", "summary", "author")[:QUEUE_SIZE]),
        "request_count": requests.count(),
    }


def posting_rules(actor: Actor) -> dict[str, Any]:
    """The sensitive terms are counted, not listed: they are often what must not get out."""
    actor.require(Right.READ_PRIVATE)
    prices = spend.prices()
    priced = (Item.POST, Item.POST_WITH_LINK, Item.MEDIA_UPLOAD, Item.POST_READ)
    return {
        "accounts": [_rules_of(actor, account) for account in lookup.usable_by(actor)],
        "submissions_per_hour": actor.hourly_limit or None,
        "sensitive_term_count": SensitiveTerm.objects.count(),
        "prices_usd": {str(item): float(prices[item]) for item in priced},
        "plan_limits": list(PLAN_LIMITS),
    }


def _rules_of(actor: Actor, account: Account) -> dict[str, Any]:
    rules = PolicyRule.objects.filter(
        Q(account=None) | Q(account=account), Q(agent=None) | Q(agent=actor.agent_id), enabled=True
    )
    mode = Account.ReviewMode.ALL if actor.always_review else Account.ReviewMode(account.review_mode)
    return {
        "account": account.handle or None,
        "network": account.network,
        "sandbox": account.is_sandbox,
        "paused": account.pause_reason or None,
        "time_zone": account.time_zone,
        "weekly_slots": [str(slot) for slot in account.slots.all()],
        "max_length": account.max_length,
        "posts_per_day": account.daily_limit or None,
        "monthly_budget_usd": float(account.monthly_budget) or None,
        "review_mode": account.review_mode,
        "review": _WHAT_WAITS[mode],
        "rules": [
            {name: value for name, value in rule.items() if value not in ("", None)}
            for rule in rules.values("name", "effect", *_CONDITIONS)
        ],
    }
