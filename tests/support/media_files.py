"""Media files made on the spot. The same arguments give the same bytes; another `seed` gives another file.

samples/ holds two files encoded for this project: a HEIC photo (pillow-heif) and an H.264 clip (PyAV).
"""

import io
import random
import struct
from pathlib import Path

from PIL import ExifTags, Image

SAMPLES = Path(__file__).parent / "samples"
RED = (255, 0, 0)
CAMERA = "Pocketcam"


def picture(seed=0, size=(96, 64), noise=False):
    """Red on the left, so that a turn shows, and the seed's colour on the right. Noise compresses badly."""
    chance = random.Random(seed)
    if noise:
        return Image.frombytes("RGB", size, chance.randbytes(size[0] * size[1] * 3))
    image = Image.new("RGB", size, (chance.randrange(128), *chance.randbytes(2)))
    image.paste(RED, (0, 0, size[0] // 2, size[1]))
    return image


def saved(image, image_format, **options):
    output = io.BytesIO()
    image.save(output, image_format, **options)
    return output.getvalue()


def png(seed=0, size=(96, 64), noise=False, **options):
    return saved(picture(seed, size, noise), "PNG", **options)


def jpeg(seed=0, size=(96, 64), noise=False, **options):
    return saved(picture(seed, size, noise), "JPEG", **options)


def webp(seed=0, size=(96, 64), **options):
    return saved(picture(seed, size), "WEBP", **options)


def phone_exif(orientation=6):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Make] = CAMERA
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (48.0, 51.0, 30.0), 3: "E", 4: (2.0, 21.0, 0.0)})
    return exif.tobytes()


def phone_jpeg(seed=0, size=(96, 64), orientation=6, **options):
    """Stored on its side, with GPS tags. Upright, it is red on top."""
    return jpeg(seed, size, exif=phone_exif(orientation), **options)


def animated_gif(seed=0, size=(96, 64), frames=3, **options):
    first, *rest = (picture(f"{seed}/{frame}", size) for frame in range(frames))
    return saved(first, "GIF", save_all=True, append_images=rest, duration=100, loop=0, **options)


def heic():
    """Stored on its side, with GPS tags. Upright, it is 64 × 96 and red on top."""
    return (SAMPLES / "phone.heic").read_bytes()


def playable_mp4():
    """One second of real H.264 and AAC, 96 × 64, with its index first."""
    return (SAMPLES / "clip.mp4").read_bytes()


def mp4(seconds=2, codec="h264", *, seed=0, data_bytes=2048, index_first=True, **options):
    """A well-formed MP4 whose frames are filler. See `_index` and `_file_type` for the options."""
    file_type = _file_type(options.pop("mov", False))
    data = box(b"mdat", random.Random(seed).randbytes(data_bytes))
    if index_first:
        return _head(file_type, seconds, codec, **options) + data
    return file_type + data + _index(seconds, codec, len(file_type) + 8, **options)


def write_large_mp4(path, size, seconds=60, seed=0):
    """Write an MP4 of exactly `size` bytes, as a sparse file and without holding it in memory."""
    head = _head(_file_type(mov=False), seconds, "h264")
    with path.open("wb") as file:
        file.write(head + struct.pack(">I4s", size - len(head), b"mdat") + random.Random(seed).randbytes(16))
        file.truncate(size)
    return path


def box(name, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), name) + body


def _full_box(name, *parts):
    return box(name, bytes(4), *parts)


def _numbers(*values):
    return struct.pack(f">{len(values)}i", *values)


def _file_type(mov):
    return box(b"ftyp", b"qt  \0\0\0\0qt  " if mov else b"isom\0\0\2\0isommp41")


def _head(file_type, seconds, codec, **options):
    data_at = len(file_type) + len(_index(seconds, codec, 0, **options)) + 8
    return file_type + _index(seconds, codec, data_at, **options)


