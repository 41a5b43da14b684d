"""Smaller copies of pictures, for a network that takes less than the library holds."""

from dataclasses import replace
from pathlib import Path, PurePath

from social.contract.actors import Actor
from social.contract.media import Inspected
from social.contract.networks import Limits
from social.contract.scratch import write_scratch_file
from social.kernel.media import fit_picture
from social.models import Account, MediaFile
from social.workflow.core import audit
from social.workflow.media import intake, library, quota, store

_CARD_PIXELS = 2000 * 1050


def fits(file: MediaFile, limits: Limits) -> bool:
    return (
        file.size <= limits.image_bytes
        and (not limits.image_pixels or file.width * file.height <= limits.image_pixels)
        and (not limits.mime_types or file.mime in limits.mime_types)
    )


def fitted(actor: Actor, account: Account, file: MediaFile) -> MediaFile:
    """The same picture always gives the same copy. The original stays in the library."""
    with intake.scratch_folder() as folder:
        copy = fit_picture(write_scratch_file(store.read_verified(file), folder), folder, account.net.limits)
        name = f"{PurePath(file.name).stem or 'Picture'} for {account.net.label}.{store.extension(copy.mime)}"
        return _keep(actor, account, copy, name)


def card_picture(actor: Actor, account: Account, path: Path, scratch: Path) -> MediaFile:
    limits = account.net.limits
    copy = fit_picture(
        path, scratch, replace(limits, image_bytes=limits.card_image_bytes, image_pixels=_CARD_PIXELS)
    )
    return _keep(actor, account, copy, f"Link card.{store.extension(copy.mime)}")


def _keep(actor: Actor, account: Account, copy: Inspected, name: str) -> MediaFile:
    quota.admit(copy)
    file = library.keep(actor, copy, name)
    audit.record(
        actor, "add_media", file, note=". ".join([str(file), *copy.notes]), account=account, step=True
    )
    return file
