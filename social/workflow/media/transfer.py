"""One turn of work on an upload: the calls to X, as far as they go without waiting."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.utils import timezone

from social.contract import endpoints
from social.contract.actors import Actor
from social.contract.content import MediaKind
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.records import Processing, Uploaded
from social.models import Account, MediaFile, MediaUpload
from social.provider.protocols import Provider
from social.workflow.core.locks import after
from social.workflow.gateway import calls
from social.workflow.media import ledger, limits, store
from social.workflow.media.progress import Progress, Stage

T = TypeVar("T")

# An upload may take this long from its start to the end of X's processing, plus the time for each segment.
DEADLINE = timedelta(minutes=15)
DEADLINE_PER_SEGMENT = timedelta(seconds=30)
_LONGEST_GAP_SECONDS = 60
_USUAL_LIFETIME_SECONDS = 86_400
_LONGEST_LIFETIME_SECONDS = 365 * 86_400
# X's answers that are about this file, and not about the account or the moment.
_FILE_FAULTS = (Fault.INVALID, Fault.MEDIA_REFUSED, Fault.NOT_FOUND, Fault.REFUSED, Fault.TOO_LONG)


class _Refused(PostdeskError):
    def __init__(self, message: str) -> None:
        super().__init__(Code.MEDIA_UPLOAD_ERROR, message)


@dataclass(frozen=True)
class Job:
    """A file with its alt text, and who wants it on X."""

    actor: Actor
    account: Account
    file: MediaFile
    alt_text: str
    agent_id: int | None = None  # who pays, if the worker acts for an agent
    keep_alive: Callable[[], None] = lambda: None
    progress: Progress = field(default_factory=Progress)
    step: bool = True  # in the audit log; false where the upload is all that the caller asked for


def work_on(job: Job, upload: MediaUpload) -> None:
    """Leaves the upload ready, failed or waiting for X, and never leased."""
    try:
        _Turn(job, upload).run()
    except ledger.Overtaken:
        raise
    except BaseException as error:
        with suppress(ledger.Overtaken):
            if upload.check_at and not isinstance(error, _Refused):
                ledger.release(upload)  # the bytes are paid for, so the next try starts from here
            elif isinstance(error, PostdeskError):
                ledger.fail(job.actor, upload, error, step=job.step)
            else:
                ledger.fail(job.actor, upload, _Refused(ledger.BROKEN_OFF), step=job.step)
        raise


class _Turn:
    def __init__(self, job: Job, upload: MediaUpload) -> None:
        self.job = job
        self.file = job.file
        self.upload = upload

    def run(self) -> None:
        upload = self.upload
        if upload.check_at is None:
            store.require_present(self.file)
            ledger.renew(upload, status=ledger.Status.UPLOADING)
            answer = self._send_whole() if upload.strategy == limits.SIMPLE else self._send_segments()
            processed = self._is_processed(answer)
        elif upload.processing_required:
            answer = self._call(endpoints.UPLOAD_STATUS, lambda x: x.upload_status(upload.media_id))
            processed = self._is_processed(answer)
        else:
            processed = True
        if processed:
            if upload.alt_text:
                self._call(endpoints.SET_ALT_TEXT, lambda x: x.set_alt_text(upload.media_id, upload.alt_text))
            ledger.finish(self.job.actor, upload, step=self.job.step)

    def _send_whole(self) -> Uploaded:
        data = b"".join(store.read_verified(self.file))
        return self._call(endpoints.UPLOAD_IMAGE, lambda x: x.upload_image(data, self.file.mime))

    def _send_segments(self) -> Uploaded:
        file, upload = self.file, self.upload
        with closing(store.read_verified(file, limits.SEGMENT_BYTES)) as segments:
            for index, segment in enumerate(segments):
                if not index:  # this is the call that costs, so it waits until the storage has answered
                    self._begin()
                self.job.progress.tell(Stage.UPLOADING, index, upload.segments)
                self._append(index, segment)
        return self._call(endpoints.FINISH_UPLOAD, lambda x: x.finish_upload(upload.media_id))

    def _begin(self) -> None:
        file, kind = self.file, MediaKind(self.file.kind)
        begun = self._call(endpoints.BEGIN_UPLOAD, lambda x: x.begin_upload(file.mime, kind, file.size))
        ledger.renew(self.upload, media_id=begun.media_id)

    def _append(self, index: int, segment: bytes) -> None:
        self._call(endpoints.APPEND_SEGMENT, lambda x: x.append_segment(self.upload.media_id, index, segment))

    def _is_processed(self, answer: Uploaded) -> bool:
        """Notes what X said of a file that it has whole. If X needs longer, its lease is released."""
        upload, now = self.upload, timezone.now()
        learned: dict[str, Any] = {"media_id": answer.media_id, "check_at": now}
        if answer.expires_after_secs is not None:
            learned["expires_at"] = after(min(answer.expires_after_secs, _LONGEST_LIFETIME_SECONDS))
        elif upload.expires_at is None:
            learned["expires_at"] = after(_USUAL_LIFETIME_SECONDS)
        if answer.processing is not Processing.SUCCEEDED:
            learned["processing_required"] = True
            learned["progress_percent"] = min(answer.progress_percent or upload.progress_percent, 99)
        ledger.renew(upload, **learned)
        if answer.processing is Processing.SUCCEEDED:
            return True
        if answer.processing is Processing.FAILED:
            reason = answer.error.rstrip(".") or "it gave no reason"
            raise _Refused(
                f"X could not process “{self.file}”: {reason}. Export it again, or use another file."
            )
        allowed = DEADLINE + DEADLINE_PER_SEGMENT * upload.segments
        if now > upload.created_at + allowed:
            raise _Refused(
                f"X had not finished processing “{self.file}” after {allowed.seconds // 60} minutes. "
                "Try again later, or use a shorter file."
            )
        gap = min(answer.check_after_secs, _LONGEST_GAP_SECONDS) or settings.POSTDESK_RETRY_SECONDS / 2
        ledger.release(upload, check_at=after(gap))
        return False

    def _call(self, endpoint: endpoints.Endpoint, request: Callable[[Provider], T]) -> T:
        job = self.job

        def under_lease(provider: Provider) -> T:
            """Runs for each try, since a lease is too short for a call with all its retries."""
            job.keep_alive()
            ledger.renew(self.upload)
            return request(provider)

        try:
            return calls.call(job.actor, job.account, endpoint, under_lease, agent_id=job.agent_id, step=True)
        except ProviderError as error:
            if error.fault in _FILE_FAULTS:
                raise _Refused(f"The upload of “{self.file}” failed. {error.message}") from error
            raise
