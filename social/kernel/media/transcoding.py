"""Writes a video's picture and sound into a new MP4, and proves the result. For the child process only."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream

from social.contract.media import Watcher, damaged, unsupported
from social.contract.scratch import not_saved
from social.kernel.media.encoders import THREADS, PictureEncoder, sound_encoder
from social.kernel.media.recipe import Recipe

# A packet of the source goes in and packets for the MP4 come out. An empty packet ends the track.
Writer = Callable[[Any], list[Any]]

# With `bitexact` the same source gives the same bytes. `faststart` lets a browser play it at once.
_MP4_OPTIONS = {"movflags": "+faststart", "fflags": "+bitexact"}
# PyAV 18 refuses a file with a tag that is not UTF-8. Later ones accept it, and lack this argument.
_LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
_SLACK_SECONDS = 0.25
_REPORT_SECONDS = 0.2
_WRITING_SHARE = 0.9


def measure(path: Path) -> tuple[float, float, bool]:
    with _opened(path, is_matroska=True) as source:
        tracks = _tracks(source)
        ends, frames = dict.fromkeys(source.streams, 0.0), 0
        for packet in source.demux():
            ends[packet.stream] = max(ends[packet.stream], _end_of(packet))
            frames += bool(packet.size) and packet.stream is tracks[0]
        # The demuxer takes a cut for the end. A last frame may be shown for a second without saying so.
        if max(ends.values()) < (source.duration or 0) / av.time_base - 1 - _SLACK_SECONDS:
            raise damaged("video")
        origin = _origin(source)
        shown = ends[tracks[0]] - origin
        tags = [name.lower() for each in (source.metadata, tracks[0].metadata) for name in each]
        seconds = round(max(ends[track] for track in tracks) - origin, 3)
        return seconds, frames / shown if shown > 0 else 0, any("location" in name for name in tags)


def convert(path: Path, target: Path, recipe: Recipe, watch: Watcher) -> list[str]:
    report = _reporter(watch, recipe.seconds)
    with _opened(path, recipe.is_matroska) as source:
        with av.open(str(target), "w", "mp4", container_options=_MP4_OPTIONS) as output:
            writers, notes = _writers(path, source, output, recipe)
            ends = _write(source, output, writers, lambda at: report(at * _WRITING_SHARE))
        if len(source.streams.audio) > 1:
            notes.append("Only the first sound track was kept")
    start = recipe.seconds * _WRITING_SHARE
    _prove(target, recipe, ends, lambda at: report(start + at * (1 - _WRITING_SHARE)))
    return notes


def _writers(
    path: Path, source: InputContainer, output: OutputContainer, recipe: Recipe
) -> tuple[dict[Stream, Writer], list[str]]:
    video = source.streams.video[0]
    writers: dict[Stream, Writer] = {}
    notes = []
    if recipe.encode_picture:
        with _opened(path, recipe.is_matroska) as again:  # only a decoded frame tells its turn and colours
            first = next(again.decode(video=0), None)
            if first is None:
                raise damaged("video")
            encoder = PictureEncoder(video, first, output, recipe.frame_rate)
        writers[video], notes = encoder.write, encoder.notes
    else:
        writers[video] = _copier(video, output)
    for audio in source.streams.audio[:1]:
        writers[audio] = sound_encoder(audio, output) if recipe.encode_sound else _copier(audio, output)
    return writers, notes


def _copier(track: Stream, output: OutputContainer) -> Writer:
    copy = output.add_stream_from_template(track)

    def write(packet: Any) -> list[Any]:
        packet.stream = copy
        return [packet] if packet.size else []

    return write


def _write(
    source: InputContainer, output: OutputContainer, writers: dict[Stream, Writer], report: Watcher
) -> list[float]:
    """Returns the second at which each track ends."""
    origin, ends = _origin(source), dict.fromkeys(writers, 0.0)
    for packet in source.demux(*writers):
        track = packet.stream
        if packet.pts is not None:
            shift = round(origin / packet.time_base)
            packet.pts -= shift
            packet.dts = None if packet.dts is None else packet.dts - shift
        ends[track] = max(ends[track], _end_of(packet))
        output.mux(writers[track](packet))
        report(ends[track])
    return list(ends.values())


def _prove(target: Path, recipe: Recipe, ends: list[float], report: Watcher) -> None:
    """Reads every track to its end, and decodes those that were encoded. None may have become shorter."""
    with _opened(target, is_matroska=False) as made:
        tracks = _tracks(made)
        made.streams.video[0].thread_type, made.streams.video[0].thread_count = "AUTO", THREADS
        encoded = dict(zip(tracks, (recipe.encode_picture, recipe.encode_sound), strict=False))
        reached = dict.fromkeys(tracks, 0.0)
        for packet in made.demux(*tracks):
            if not encoded[packet.stream]:
                reached[packet.stream] = max(reached[packet.stream], _end_of(packet))
            else:
                for frame in packet.decode():
                    reached[packet.stream] = _end_of(frame)
            report(reached[packet.stream])
    wanted = [min(end, recipe.seconds) - _SLACK_SECONDS for end in ends]
    if len(tracks) < len(wanted) or any(got < end for got, end in zip(reached.values(), wanted, strict=True)):
        raise damaged("video")


@contextmanager
def _opened(path: Path, is_matroska: bool) -> Iterator[InputContainer]:
    """Given an open file and its format, FFmpeg follows no playlist or reference to anything else."""
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", "matroska" if is_matroska else "mov", **_LENIENT) as source,
        ):
            _tracks(source)
            yield source
    except av.FFmpegError as error:
        if isinstance(error, MemoryError):
            raise
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise not_saved(OSError(error.errno, error.strerror)) from error
        raise damaged("video") from error


def _tracks(source: InputContainer) -> list[Stream]:
    if not source.streams.video:
        raise damaged("video")
    tracks: list[Stream] = [source.streams.video[0], *source.streams.audio[:1]]
    for track in tracks:
        if track.codec_context is None:
            raise unsupported(f"Postdesk cannot decode this file's {track.type}. Export it as MP4.")
    return tracks


def _origin(source: InputContainer) -> float:
    """A piece of a longer recording keeps that recording's clock."""
    return max(0, source.start_time or 0) / av.time_base


def _end_of(piece: Any) -> float:
    """Of a packet or a frame, in seconds. What an edit has trimmed away does not count."""
    if piece.pts is None or getattr(piece, "is_discard", False):
        return 0
    return float((piece.pts + (piece.duration or 0)) * piece.time_base)


def _reporter(watch: Watcher, seconds: float) -> Watcher:
    told_at = 0.0

    def report(second: float) -> None:
        nonlocal told_at
        if time.monotonic() - told_at > _REPORT_SECONDS:
            told_at = time.monotonic()
            watch(min(second / seconds, 1))

    return report
