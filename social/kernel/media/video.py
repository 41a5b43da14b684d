"""Checks a video against what X accepts. Videos are never changed, and never held in memory."""

import hashlib
import math
from pathlib import Path

from pymediainfo import MediaInfo, Track

from social.contract.content import MediaKind
from social.contract.errors import MediaTooLarge
from social.contract.media import Inspected, VideoLimits, damaged, unsupported
from social.kernel.media.boxes import find_index, has_location

MIN_SECONDS = 0.5
MIN_SIDE = 32
MAX_ASPECT = 3
MAX_FRAME_RATE = 60

LOCATION_NOTE = "This video records where it was filmed. To keep that private, export it without location"


def inspect_video(path: Path, mime: str, limits: VideoLimits) -> Inspected:
    size = path.stat().st_size
    if too_large := limits.excess(size):
        raise MediaTooLarge(too_large)
    with path.open("rb") as file:
        located = has_location(file, find_index(file, size))
        file.seek(0)
        # Given a name instead, MediaInfo would also open neighbouring and referenced files.
        info = MediaInfo.parse(file)
        if not info.video_tracks:
            raise unsupported("This file has no video in it.") if info.audio_tracks else damaged("video")
        video = info.video_tracks[0]
        width, height = _shown_size(video)
        seconds = (_number(info.general_tracks[0].duration) or _number(video.duration)) / 1000
        if not (width and height and seconds):
            raise damaged("video")

        problems = _codec_problems(video) + _shape_problems(width, height, seconds)
        if info.audio_tracks:
            problems += _sound_problems(info.audio_tracks[0])
        _refuse_problems(problems, limits.excess(size, seconds))
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()

    notes = (*([LOCATION_NOTE] if located else []), *_advice(video))
    return Inspected(path, digest, digest, mime, MediaKind.VIDEO, size, width, height, seconds, notes)


def _refuse_problems(problems: list[str], too_long: str) -> None:
    """Name everything at once, so that one export mends it all."""
    if too_long:
        raise MediaTooLarge(" ".join([too_long, *problems]))
    if problems:
        raise unsupported(" ".join(problems))


def _codec_problems(video: Track) -> list[str]:
    problems = []
    if video.format == "HEVC":
        problems.append(
            "X refuses HEVC (H.265) video. Export it as H.264; on an iPhone, film with "
            "Settings > Camera > Formats > Most Compatible."
        )
    elif video.format != "AVC":
        problems.append(f"X refuses {video.format or 'this kind of'} video. Export it as H.264.")
    if video.chroma_subsampling and not str(video.chroma_subsampling).startswith("4:2:0"):
        problems.append(f"X refuses {video.chroma_subsampling} colour. Export it as 4:2:0 (yuv420p).")
    if _number(video.bit_depth) > 8:
        problems.append(f"X refuses {video.bit_depth}-bit colour. Export it as 8-bit, with HDR off.")
    # Phones vary their rate, so a 60 fps recording can average a little over.
    if (rate := round(_number(video.frame_rate))) > MAX_FRAME_RATE:
        problems.append(f"It has {rate} frames a second. Export it at {MAX_FRAME_RATE} or fewer.")
    return problems


def _shape_problems(width: int, height: int, seconds: float) -> list[str]:
    problems = []
    if min(width, height) < MIN_SIDE:
        problems.append(f"It is {width} × {height} pixels. Export it at {MIN_SIDE} × {MIN_SIDE} or more.")
    if max(width, height) > MAX_ASPECT * min(width, height):
        problems.append(
            f"It is {width} × {height} pixels. "
            f"Crop or pad it to an aspect ratio between 1:{MAX_ASPECT} and {MAX_ASPECT}:1."
        )
    if seconds < MIN_SECONDS:
        problems.append(f"It lasts {seconds:g} seconds. Make it at least {MIN_SECONDS} seconds long.")
    return problems


def _sound_problems(audio: Track) -> list[str]:
    problems = []
    codec = "HE-AAC" if "SBR" in str(audio.format_additionalfeatures) else audio.format
    if codec != "AAC":
        problems.append(f"X refuses {codec or 'this kind of'} sound. Export the sound as AAC-LC.")
    if _number(audio.channel_s) > 2:
        problems.append(f"Its sound has {audio.channel_s} channels. Export it as stereo or mono.")
    return problems


def _advice(video: Track) -> list[str]:
    advice = []
    if video.scan_type in ("Interlaced", "MBAFF"):
        advice.append("X may refuse interlaced video. Export it as progressive")
    if abs((_number(video.pixel_aspect_ratio) or 1) - 1) > 0.01:
        advice.append("X may refuse video whose pixels are not square")
    return advice


def _shown_size(video: Track) -> tuple[int, int]:
    width, height = int(_number(video.width)), int(_number(video.height))
    return (height, width) if round(_number(video.rotation)) % 180 == 90 else (width, height)


def _number(value: object) -> float:
    """MediaInfo gives numbers, numeric strings, lists such as "2 / 1", or None."""
    try:
        number = float(str(value).split("/")[0])
    except ValueError:
        return 0
    return number if math.isfinite(number) else 0
