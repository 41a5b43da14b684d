"""Tells staff which budget or limit keeps an account's posts back."""

from social.models import Account, Draft
from social.workflow.core import alerts
from social.workflow.drafts import room
from social.workflow.gateway import spend


def held_by_budget(draft: Draft) -> None:
    """Drafts that were due together share one alert. One that comes due after it gets its own."""
    budgets = spend.budgets(draft.account, draft.payer_id)
    owner = min(budgets, key=lambda budget: budget.remaining).owner if budgets else draft.account
    whose = "the account's" if isinstance(owner, Account) else f"the agent {owner}'s"
    series = f"budget:{draft.account_id}:{owner._meta.model_name}:{owner.pk}:"
    if not alerts.told_since(alerts.Kind.HELD, series, draft.due_at or draft.updated_at):
        alerts.alert(
            alerts.Kind.HELD,
            cause=f"{series}{draft.updated_at.timestamp()}",
            title=f"Posts for {draft.account} are held: {whose} budget does not cover them",
            body=f"{draft} is the first. {draft.reason}",
            path=alerts.HELD_DRAFTS,
        )


def waiting_for_limit(draft: Draft, *, once_for: str) -> None:
    account = draft.account
    needed = len(room.recent_posts(account)) + draft.parts.filter(tweet_id="").count()
    limit = "its daily limit" if 0 < account.daily_limit < needed else f"a limit at {account.net.label}"
    title = f"Posts for {account} are waiting: {limit} is reached"
    alerts.about_account(alerts.Kind.HELD, account, cause=once_for, title=title, body=draft.reason)