_TICKS = 90_000
_ONE = 1 << 16
_UPRIGHT = _numbers(_ONE, 0, 0, 0, _ONE, 0, 0, 0, 1 << 30)
_ON_ITS_SIDE = _numbers(0, _ONE, 0, -_ONE, 0, 0, 0, 0, 1 << 30)


def _avc(settings):
    return b"avc1", box(b"avcC", bytes.fromhex(settings))


# The H.264 settings are what x264 writes for 96 × 64 at 30 fps in each pixel format.
_VIDEO_CODECS = {
    "h264": _avc("0164000affe100176764000aacd9462684000003000400000300f03c48965801000668ebe3cb22c0fdf8f800"),
    "h264-10bit": _avc(
        "016e000affe10017676e000aa6cd94626840000003004000000f03c489658001000668ebe3cb22c0fdfafa00"
    ),
    "h264-444": _avc(
        "01f4000affe1001667f4000a919b28c4d080000003008000001e078912cb01000668ebe3c44844fff8f800"
    ),
    "hevc": (b"hvc1", b""),
    "vp9": (b"vp09", b""),
}
_AUDIO_CODECS = {"aac": b"mp4a", "pcm": b"sowt", "ac3": b"ac-3"}


def _index(
    seconds, codec, data_at, *, size=(96, 64), fps=30, audio=None, channels=2, rotated=False, location=False
):
    """`codec` is a key of `_VIDEO_CODECS` and `audio` of `_AUDIO_CODECS`; None leaves that track out."""
    ticks = round(seconds * _TICKS)
    parts = [_full_box(b"mvhd", _numbers(0, 0, _TICKS, ticks, _ONE, 1 << 24, 0, 0), _UPRIGHT, bytes(28))]
    if codec:
        name, settings = _VIDEO_CODECS[codec]
        fields = struct.pack(">6xH16xHHII4xH32xHh", 1, *size, 72 * _ONE, 72 * _ONE, 1, 24, -1)
        samples = _samples(box(name, fields, settings), max(1, round(seconds * fps)), ticks, data_at)
        parts.append(_track(1, b"vide", samples, ticks, _ON_ITS_SIDE if rotated else _UPRIGHT, size))
    if audio:
        samples = _samples(_sound_entry(audio, channels), 1, ticks, data_at)
        parts.append(_track(2, b"soun", samples, ticks, _UPRIGHT, (0, 0)))
    if location:
        parts.append(box(b"udta", box(b"\xa9xyz", b"\0\x0e\x15\xc7+48.85+002.35/")))
    return box(b"moov", *parts)


def _sound_entry(audio, channels):
    fields = struct.pack(">6xH8xHH4xI", 1, channels, 16, 48_000 * _ONE)
    if audio == "aac":  # descriptors for AAC-LC at 48 kHz
        decoder = b"\x04\x11\x40\x15" + bytes(11) + b"\x05\x02\x11" + bytes([0x80 | channels << 3])
        fields += _full_box(b"esds", b"\x03\x19\0\2\0", decoder, b"\x06\x01\x02")
    return box(_AUDIO_CODECS[audio], fields)


def _samples(entry, count, ticks, data_at):
    return box(
        b"stbl",
        _full_box(b"stsd", _numbers(1), entry),
        _full_box(b"stts", _numbers(1, count, ticks // count)),
        _full_box(b"stsc", _numbers(1, 1, count, 1)),
        _full_box(b"stsz", _numbers(1, count)),
        _full_box(b"stco", _numbers(1, data_at)),
    )


def _track(number, handler, samples, ticks, matrix, size):
    header = _numbers(3, 0, 0, number, 0, ticks, 0, 0, 0, 0)
    return box(
        b"trak",
        box(b"tkhd", header, matrix, _numbers(size[0] * _ONE, size[1] * _ONE)),
        box(
            b"mdia",
            _full_box(b"mdhd", _numbers(0, 0, _TICKS, ticks, 0x55C40000)),
            _full_box(b"hdlr", bytes(4), handler, bytes(13)),
            box(b"minf", samples),
        ),
    )
