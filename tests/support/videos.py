"""Tiny real videos, encoded on the spot, and what a player finds in one."""

import io
import math
from array import array
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import av

from tests.support.media_files import picture

PLACE = "+48.8577+002.2950/"
_QUICK = {
    "libx264": {"preset": "veryfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx": {"deadline": "realtime"},
    "libvpx-vp9": {"deadline": "realtime"},
}
_SOUND_RATE = 48_000
# The level of HDR's reference white (ITU-R BT.2408), by the transfer's number in H.273.
PQ, HLG = 16, 18
_WHITE = {PQ: 0.58, HLG: 0.75}


@cache
def video(
    codec="libx264",
    container="mp4",
    *,
    seconds=1,
    size=(96, 64),
    fps=30,
    pixels="yuv420p",
    sound="aac",
    layout="stereo",
    turn=0,
    mirrored=False,
    hdr=None,
    start=0,
    subtitle="",
    tags=(),
    options=(),
):
    """Red on the left, with a tone. A player turns it `turn` degrees anticlockwise. HDR is white instead."""
    file = io.BytesIO()
    with av.open(file, "w", container, container_options=dict(options)) as output:
        output.metadata.update(tags)
        track = output.add_stream(codec, rate=fps, options=dict(_QUICK.get(codec, {})))
        (track.width, track.height), track.pix_fmt = size, pixels
        if turn or mirrored:
            track.set_display_rotation(turn, hflip=mirrored)
        frame = av.VideoFrame.from_image(picture(size=size)).reformat(format=pixels)
        if hdr:
            frame = _hdr_white(size, hdr)
            track.color_trc, track.color_primaries, track.colorspace = hdr, 9, 9
        tone = sound and output.add_stream(sound, rate=_SOUND_RATE, layout=layout)
        if subtitle:
            line = av.Packet(len(subtitle).to_bytes(2) + subtitle.encode())
            line.stream, line.time_base = output.add_mux_stream("mov_text"), Fraction(1, 1000)
            line.pts, line.dts, line.duration = 0, 0, 1000
            output.mux(line)
        for number in range(round(seconds * fps)):
            frame.pts, frame.time_base = start * fps + number, Fraction(1, fps)
            output.mux(track.encode(frame))
        output.mux(track.encode())
        if tone:
            output.mux(tone.encode(_tone(seconds, start)) + tone.encode())
    return file.getvalue()


def phone_video(**options):
    """As an iPhone records it: HEVC on its side, with its location. Upright, it is 64 × 96 and red on top."""
    tags = (("com.apple.quicktime.location.ISO6709", PLACE),)
    return video(
        "libx265", "mov", turn=-90, tags=tags, options=(("movflags", "use_metadata_tags"),), **options
    )


def _hdr_white(size, transfer):
    frame = av.VideoFrame(*size, "yuv420p10le")
    for plane, level in zip(frame.planes, (round(64 + 876 * _WHITE[transfer]), 512, 512), strict=True):
        plane.update(array("H", [level]) * (plane.buffer_size // 2))
    return frame


def _tone(seconds, start):
    wave = array("f", (math.sin(at / 20) / 2 for at in range(round(seconds * _SOUND_RATE))))
    frame = av.AudioFrame("flt", "mono", len(wave))
    frame.planes[0].update(wave)
    frame.sample_rate, frame.time_base, frame.pts = _SOUND_RATE, Fraction(1, _SOUND_RATE), start * _SOUND_RATE
    return frame


def played(data):
    """Decodes all of it."""
    with av.open(io.BytesIO(data)) as file:
        packets = [bytes(each) for each in file.demux(video=0) if each.size]
    with av.open(io.BytesIO(data)) as file:
        frames = list(file.decode())
        pictures = [each for each in frames if isinstance(each, av.VideoFrame)]
        sounds = [each for each in frames if isinstance(each, av.AudioFrame)]
        return SimpleNamespace(
            codecs=[track.codec_context and track.codec_context.name for track in file.streams],
            seconds=file.duration / av.time_base,
            packets=packets,
            frames=len(pictures),
            first=pictures[0],
            image=pictures[0].to_image(),
            channels=sounds[0].layout.nb_channels if sounds else 0,
            sound_seconds=sum(each.samples / each.sample_rate for each in sounds),
            loudest=max(
                (max(array("f", bytes(each.planes[0]))[: each.samples]) for each in sounds), default=0
            ),
            tags=" ".join(name for each in (file, *file.streams) for name in each.metadata).lower(),
        )
