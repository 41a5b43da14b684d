"""Where a draft goes when its sender stops short. The caller holds the draft's lock."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError, fault_of
from social.contract.networks import Can
from social.contract.states import State
from social.kernel.backoff import MAX_TRIES, SCHEDULED_FACTOR, backoff
from social.models import Attempt, Draft
from social.workflow.core import alerts, audit, pauses
from social.workflow.core.locks import after
from social.workflow.delivery import holds, lanes, limit_alerts
from social.workflow.drafts import review, storage
from social.workflow.drafts.moves import NOTHING_RESERVED, amend, move

WAITING = "Waiting, and will be tried again by itself. "


def stop(actor: Actor, draft: Draft, error: PostdeskError) -> None:
    """The next part was definitely not posted."""
    if draft.immediate:
        _fail(actor, draft, error)
    elif draft.account.paused_at:
        holds.hold(draft, holds.Cause.PAUSED, pauses.paused_reason(draft.account))
    elif holds.is_late(draft):
        hold(draft, holds.Cause.LATE, holds.late_reason())
    elif error.retry_after_ms is not None:
        _wait(actor, draft, error, error.retry_after_ms / 1000, tries=draft.tries)
    elif error.code is Code.X_UNAVAILABLE:
        try_again(actor, draft, error, draft.tries + 1)
    elif error.code is Code.NOT_CONFIGURED:  # X never saw it
        hold(draft, holds.Cause.UNREACHABLE, f"{error.message} Then resume it.")
    elif fault_of(error) is Fault.LOOKS_AUTOMATED:
        hold(draft, holds.Cause.FLAGGED, f"{error.message} Then resume it.")
    elif error.code is Code.BUDGET_EXCEEDED:
        hold(draft, holds.Cause.BUDGET, f"{error.message} Then resume it.")
    else:
        _fail(actor, draft, error)


def try_again(actor: Actor, draft: Draft, error: PostdeskError, tries: int) -> None:
    """After so many tries that stored nothing, it waits for the next, or is held if they are used up."""
    label = draft.account.net.label
    if tries >= _most_tries(draft):
        reason = f"{tries} tries did not get it to {label}. {error.message} Resume it once that is mended."
        hold(draft, holds.Cause.UNREACHABLE, reason)
        return
    pause = backoff(settings.POSTDESK_RETRY_SECONDS, min(tries, MAX_TRIES - 1), SCHEDULED_FACTOR)
    _wait(actor, draft, error, pause, tries=tries)
    if tries == MAX_TRIES and draft.state == State.SCHEDULED:
        alerts.about(alerts.Kind.HELD, draft, f"is waiting for {label}")


def _most_tries(draft: Draft) -> int:
    """Where trying needs no person's word, as many as fit into the time by which a post may be late."""
    if not draft.account.net.can(Can.KEYED_POSTS):
        return MAX_TRIES
    longest_pause = settings.POSTDESK_RETRY_SECONDS * SCHEDULED_FACTOR ** (MAX_TRIES - 2)
    one_try = longest_pause + 2 * settings.POSTDESK_X_TIMEOUT
    return max(MAX_TRIES, int(settings.POSTDESK_MAX_LATE_MINUTES * 60 / one_try))


def unconfirm(actor: Actor, draft: Draft, why: str) -> None:
    """An attempt may have reached X. From here on only evidence or staff can move the draft."""
    unsettled = draft.attempts.filter(outcome__in=Attempt.UNSETTLED)
    # An earlier attempt's id may have come in meanwhile, and then there is nothing to wait for.
    unsettled.filter(part__tweet_id__gt="").update(outcome=Attempt.Outcome.GIVEN_UP)
    if not unsettled.update(outcome=Attempt.Outcome.UNKNOWN, detail=audit.storable(why)):
        carry_on(draft, f"The part was found on {draft.account.net.label}.")
        return
    reason = (
        f"The post may be live on {draft.account.net.label}, so it is not sent again. "
        f"Postdesk will look for it there. ({why})"
    )
    first_look = after(settings.POSTDESK_SETTLE_SECONDS)
    move(draft, State.UNCONFIRMED, reason, error_code=Code.OUTCOME_UNKNOWN, wake_at=first_look)
    _record(actor, "unconfirm", draft)


def carry_on(draft: Draft, reason: str) -> None:
    """Hands the rest to the worker, even if it began as an immediate post."""
    move(draft, State.SCHEDULED, reason, not_before=timezone.now(), tries=0, immediate=False)
    review.recheck_delayed(draft)  # the rules or the hour may have changed meanwhile


def reap(draft: Draft) -> None:
    """Its sender has stopped renewing the lease."""
    actor = system("worker")
    if draft.attempts.filter(outcome__in=Attempt.UNSETTLED).exists():
        unconfirm(actor, draft, "The sender stopped while its request was out.")
        return
    stop(actor, draft, ProviderError(Fault.NOT_CONNECTED, "The sender stopped before sending the next part."))


def _wait(actor: Actor, draft: Draft, error: PostdeskError, seconds: float, *, tries: int) -> None:
    # The exact reset, so that drafts which wait for the same one keep their order.
    until = (error.retry_at if isinstance(error, ProviderError) else None) or after(seconds)
    reason = WAITING + error.message
    fields: dict[str, Any] = lanes.not_before(draft, until) | ({} if draft.begun else NOTHING_RESERVED)
    fields |= {"error_code": error.code, "tries": tries}
    if draft.state == State.SCHEDULED:  # settling has just handed it back
        amend(draft, reason=audit.storable(reason), **fields)
    else:
        move(draft, State.SCHEDULED, reason, **fields)
    audit.record(actor, "wait", draft, note=reason, error_code=error.code)
    if review.recheck_delayed(draft):
        return
    is_long = seconds > settings.POSTDESK_MAX_LATE_MINUTES * 60
    if fault_of(error) is Fault.DAILY_LIMIT or (is_long and error.code is Code.RATE_LIMITED):
        # Short waits can follow each other all day.
        limit_alerts.waiting_for_limit(draft, once_for=f"{until:%F %H}" if is_long else f"{until:%F}")


def hold(draft: Draft, cause: holds.Cause, reason: str) -> None:
    holds.hold(draft, cause, reason)
    if cause is holds.Cause.BUDGET:
        limit_alerts.held_by_budget(draft)
    else:
        alerts.about(alerts.Kind.HELD, draft, "is held")


def _fail(actor: Actor, draft: Draft, error: PostdeskError) -> None:
    # For an immediate post, `not_before` tells its caller when trying again makes sense.
    retry_at = None if error.retry_after_ms is None else after(error.retry_after_ms / 1000)
    move(draft, State.FAILED, error.message, error_code=error.code, not_before=retry_at or draft.not_before)
    _record(actor, "fail", draft)
    alerts.about_failure(draft)


def _record(actor: Actor, verb: str, draft: Draft) -> None:
    parameters = audit.post_parameters(storage.load(draft))
    audit.record(actor, verb, draft, note=draft.reason, error_code=draft.error_code, parameters=parameters)
