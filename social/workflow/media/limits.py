"""How a file goes to a network, and an account's limits on media."""

import math
from dataclasses import dataclass

from social.contract.content import Content, MediaKind
from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import (
    MAX_GIF_BYTES,
    MAX_IMAGE_BYTES,
    MAX_PREMIUM_VIDEO_SECONDS,
    MAX_VIDEO_SECONDS,
    MB,
    SEGMENT_BYTES,
    VideoLimits,
)
from social.contract.networks import DEFAULT, Can, Network
from social.models import Account, MediaFile

SIMPLE, CHUNKED = "simple", "chunked"
# X does not say whether Basic has the longer limit.
_PREMIUM = ("Premium", "PremiumPlus")


def video_limits(account: Account, *, assume_premium: bool = False) -> VideoLimits:
    seconds, net = account.max_video_seconds, account.net
    if not net.can(Can.X_API):  # staff may set a limit below the network's, and none above it
        seconds = min(filter(None, (seconds, net.limits.video_seconds, MAX_PREMIUM_VIDEO_SECONDS)))
    if seconds is None:
        is_premium = assume_premium or account.subscription_type in _PREMIUM
        seconds = MAX_PREMIUM_VIDEO_SECONDS if is_premium else MAX_VIDEO_SECONDS
    return VideoLimits(min(account.max_video_megabytes * MB, net.limits.video_bytes), seconds)


def check_videos(account: Account, content: Content) -> None:
    """The library is shared, so a file may have come in under wider limits."""
    videos = {each.sha256 for part in content.parts for each in part.media if each.kind == MediaKind.VIDEO}
    for file in MediaFile.objects.filter(pk__in=videos) if videos else ():
        if excess := video_limits(account).excess(file.size, file.duration_seconds or 0):
            raise MediaTooLarge(f"{account} cannot post “{file}”. {excess}")


def check_files(account: Account, content: Content, *, fitted: bool) -> None:
    """The library holds what X takes. Images are made to fit on saving, so only `fitted` ones must."""
    limits = account.net.limits
    hashes = {each.sha256 for part in content.parts for each in part.media}
    narrower = limits.mime_types or limits.image_bytes < MAX_IMAGE_BYTES or limits.gif_bytes < MAX_GIF_BYTES
    for file in MediaFile.objects.filter(pk__in=hashes) if hashes and narrower else ():
        if file.kind == MediaKind.IMAGE and not fitted:
            continue
        if limits.mime_types and file.mime not in limits.mime_types:
            message = f"{account} cannot post “{file}”: its server takes no {file.mime}. Use another format."
            raise PostdeskError(Code.UNSUPPORTED_MEDIA_TYPE, message)
        most = {MediaKind.GIF: limits.gif_bytes, MediaKind.IMAGE: limits.image_bytes}.get(
            MediaKind(file.kind)
        )
        if most and file.size > most:
            raise MediaTooLarge(
                f"{account} cannot post “{file}”: it has {file.size:,} bytes, and {account.net.label} takes "
                f"{most:,}. Edit the draft, and attach it again or use a smaller file."
            )


@dataclass(frozen=True)
class Plan:
    strategy: str
    segments: int
    processing_required: bool

    @classmethod
    def of(cls, kind: str, size: int, net: Network = DEFAULT) -> "Plan":
        if kind == MediaKind.IMAGE or not net.can(Can.SEGMENTED_UPLOADS):
            return cls(SIMPLE, 1, processing_required=False)
        return cls(CHUNKED, math.ceil(size / SEGMENT_BYTES), processing_required=True)
