"""Uploads a scheduled draft's media ahead of its time, so that X's processing does not make it late."""

from datetime import datetime

from django.utils import timezone

from social.contract.actors import system
from social.contract.errors import Code, PostdeskError
from social.contract.states import WAITING_TO_GO, State
from social.models import Attachment, Draft
from social.workflow.core import alerts, audit
from social.workflow.core.locks import after
from social.workflow.drafts import timing
from social.workflow.drafts.moves import Moved, amend, locked_draft
from social.workflow.gateway import access
from social.workflow.media import ledger, uploads
from social.workflow.media.transfer import Job

_PREPARE_AGAIN_SECONDS = 120
_ON_ITS_WAY = (*WAITING_TO_GO, State.SENDING)


def prepare(draft_id: int) -> None:
    """Does what can be done now, and sets when to come back."""
    draft = Draft.objects.select_related("account").filter(pk=draft_id).first()
    if draft is None or draft.prepare_at is None or not access.has_keys(draft.account):
        return
    # The task may be late or repeated, and the draft moved to another day meanwhile.
    if (
        draft.state == State.SCHEDULED
        and draft.due_at
        and draft.due_at > timezone.now() + timing.UPLOAD_AHEAD
    ):
        return
    again_at = None
    if draft.state == State.SCHEDULED:
        # A pause may be lifted before the draft's time.
        again_at = after(_PREPARE_AGAIN_SECONDS) if draft.account.paused_at else _upload_ahead(draft)
    # The sweep may have pushed `prepare_at` on again during a long upload; a reschedule changes `due_at`.
    unmoved = Draft.objects.filter(pk=draft.pk, due_at=draft.due_at, content_hash=draft.content_hash)
    unmoved.filter(prepare_at__isnull=False).update(prepare_at=again_at)


def _upload_ahead(draft: Draft) -> datetime | None:
    def still_wanted() -> None:
        waiting = Draft.objects.filter(pk=draft.pk, state__in=_ON_ITS_WAY, content_hash=draft.content_hash)
        if not waiting.filter(account__paused_at=None).exists():
            raise Moved

    attachments = Attachment.objects.filter(part__draft=draft, part__tweet_id="").order_by(
        "part__index", "position"
    )
    waits = []
    try:
        for each in attachments:
            job = Job(
                system("worker"),
                draft.account,
                each.file,
                each.alt_text,
                draft.payer_id,
                still_wanted,
                sensitive=draft.sensitive,
            )
            upload, _ = uploads.advance(job, draft.due_at)
            if upload.status != ledger.Status.READY:
                waits.append(uploads.seconds_to_wait(upload))
    except Moved:
        return None
    except PostdeskError as error:
        if error.retry_after_ms is not None:
            return after(error.retry_after_ms / 1000)
        if error.code is Code.X_UNAVAILABLE:
            return after(_PREPARE_AGAIN_SECONDS)
        _warn(draft, error)
        return None
    return after(min(waits)) if waits else None


def _warn(seen: Draft, error: PostdeskError) -> None:
    """Staff have until the draft's time to mend it. A pause has had its own alert."""
    with locked_draft(seen.account_id, seen.pk) as draft:
        if (
            draft.state == State.SCHEDULED
            and draft.content_hash == seen.content_hash
            and not draft.account.paused_at
        ):
            reason = (
                f"Its media could not be uploaded ahead of its time. {error.message} "
                "One more try is made at its time; it does not go out without its media."
            )
            amend(draft, reason=audit.storable(reason), error_code=error.code)
            alerts.about(alerts.Kind.FAILED, draft, "may fail: its media could not be uploaded")
