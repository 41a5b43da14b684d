"""An agent puts a file in the library. Nothing goes to X, and nothing is charged."""

from dataclasses import dataclass

from django.db import transaction

from social.contract.actors import Actor, Right
from social.contract.media import Inspected, VideoLimits
from social.models import Account, AltText
from social.workflow.accounts import lookup
from social.workflow.core import audit, cancellation
from social.workflow.media import direct, intake, library, removal
from social.workflow.media.library_ids import Item
from social.workflow.media.limits import video_limits
from social.workflow.media.progress import Progress


@dataclass(frozen=True)
class Added:
    item: Item
    inspected: Inspected  # its path is gone


def limits_for(actor: Actor, account: Account | None) -> VideoLimits:
    """With no account named, the widest of the actor's. A draft is checked against its own account's."""
    accounts = [account] if account else lookup.usable_by(actor) or [lookup.for_dry_run(actor)]
    each = [video_limits(one) for one in accounts]
    return VideoLimits(max(one.max_bytes for one in each), max(one.max_seconds for one in each))


def check(
    actor: Actor, account: Account | None, source: intake.Source, alt_text: str, progress: Progress
) -> direct.Checked:
    """The dry run, which keeps nothing."""
    actor.require(Right.READ_PRIVATE, account.pk if account else None)
    alt_text = direct.checked_alt_text(alt_text)
    with intake.inspected(source, limits_for(actor, account), progress) as inspected:
        return direct.Checked(inspected, alt_text)


def add(
    actor: Actor, account: Account | None, source: intake.Source, alt_text: str, progress: Progress
) -> Added:
    with audit.recording_refusals(actor, "add_media", account):
        actor.require(Right.WRITE, account.pk if account else None)
        alt_text = direct.checked_alt_text(alt_text)
        with intake.inspected(source, limits_for(actor, account), progress) as inspected:
            cancellation.check()
            file = library.keep(actor, inspected, source.name)
    with removal.taking_back_if_refused(actor, [file]), transaction.atomic():
        if alt_text:
            described = {"file": file, "account": account, "author": actor.label, "alt_text": alt_text}
            AltText.objects.filter(**described).delete()  # the newest row is the one that is offered
            AltText.objects.create(**described)
        audit.record(actor, "add_media", file, note=". ".join([str(file), *inspected.notes]), account=account)
    return Added(Item(file, alt_text), inspected)
