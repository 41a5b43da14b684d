"""Pictures go to the account's server. A video goes to the video service, which stores it there."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from social.contract.faults import Fault, ProviderError
from social.contract.networks.bluesky import Blob
from social.contract.records import Processing, Uploaded
from social.provider.bluesky import parsing
from social.provider.bluesky.xrpc import Client, Refusal
from social.provider.guarded import Streamed
from social.provider.servers import Server
from social.provider.values import Json, as_count, as_object, as_text

# A server drops a blob that no record uses. If it does so sooner, the file is uploaded again.
_KEPT_SECONDS = 3600
_SERVICE_TOKEN_SECONDS = 1800
_JOB = re.compile(r"job\.(?P<alt>[0-9a-f]+)\.(?P<id>[\w.:-]{1,200})", re.ASCII)


class Uploads:
    def __init__(self, client: Client, did: str, video_service: Server) -> None:
        self._client = client
        self._did = did
        self._video_service = video_service

    def image(self, data: bytes, mime: str, alt_text: str, tick: Callable[[], None]) -> Uploaded:
        body = Streamed([data], len(data))
        answer = self._client.post("com.atproto.repo.uploadBlob", data=body, mime=mime, tick=tick)
        blob = parsing.read_blob(as_object(answer.get("blob")), Blob.mark(alt_text), sized=False)
        if blob != Blob.of(hashlib.sha256(data).hexdigest(), alt_text):
            raise self._client.unreadable()
        return Uploaded(str(blob), expires_after_secs=_KEPT_SECONDS)

    def video(
        self, chunks: Iterable[bytes], mime: str, size: int, alt_text: str, tick: Callable[[], None]
    ) -> Uploaded:
        service = Client(self._video_service, self._service_token())
        status = _job_status(
            service,
            "POST",
            "uploadVideo",
            params={"did": self._did, "name": f"{time.time_ns()}.{'mp4' if mime == 'video/mp4' else 'mov'}"},
            data=Streamed(chunks, size),
            mime=mime,
            tick=tick,
        )
        return _progress(service, status, Blob.mark(alt_text))

    def status(self, media_id: str) -> Uploaded:
        if not (job := _JOB.fullmatch(media_id)):
            return Uploaded(str(Blob.parse(media_id)))
        service = Client(self._video_service)
        status = _job_status(service, "GET", "getJobStatus", params={"jobId": job["id"]})
        return _progress(service, {"jobId": job["id"], **status}, job["alt"])

    def _service_token(self) -> str:
        """It lets the service store a blob on this account, and nothing else."""
        answer = self._client.get(
            "com.atproto.server.getServiceAuth",
            aud=as_text(self._client.get("com.atproto.server.describeServer").get("did")),
            lxm="com.atproto.repo.uploadBlob",
            exp=int(time.time()) + _SERVICE_TOKEN_SECONDS,
        )
        if token := as_text(answer.get("token")):
            return token
        raise self._client.unreadable()


def _job_status(service: Client, verb: str, method: str, **parts: Any) -> Json:
    try:
        answer = service.request(verb, f"/xrpc/app.bsky.video.{method}", **parts)
    except Refusal as refusal:
        if refusal.name == "already_exists":  # it has this video, and names the job
            return {"jobId": refusal.body.get("jobId")}
        if refusal.fault in (
            Fault.UNAUTHORIZED,
            Fault.FORBIDDEN,
            Fault.LOCKED,
        ):  # no cause to pause an account
            reason = service.redact(as_text(refusal.body.get("message")) or refusal.name).rstrip(".")
            raise ProviderError(
                Fault.REFUSED,
                f"Bluesky's video service refused it: {reason}. "
                "The account needs a verified email address, and has a daily allowance of videos.",
            ) from None
        raise
    return as_object(answer.get("jobStatus")) or answer


def _progress(service: Client, status: Json, alt_mark: str) -> Uploaded:
    if stored := as_object(status.get("blob")):
        blob = parsing.read_blob(stored, alt_mark, sized=True)
        if not blob.is_sound:
            raise service.unreadable()
        return Uploaded(str(blob), expires_after_secs=_KEPT_SECONDS)
    job = Uploaded(f"job.{alt_mark}.{as_text(status.get('jobId'))}", processing=Processing.PENDING)
    if status.get("state") == "JOB_STATE_FAILED":
        reason = service.redact(as_text(status.get("message")) or as_text(status.get("error")))
        return replace(job, media_id=job.media_id[:200], processing=Processing.FAILED, error=reason)
    if not _JOB.fullmatch(job.media_id):
        raise service.unreadable()
    return replace(job, progress_percent=as_count(status.get("progress")))
