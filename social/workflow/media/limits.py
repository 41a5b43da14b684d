"""An account's limits on video. The library is shared, so a file may have come in under wider ones."""

from social.contract.content import Content, MediaKind
from social.contract.errors import MediaTooLarge
from social.contract.media import MB, VideoLimits
from social.models import Account, MediaFile
from social.workflow.media import plan


def video_limits(account: Account) -> VideoLimits:
    return VideoLimits(min(account.max_video_megabytes * MB, plan.MAX_BYTES), account.max_video_seconds)


def check_videos(account: Account, content: Content) -> None:
    videos = {each.sha256 for part in content.parts for each in part.media if each.kind == MediaKind.VIDEO}
    for file in MediaFile.objects.filter(pk__in=videos) if videos else ():
        if excess := video_limits(account).excess(file.size, file.duration_seconds or 0):
            raise MediaTooLarge(f"{account} cannot post “{file}”. {excess}")
