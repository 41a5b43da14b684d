"""Makes H.264 and AAC of any picture and sound. For the child process only."""

import struct
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from av import AudioStream, VideoFrame, VideoStream
from av.container import OutputContainer
from av.filter import Graph

from social.kernel.media.recipe import MAX_FRAME_RATE, fitted

# Fixed, since x264's bytes depend on it. It also bounds the memory and the cores that one video takes.
THREADS = 4
_X264 = {"preset": "veryfast", "crf": "21", "profile": "high"}
_SOUND_RATE, _SOUND_BITS = 48_000, 128_000

# Numbers from ITU-T H.273, which FFmpeg shares.
_BT709, _BT2020, _HDR_TRANSFERS = 1, 9, (16, 18)
_LIMITED_RANGE = 1
# FFmpeg's `perceptual` intent would turn white grey.
_TO_STANDARD_COLOUR = "out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric"

Filter = tuple[str, str]


class PictureEncoder:
    """Upright, progressive, 8-bit 4:2:0, with square pixels and a steady frame rate."""

    def __init__(self, track: VideoStream, first: VideoFrame, output: OutputContainer, rate: float) -> None:
        self.notes: list[str] = []
        track.thread_type, track.thread_count = "AUTO", THREADS
        steady = _steady_rate(track, rate)
        self._stream = output.add_stream("libx264", rate=steady, options=_X264)
        self._stream.pix_fmt = "yuv420p"
        self._stream.thread_type, self._stream.thread_count = "FRAME", THREADS
        self._graph = Graph()
        self._graph.threads = THREADS
        source = (
            f"video_size={first.width}x{first.height}:pix_fmt={first.format.name}:time_base={track.time_base}"
            f":colorspace={first.colorspace}:range={first.color_range}"
        )
        filters = [
            ("buffer", source),
            *([("bwdif", "mode=send_frame")] if first.interlaced_frame else []),
            ("fps", f"{steady}:eof_action=pass"),
            *self._shape(first, float(track.sample_aspect_ratio or 1)),
            ("setsar", "1"),
            ("buffersink", ""),
        ]
        self._graph.link_nodes(*(self._graph.add(*each) for each in filters)).configure()

    def write(self, packet: Any) -> list[Any]:
        frames = packet.decode() if packet.size else [*packet.decode(), None]
        packets = []
        for frame in frames:
            self._graph.vpush(frame)
            for ready in self._filtered():
                ready.pict_type = 0  # or the source's frame types would bind the encoder
                packets += self._stream.encode(ready)
        return packets if packet.size else packets + self._stream.encode()

    def _filtered(self) -> Iterator[VideoFrame]:
        while True:
            try:
                yield self._graph.vpull()
            except (BlockingIOError, EOFError):
                return

    def _shape(self, first: VideoFrame, pixel_aspect: float) -> list[Filter]:
        turns = _turns(first)
        given = round(first.width * pixel_aspect), first.height
        size, frame = fitted(*given)
        filters = [("scale", f"{size[0]}:{size[1]}"), *self._colour(first), ("format", "yuv420p")]
        filters += [("pad", f"{frame[0]}:{frame[1]}:-1:-1"), *turns]
        if any(name == "transpose" for name, _ in turns):
            size, frame, given = size[::-1], frame[::-1], given[::-1]
        self._stream.width, self._stream.height = frame
        if turns:
            self.notes.append("Turned upright")
        if size != given:
            self.notes.append(f"Scaled to {size[0]} × {size[1]}")
        if frame != size:
            self.notes.append(f"Black bars added to make it {frame[0]} × {frame[1]}")
        return filters

    def _colour(self, first: VideoFrame) -> list[Filter]:
        """Ordinary colours keep their values and their labels, so that players show them as before."""
        stream, options = self._stream, "out_range=tv"
        stream.color_range, stream.colorspace = _LIMITED_RANGE, first.colorspace
        stream.color_primaries, stream.color_trc = first.color_primaries, first.color_trc
        is_hdr = first.color_trc in _HDR_TRANSFERS
        is_wide = is_hdr or first.color_primaries == _BT2020
        if is_wide or first.format.is_rgb or first.format.has_palette:
            options += ":out_color_matrix=bt709"
            stream.colorspace = _BT709
        if is_wide:
            options += f":{_TO_STANDARD_COLOUR}"
            stream.color_primaries = stream.color_trc = _BT709
            self.notes.append(f"{'HDR' if is_hdr else 'Wide'} colour converted to standard colour")
        return [("scale", options)]


def sound_encoder(track: AudioStream, output: OutputContainer) -> Callable[[Any], list[Any]]:
    """PyAV resamples and mixes down to whatever the encoder is set to."""
    stream = output.add_stream("aac", rate=_SOUND_RATE, layout="mono" if track.channels == 1 else "stereo")
    stream.bit_rate = _SOUND_BITS

    def write(packet: Any) -> list[Any]:
        packets = [each for frame in packet.decode() for each in stream.encode(frame)]
        return packets if packet.size else packets + stream.encode()

    return write


def _steady_rate(track: VideoStream, average: float) -> Fraction:
    """FFmpeg guesses from the first frames, which in a screen recording may be the slowest."""
    rate = Fraction(float(track.guessed_rate or 30)).limit_denominator(1001)
    return min(rate if rate > average * 0.95 else Fraction(round(average) + 1), Fraction(MAX_FRAME_RATE))


def _turns(frame: VideoFrame) -> list[Filter]:
    """What a player does with the display matrix, which may mirror as well as turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)
    wanted = {("transpose", "cclock_flip"): sideways, ("hflip", ""): across < 0, ("vflip", ""): down < 0}
    return [turn for turn, needed in wanted.items() if needed]
