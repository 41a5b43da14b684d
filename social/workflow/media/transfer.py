"""One turn of work on an upload: the calls to the network, as far as they go without waiting."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.utils import timezone

from social.contract import endpoints
from social.contract.actors import Actor
from social.contract.content import MediaKind
from social.contract.errors import Code, PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.media import SEGMENT_BYTES
from social.contract.networks import Can
from social.contract.records import Processing, Uploaded
from social.models import Account, MediaFile, MediaUpload
from social.provider.protocols import FileUploader, Marker, Provider
from social.workflow.core.locks import after
from social.workflow.gateway import calls, spend
from social.workflow.media import ledger, limits, store
from social.workflow.media.progress import Progress, Stage

T = TypeVar("T")

# X may process a file for this long, plus the time for each segment, plus as long as the file plays.
DEADLINE = timedelta(minutes=15)
DEADLINE_PER_SEGMENT = timedelta(seconds=30)
_LONGEST_GAP_SECONDS = 60
_USUAL_LIFETIME_SECONDS = 86_400
_LONGEST_LIFETIME_SECONDS = 365 * 86_400
# X's answers that are about this file, and not about the account or the moment.
_FILE_FAULTS = (Fault.INVALID, Fault.MEDIA_REFUSED, Fault.NOT_FOUND, Fault.REFUSED, Fault.TOO_LONG)
# Time alone cures these.
_PASSING = (Code.RATE_LIMITED, Code.X_UNAVAILABLE)


class _Refused(PostdeskError):
    def __init__(self, message: str) -> None:
        super().__init__(Code.MEDIA_UPLOAD_ERROR, message)


class Forgotten(_Refused):
    """X no longer knows the upload that was to be carried on. A new one may well succeed."""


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
    sensitive: bool = False


def work_on(job: Job, upload: MediaUpload) -> None:
    """Leaves the upload ready, failed, interrupted or waiting for X, and never leased."""
    try:
        _Turn(job, upload).run()
    except ledger.Overtaken:
        raise
    except BaseException as error:
        with suppress(ledger.Overtaken):
            if _can_go_on(upload, error):
                ledger.release(upload)  # it is paid for, so the next try starts from here
            elif isinstance(error, PostdeskError):
                ledger.fail(job.actor, upload, error, step=job.step)
            else:
                ledger.fail(job.actor, upload, _Refused(ledger.BROKEN_OFF), step=job.step)
        raise


def _can_go_on(upload: MediaUpload, error: BaseException) -> bool:
    if not upload.media_id or isinstance(error, _Refused):
        return False
    return upload.check_at is not None or (isinstance(error, PostdeskError) and error.code in _PASSING)


class _Turn:
    def __init__(self, job: Job, upload: MediaUpload) -> None:
        self.job = job
        self.file = job.file
        self.upload = upload
        # A file that goes in one request takes its alt text along, and the post bears the warning.
        self.described = not job.account.net.can(Can.SEGMENTED_UPLOADS)
        # Until X answers, it may have dropped the segments of an earlier turn.
        self.resuming = bool(upload.media_id) and upload.check_at is None

    def run(self) -> None:
        upload = self.upload
        if upload.check_at is None:
            store.require_present(self.file)
            if not upload.media_id:  # a file is not paid for unless its alt text and warning can be too
                spend.check(
                    self.job.account, self.job.agent_id or self.job.actor.agent_id, ledger.price(upload)
                )
            ledger.renew(upload, status=ledger.Status.UPLOADING)
            answer = self._send_whole() if upload.strategy == limits.SIMPLE else self._send_segments()
            processed = self._is_processed(answer)
        elif upload.processing_required:
            answer = self._call(endpoints.UPLOAD_STATUS, lambda x: x.upload_status(upload.media_id))
            processed = self._is_processed(answer)
        else:
            processed = True
        if processed:
            if (upload.alt_text or upload.sensitive) and not self.described:
                self._call(endpoints.SET_ALT_TEXT, self._describe)
            ledger.finish(self.job.actor, upload, step=self.job.step)

    def _describe(self, provider: Provider) -> None:
        upload = self.upload
        if upload.sensitive and isinstance(provider, Marker):
            provider.mark_sensitive(upload.media_id, upload.alt_text)
        elif upload.alt_text:
            provider.set_alt_text(upload.media_id, upload.alt_text)

    def _upload_file(self, provider: Provider) -> Uploaded:
        assert isinstance(provider, FileUploader)  # as its network's description promises
        file = self.file
        with closing(store.read_verified(file)) as chunks:
            return provider.upload_file(
                chunks, file.mime, MediaKind(file.kind), file.size, self.upload.alt_text, self._keep_alive
            )

    def _send_whole(self) -> Uploaded:
        if self.described:
            return self._call(endpoints.UPLOAD_IMAGE, self._upload_file)
        data = b"".join(store.read_verified(self.file))
        return self._call(endpoints.UPLOAD_IMAGE, lambda x: x.upload_image(data, self.file.mime))

    def _send_segments(self) -> Uploaded:
        file, upload = self.file, self.upload
        with closing(store.read_verified(file, SEGMENT_BYTES)) as segments:
            for index, segment in enumerate(segments):
                if not upload.media_id:  # this call costs, so it waits until the storage has answered
                    self._begin()
                self.job.progress.tell(Stage.UPLOADING, index, upload.segments)
                if index < upload.segments_sent:  # read only for the check of the whole file's hash
                    self._keep_alive()
                else:
                    self._append(index, segment)
        return self._call(endpoints.FINISH_UPLOAD, lambda x: x.finish_upload(upload.media_id))

    def _begin(self) -> None:
        file, kind = self.file, MediaKind(self.file.kind)
        begun = self._call(endpoints.BEGIN_UPLOAD, lambda x: x.begin_upload(file.mime, kind, file.size))
        ledger.renew(self.upload, media_id=begun.media_id, expires_at=_expiry(begun))

    def _append(self, index: int, segment: bytes) -> None:
        self._call(endpoints.APPEND_SEGMENT, lambda x: x.append_segment(self.upload.media_id, index, segment))
        ledger.renew(self.upload, segments_sent=index + 1)

    def _is_processed(self, answer: Uploaded) -> bool:
        """Notes what X said of a file that it has whole. If X needs longer, its lease is released."""
        upload, now = self.upload, timezone.now()
        learned: dict[str, Any] = {
            "media_id": answer.media_id,
            "check_at": now,
            "sent_at": upload.sent_at or now,
        }
        if answer.expires_after_secs is not None or upload.check_at is None:
            learned["expires_at"] = _expiry(answer)
        if answer.processing is not Processing.SUCCEEDED:
            learned["processing_required"] = True
            learned["progress_percent"] = min(answer.progress_percent or upload.progress_percent, 99)
        ledger.renew(upload, **learned)
        if answer.processing is Processing.SUCCEEDED:
            return True
        if answer.processing is Processing.FAILED:
            reason = answer.error.rstrip(".") or "it gave no reason"
            raise _Refused(
                f"{self.job.account.net.label} could not process “{self.file}”: {reason}. "
                "Export it again, or use another file."
            )
        allowed = DEADLINE + DEADLINE_PER_SEGMENT * upload.segments
        allowed += timedelta(seconds=self.file.duration_seconds or 0)
        if now > learned["sent_at"] + allowed:
            raise _Refused(
                f"{self.job.account.net.label} had not finished processing “{self.file}” "
                f"after {allowed.seconds // 60} minutes. Try again later, or use a shorter file."
            )
        gap = min(answer.check_after_secs, _LONGEST_GAP_SECONDS) or settings.POSTDESK_RETRY_SECONDS / 2
        ledger.release(upload, check_at=after(gap))
        return False

    def _keep_alive(self) -> None:
        self.job.keep_alive()
        ledger.renew(self.upload)

    def _call(self, endpoint: endpoints.Endpoint, request: Callable[[Provider], T]) -> T:
        job = self.job

        def under_lease(provider: Provider) -> T:
            """Runs for each try, since a lease is too short for a call with all its retries."""
            self._keep_alive()
            return request(provider)

        try:
            answer = calls.call(
                job.actor, job.account, endpoint, under_lease, agent_id=job.agent_id, step=True
            )
        except ProviderError as error:
            if error.fault in _FILE_FAULTS:
                refusal = Forgotten if self.resuming else _Refused
                raise refusal(f"The upload of “{self.file}” failed. {error.message}") from error
            raise
        self.resuming = False
        return answer


def _expiry(answer: Uploaded) -> datetime:
    seconds = _USUAL_LIFETIME_SECONDS if answer.expires_after_secs is None else answer.expires_after_secs
    return after(min(seconds, _LONGEST_LIFETIME_SECONDS))
