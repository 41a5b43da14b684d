"""After a post that X did not answer, the account's other posts wait until X is seen to answer again.

Each post sent into an outage would be left for staff to settle, so a read goes first in its place.
"""

from collections.abc import Callable
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.endpoints import ME, TIMELINE
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.records import Paging
from social.models import Account, Attempt, Draft
from social.workflow.core import alerts
from social.workflow.core.locks import after, locked_account
from social.workflow.delivery import lanes, stopping
from social.workflow.drafts import review
from social.workflow.gateway import calls

_FIRST_WAIT_SECONDS = 15
_MOST_DOUBLINGS = 5
_ALERT_AFTER_SECONDS = 300
_SMALLEST_PAGE = 5


def note_unanswered(account: Account) -> None:
    """The caller holds the account's lock. Reads may work while posting does not, so each wait doubles."""
    wait = _first_wait() * 2 ** min(account.unanswered_posts, _MOST_DOUBLINGS)
    _save(account, unanswered_posts=account.unanswered_posts + 1, probe_at=after(wait))


def note_stored(account: Account, attempt: Attempt) -> None:
    """X stored this post. If it is the account's latest, posting works. The caller holds the lock."""
    if account.unanswered_posts and not account.attempts.filter(started_at__gt=attempt.started_at).exists():
        _save(account, unanswered_posts=0, probe_at=None)
        lanes.end_wait(account.pk, stopping.WAITING + _silent(account))


def must_wait(draft: Draft) -> bool:
    """Puts the account's due drafts off if it is too soon to ask X. The caller holds the lock."""
    account, now = draft.account, timezone.now()
    if account.probe_at is None or account.probe_at <= now:
        return False
    if draft.attempts.filter(outcome=Attempt.Outcome.GIVEN_UP, part__tweet_id="").exists():
        return False  # sending the lost post again puts no other at risk
    for waiting in lanes.put_off(
        account.pk, lanes.due(account.pk, now), account.probe_at, stopping.WAITING + _silent(account)
    ):
        review.recheck_delayed(waiting)
    return True


def require_answer(actor: Actor, draft: Draft, keep_alive: Callable[[], None]) -> None:
    """Raises, with the time to try again, while an outage lasts. Call it in no transaction."""
    account = draft.account
    if account.probe_at is None:
        return
    # A caller has X asked at once, unless a read's answer has already misled us.
    if draft.immediate and account.unanswered_posts > 1 and account.probe_at > timezone.now():
        raise ProviderError(Fault.BREAKER_OPEN, _silent(account), retry_at=account.probe_at)
    answers = _answers(actor, account, keep_alive)
    with locked_account(account.pk) as current:
        if answers:
            _save(current, probe_at=None)
            return
        retry_at = max(after(_first_wait()), current.probe_at or timezone.now())
        _save(current, probe_at=retry_at)
        _alert_if_long(current)
    raise ProviderError(Fault.BREAKER_OPEN, _silent(account), retry_at=retry_at)


def _answers(actor: Actor, account: Account, keep_alive: Callable[[], None]) -> bool:
    """X charges for each post read, so a page that starts now is free. A refusal is an answer too."""
    page = Paging(_SMALLEST_PAGE, start_time=timezone.now())

    def read_nothing() -> object:
        return calls.call(
            actor,
            account,
            TIMELINE,
            lambda x: x.timeline(account.x_user_id, page),
            most=0,
            count=lambda found: len(found.items),
            tries=1,
            essential=True,
            step=True,
        )

    def read_user() -> object:
        """In case only the timeline is down."""
        return calls.call(actor, account, ME, lambda x: x.me(), tries=1, essential=True, step=True)

    for read in (read_nothing, read_user):
        keep_alive()
        try:
            read()
        except PostdeskError as error:
            unasked = error.code is Code.RATE_LIMITED and read is read_nothing
            if error.code is Code.X_UNAVAILABLE or unasked:
                continue
        return True
    return False


def _alert_if_long(account: Account) -> None:
    lost = account.attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED).order_by("started_at").last()
    if lost and lost.started_at < after(-_ALERT_AFTER_SECONDS):
        alerts.about_account(
            alerts.Kind.HELD,
            account,
            cause=f"outage:{lost.pk}",
            title=f"Posts for {account} are waiting for {account.net.label}",
            body=f"{_silent(account)} They then go out by themselves. Cancel any that must not go out late.",
        )


def _silent(account: Account) -> str:
    label = account.net.label
    return f"{label} did not answer an earlier post, so this account's posts wait until it answers again."


def _first_wait() -> float:
    return min(_FIRST_WAIT_SECONDS, max(settings.POSTDESK_BREAKER_OPEN_SECONDS, 0.1))


def _save(account: Account, **fields: int | datetime | None) -> None:
    Account.objects.filter(pk=account.pk).update(**fields)
    vars(account).update(fields)
