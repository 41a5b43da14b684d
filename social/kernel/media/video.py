"""Checks a video against what X accepts, and says what must change. A video is never held in memory."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pymediainfo import MediaInfo, Track

from social.contract.content import MediaKind
from social.contract.errors import MediaTooLarge
from social.contract.media import MATROSKA, Conversion, Inspected, VideoLimits, Watcher, damaged, unsupported
from social.kernel.media import converter
from social.kernel.media.boxes import find_index, has_location
from social.kernel.media.recipe import MAX_ASPECT, MAX_FRAME_RATE, MIN_SIDE, Recipe

MIN_SECONDS = 0.5


@dataclass(frozen=True)
class _Facts:
    width: int
    height: int
    recipe: Recipe
    # What a conversion would do, in the words of its notes. Empty if the file fits.
    changes: tuple[str, ...]
    advice: tuple[str, ...]


def inspect_video(
    path: Path, mime: str, scratch: Path, limits: VideoLimits, convert: Callable[[Conversion], Inspected]
) -> Inspected:
    if too_large := limits.excess(path.stat().st_size):
        raise MediaTooLarge(too_large)
    facts = _examine(path, mime)
    if too_long := limits.excess(0, facts.recipe.seconds):
        raise MediaTooLarge(too_long)
    if facts.recipe.seconds < MIN_SECONDS:
        raise unsupported(
            f"This video lasts {facts.recipe.seconds:g} seconds. Make it at least {MIN_SECONDS} seconds long."
        )
    given = _described(path, mime, facts)
    if not facts.changes:
        return given
    run = partial(_converted, given, facts, scratch, limits)
    return convert(Conversion(given.sha256, facts.recipe.encode_picture, run))


def _converted(
    given: Inspected, facts: _Facts, scratch: Path, limits: VideoLimits, watch: Watcher
) -> Inspected:
    with converter.converted(given.path, scratch, facts.recipe, limits, watch) as (path, notes):
        made = _examine(path, "video/mp4")
        if made.changes:
            raise converter.not_converted("the result was not one that can be posted")
        found = _described(path, "video/mp4", made)
    return replace(found, source_sha256=given.sha256, notes=(*facts.changes, *notes, *made.advice))


def _described(path: Path, mime: str, facts: _Facts) -> Inspected:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    measures = path.stat().st_size, facts.width, facts.height, facts.recipe.seconds
    return Inspected(path, digest, digest, mime, MediaKind.VIDEO, *measures, facts.advice)


def _examine(path: Path, mime: str) -> _Facts:
    size, is_matroska = path.stat().st_size, mime == MATROSKA
    with path.open("rb") as file:
        located = not is_matroska and has_location(file, size, find_index(file, size))
        file.seek(0)
        # Given a name instead, MediaInfo would also open neighbouring and referenced files.
        info = MediaInfo.parse(file)
    if not info.video_tracks:
        raise unsupported("This file has no video in it.") if info.audio_tracks else damaged("video")
    general, video = info.general_tracks[0], info.video_tracks[0]
    width, height = _shown_size(video)
    if is_matroska:  # one that was recorded as a stream states neither its length nor its rate
        seconds, rate, located = converter.measure(path)
    else:
        seconds = (_number(general.duration) or _number(video.duration)) / 1000
        rate = _number(video.frame_rate)
    if not (width and height and seconds):
        raise damaged("video")

    picture = _picture_changes(video, rate)
    misshapen = min(width, height) < MIN_SIDE or max(width, height) > MAX_ASPECT * min(width, height)
    sound = _sound_changes(info.audio_tracks[0]) if info.audio_tracks else []
    changes = picture or (["Encoded again at a size that can be posted"] if misshapen else [])
    if is_matroska and not changes:
        changes = [f"Repacked from {general.format} to MP4"]
    changes = changes + sound
    if located:
        changes.append("Location removed")
    elif _has_data_track(info):
        changes.append("Subtitle and data tracks removed, which can hold a location")
    recipe = Recipe(is_matroska, seconds, rate, bool(picture) or misshapen, bool(sound))
    return _Facts(width, height, recipe, tuple(changes), _advice(video))


def _picture_changes(video: Track, rate: float) -> list[str]:
    unfit = []
    if _number(video.bit_depth) > 8:
        unfit.append(f"{video.bit_depth}-bit")
    if video.color_space == "RGB" or not str(video.chroma_subsampling or "4:2:0").startswith("4:2:0"):
        unfit.append(str(video.chroma_subsampling or "RGB"))
    changes = []
    if video.format != "AVC":
        changes.append(f"Converted from {' '.join([*unfit, str(video.format or 'another codec')])} to H.264")
    elif unfit:
        changes.append(f"Converted from {' '.join(unfit)} to 8-bit 4:2:0 H.264")
    # Phones vary their rate, so a 60 fps recording can average a little over.
    if round(rate) > MAX_FRAME_RATE:
        changes.append(f"Reduced from {round(rate)} to {MAX_FRAME_RATE} frames a second")
    return changes


def _sound_changes(audio: Track) -> list[str]:
    changes = []
    codec = "HE-AAC" if "SBR" in str(audio.format_additionalfeatures) else audio.format
    if codec != "AAC":
        changes.append(f"Sound converted from {codec or 'another codec'} to AAC")
    if _number(audio.channel_s) > 2:
        changes.append(f"Sound mixed from {audio.channel_s} channels to stereo")
    return changes


def _has_data_track(info: MediaInfo) -> bool:
    """Action cameras and drones record their route in one. Captions inside the picture have no track."""
    subtitles = [each for each in info.text_tracks if "-" not in str(each.track_id)]
    return bool(subtitles) or any(each.type != "Time code" for each in info.other_tracks)


def _advice(video: Track) -> tuple[str, ...]:
    advice = []
    if video.scan_type in ("Interlaced", "MBAFF"):
        advice.append("X may refuse interlaced video. Export it as progressive")
    if abs((_number(video.pixel_aspect_ratio) or 1) - 1) > 0.01:
        advice.append("X may refuse video whose pixels are not square")
    return tuple(advice)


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
