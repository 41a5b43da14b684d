"""How a file goes to X, and an account's limits on video."""

import math
from dataclasses import dataclass

from social.contract.content import Content, MediaKind
from social.contract.errors import MediaTooLarge
from social.contract.media import (
    MAX_PREMIUM_VIDEO_SECONDS,
    MAX_VIDEO_BYTES,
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
    seconds = account.max_video_seconds
    if seconds is None:
        is_premium = assume_premium or account.subscription_type in _PREMIUM
        seconds = MAX_PREMIUM_VIDEO_SECONDS if is_premium else MAX_VIDEO_SECONDS
    return VideoLimits(min(account.max_video_megabytes * MB, MAX_VIDEO_BYTES), seconds)


def check_videos(account: Account, content: Content) -> None:
    """The library is shared, so a file may have come in under wider limits."""
    videos = {each.sha256 for part in content.parts for each in part.media if each.kind == MediaKind.VIDEO}
    for file in MediaFile.objects.filter(pk__in=videos) if videos else ():
        if excess := video_limits(account).excess(file.size, file.duration_seconds or 0):
            raise MediaTooLarge(f"{account} cannot post “{file}”. {excess}")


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
