"""An upload whose caller waits for the media id, its dry run, and how an upload stands."""

from dataclasses import dataclass
from decimal import Decimal

from social.contract.actors import Actor, Right
from social.contract.content import STANDARD_LENGTH, Content, Media, MediaKind, PartContent
from social.contract.endpoints import UPLOAD_IMAGE, UPLOAD_STATUS
from social.contract.errors import MediaTooLarge, PostdeskError
from social.contract.media import Inspected
from social.kernel.pricing import upload_price
from social.kernel.validation import normalise, validate
from social.models import Account, MediaUpload
from social.provider.checks import is_id
from social.workflow.accounts import identity
from social.workflow.core import audit, cancellation
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.gateway import access, spend
from social.workflow.media import intake, ledger, library, references, removal, uploads
from social.workflow.media.limits import video_limits
from social.workflow.media.progress import Progress
from social.workflow.media.transfer import Job


@dataclass(frozen=True)
class Checked:
    """A file as it was made to fit, with its alt text as it is sent. The file's path is gone."""

    file: Inspected
    alt_text: str

    @property
    def cost(self) -> Decimal:
        return upload_price(Media(self.file.sha256, self.file.kind, self.alt_text), spend.prices())


@dataclass(frozen=True)
class Done:
    checked: Checked
    upload: MediaUpload
    cached: bool


def check(
    actor: Actor, account: Account, source: intake.Source, alt_text: str, progress: Progress | None = None
) -> Checked:
    """The dry run: no call to X, and nothing is kept. The account may be unsaved."""
    actor.require(Right.READ_PRIVATE, account.pk)
    alt_text = _checked_alt_text(alt_text)
    with intake.inspected(source, video_limits(account), progress or Progress()) as inspected:
        return Checked(inspected, alt_text)


def upload(actor: Actor, account: Account, source: intake.Source, alt_text: str, progress: Progress) -> Done:
    """Returns once X's processing has ended."""
    with audit.recording_refusals(actor, "upload", account):
        actor.require(Right.WRITE, account.pk)
        alt_text = _checked_alt_text(alt_text)
        refuse_if_paused(account)
        access.require(account, UPLOAD_IMAGE)
        limits = video_limits(account, assume_premium=account.uses_x_api and not account.x_user_id)
        with intake.inspected(source, limits, progress) as inspected:
            cancellation.check()
            _check_subscription(actor, account, inspected)
            file = library.keep(actor, inspected, source.name)
    with removal.taking_back_if_refused(actor, [file]):
        ready, worked = uploads.complete(Job(actor, account, file, alt_text, progress=progress, step=False))
    if not worked:
        ledger.record(actor, "reuse_upload", ready)
    return Done(Checked(inspected, alt_text), ready, cached=not worked)


def look_up(actor: Actor, account: Account, media_id: str) -> MediaUpload:
    """Asks X only about a file that it is still processing, and no sooner than it advised."""
    actor.require(Right.WRITE, account.pk)
    access.require(account, UPLOAD_STATUS)
    rows = account.uploads.filter(media_id=media_id).select_related("file").order_by("pk")
    found = rows.last() if is_id(media_id) else None
    if found is None:
        raise references.unknown_id(account, media_id)
    if found.file and ledger.detailed_status(found) == ledger.PROCESSING and not account.paused_at:
        try:
            uploads.advance(Job(actor, account, found.file, found.alt_text, sensitive=found.sensitive))
        except PostdeskError:
            if not rows.filter(status=ledger.Status.FAILED).exists():  # X's verdict is the answer
                raise
        found.refresh_from_db()
    return found


def _check_subscription(actor: Actor, account: Account, file: Inspected) -> None:
    """X tells the subscription with the account's name. A video that needs Premium has it asked now."""
    seconds = file.duration_seconds or 0
    if file.kind == MediaKind.VIDEO and video_limits(account).excess(file.size, seconds):
        identity.identify(actor, account)
        if excess := video_limits(account).excess(file.size, seconds):
            raise MediaTooLarge(excess)


def _checked_alt_text(alt_text: str) -> str:
    """By the rules of the post that it will be part of, so that a paid upload is never unusable."""
    post = normalise(Content((PartContent("", (Media("", MediaKind.IMAGE, alt_text),)),)))
    validate(post, STANDARD_LENGTH)
    return post.parts[0].media[0].alt_text
