"""The bound on how much the media library holds."""

from django.conf import settings
from django.db.models import Sum

from social.contract.errors import Code, PostdeskError
from social.contract.media import MB, Inspected, megabytes
from social.models import MediaFile


def require_room(size: int, sha256: str) -> None:
    """The file itself is left out of the sum, so this also serves once it has its row."""
    quota = settings.POSTDESK_MEDIA_QUOTA_GB
    if not quota:
        return
    used = MediaFile.objects.exclude(pk=sha256).aggregate(size=Sum("size"))["size"] or 0
    if used + size > quota * 1024 * MB:
        raise PostdeskError(
            Code.MEDIA_UPLOAD_ERROR,
            f"The media library has no room for this file of {megabytes(size)}: it holds {megabytes(used)}, "
            f"and its quota is {quota:g} GB. Ask an administrator to raise POSTDESK_MEDIA_QUOTA_GB, "
            "or use a smaller file.",
        )


def admit(file: Inspected) -> None:
    """A file that is stored already needs no room."""
    if not MediaFile.objects.filter(pk=file.sha256).exists():
        require_room(file.size, file.sha256)


def admit_video(size: int) -> None:
    """Before its bytes are read. A video of a stored file's very size may be that file."""
    if not MediaFile.objects.filter(size=size).exists():
        require_room(size, sha256="")
