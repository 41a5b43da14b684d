"""Submitting, approving and rejecting a series, by the rules that hold for a draft."""

import logging

from social.contract.actors import Actor, Right
from social.contract.errors import forbidden, invalid
from social.contract.policy import Effect
from social.contract.states import Approval
from social.contract.vetoes import VetoCause, strongest
from social.kernel.memo import remembering
from social.models import Series
from social.workflow.core import audit
from social.workflow.core.actors import check_hourly_limit
from social.workflow.core.authorship import (
    approval_reason,
    clean_note,
    rejection_reason,
    require_approver,
    with_handler,
)
from social.workflow.core.locks import DATABASE_FAULTS
from social.workflow.drafts import occurrences, review, vetoes
from social.workflow.series import judging, making, moves

log = logging.getLogger(__name__)


def route(actor: Actor, series: Series) -> None:
    """To `active` or to `pending`, as policy says. It is one submission, however many posts come of it."""
    check_hourly_limit(actor, editors=series.editors)
    moves.amend(series, editors=with_handler(series, actor))
    verdict = judging.require(actor, series)
    if verdict.effect is Effect.ALLOW:
        moves.activate(series, verdict.reason, review.POLICY, reviewed=False)
        audit.record(actor, "submit", series, note=verdict.reason)
    else:
        judging.to_pending(actor, series, verdict.reason, "submit")


def keep_for_review(series: Series, cause: VetoCause) -> None:
    """From now on it waits whatever it says, and its texts wait in any draft or series."""
    cause = strongest([series.veto, cause]) or cause
    moves.amend(series, veto=cause)
    vetoes.keep_words(series.account_id, series.contents(), cause)
    occurrences.wake(series.account.series.filter(reviewed=False))


def topped_up(series: Series) -> Series:
    """After a verb has committed, so that its answer names the first drafts."""
    try:
        making.top_up(series.pk)
        return Series.objects.select_related("account").get(pk=series.pk)
    except DATABASE_FAULTS:
        log.exception("The drafts of %s are left to the worker", series)
        return series


@remembering()
def approve(actor: Actor, series_id: int, *, seen: str = "") -> Series:
    """`seen` is the `content_hash` of what the reviewer read. Staff need not have it submitted first."""
    before = moves.visible(actor, series_id)
    with audit.recording_refusals(actor, "approve_series", before):
        _require_reviewer(actor)
        judging.refuse_obstacles(actor, before)
        with moves.locked(before) as series:
            require_approver(actor, series.account, series)
            moves.require_unchanged(series, seen or before.content_hash)
            if series.state not in (Series.State.DRAFT, Series.State.PENDING):
                raise invalid(f"{series} is {series.state}, so it cannot be approved.")
            judging.require(actor, series)
            moves.amend(series, excused=list(occurrences.writers_gone(series)))
            moves.activate(series, approval_reason(actor), actor.label, reviewed=True)
            audit.record(actor, "approve_series", series, note=occurrences.recurrence_of(series).in_words())
    return topped_up(series)


def reject(actor: Actor, series_id: int, note: str = "", *, seen: str = "") -> Series:
    before = moves.visible(actor, series_id)
    with audit.recording_refusals(actor, "reject_series", before):
        _require_reviewer(actor)
        with moves.locked(before) as series:
            moves.require_unchanged(series, seen)
            if series.state != Series.State.PENDING:
                raise invalid(f"{series} is {series.state}, so it cannot be rejected.")
            note = clean_note(note)
            reason = rejection_reason(actor, note)
            moves.stop(actor, series, Series.State.REJECTED, reason)
            keep_for_review(series, VetoCause.TURNED_DOWN)
            audit.record(actor, "reject_series", series, note=note, approval=Approval.REJECTED)
            return series


def _require_reviewer(actor: Actor) -> None:
    actor.require(Right.REVIEW)
    if not actor.is_staff:
        raise forbidden("Only staff may decide on a series. Ask a reviewer.")
