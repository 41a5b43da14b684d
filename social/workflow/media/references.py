"""From the media ids that agents hold to our copies of the files."""

import re
from collections.abc import Sequence

from social.contract.actors import Actor, Right
from social.contract.content import Media, MediaKind
from social.contract.errors import Code, PostdeskError
from social.contract.ids import quoted
from social.contract.networks import Can
from social.models import Account, Attachment, MediaFile, MediaUpload
from social.workflow.media import library

_MEDIA_ID = re.compile(r"[\w.-]{1,200}", re.ASCII)


def resolve(
    actor: Actor, account: Account, media_ids: Sequence[str], *, dry_run: bool = False
) -> tuple[tuple[Media, ...], list[str]]:
    """The media in the order given, and the ids that are not ours, which only a dry run lets pass.

    An expired id serves as well as a fresh one, since the file is uploaded again when it is needed.
    """
    if not media_ids:
        return (), []
    actor.require(Right.READ_PRIVATE, account.pk)
    known = _known(account, set(filter(_MEDIA_ID.fullmatch, media_ids))) if account.pk else {}
    unknown = [media_id for media_id in media_ids if media_id not in known]
    if not dry_run and (unknown or not library.hold(file for file, _ in known.values())):
        raise unknown_id(account, (unknown or media_ids)[0])
    media = tuple(
        Media(known[each][0].sha256, MediaKind(known[each][0].kind), known[each][1], each)
        for each in media_ids
        if each in known
    )
    return media, unknown


def unknown_id(account: Account, media_id: str) -> PostdeskError:
    tools = "x_upload_media or twitter_upload_media" if account.net.can(Can.X_API) else "upload_media"
    return PostdeskError(
        Code.INVALID_MEDIA_ID,
        f"Postdesk has no upload with the media id {quoted(media_id)} for {account}. "
        f"Upload the file with {tools}, and use the media_id that it returns.",
    )


def _known(account: Account, ids: set[str]) -> dict[str, tuple[MediaFile, str]]:
    """The file and alt text of each id."""
    uploads = MediaUpload.objects.filter(account=account, media_id__in=ids, status=MediaUpload.Status.READY)
    known = {row.media_id: (row.file, row.alt_text) for row in uploads.select_related("file") if row.file}
    if rest := ids - known.keys():  # a draft shows its ids for longer than their uploads are kept
        attached = Attachment.objects.filter(part__draft__account=account, media_id__in=rest)
        known |= {row.media_id: (row.file, row.alt_text) for row in attached.select_related("file")}
    return known
