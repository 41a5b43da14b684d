"""Drops metadata from an image file without touching its pixels, and notices a file that ends early.

Each format keeps a short list of the parts that draw the picture, so a maker's private tags go too.
"""

import re
import struct
from dataclasses import dataclass, field

from social.contract.errors import MediaTooLarge
from social.contract.media import damaged, unsupported

MAX_GIF_FRAMES = 5000
# Far above any real file; keeps a file of nothing but empty parts from taking seconds to refuse.
_MAX_PARTS = 100_000

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_JPEG_END, _JPEG_SCAN, _JPEG_COMMENT = 0xD9, 0xDA, 0xFE
_JPEG_APPLICATION = range(0xE0, 0xF0)
_JPEG_KEPT = {0xE0: b"JFIF\0", 0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_PNG_KEPT = frozenset(b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP mDCV cLLI sBIT bKGD pHYs".split())
_WEBP_KEPT = frozenset({b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ICCP"})
_WEBP_METADATA_FLAGS = 0b1100
_GIF_KEPT_APPLICATIONS = (b"NETSCAPE", b"ANIMEXTS", b"ICCRGBG1")


@dataclass
class Stripped:
    data: bytes = b""
    exif: bytes = b""
    xmp_location: bool = False
    # Of a GIF: the size that holds every frame, and each frame's delay in seconds.
    canvas: tuple[int, int] = (0, 0)
    delays: list[float] = field(default_factory=list)

    def note_dropped(self, part: bytes, *, is_exif: bool = False) -> None:
        if is_exif and not self.exif:
            self.exif = part
        self.xmp_location |= b"GPSLatitude" in part


def strip_jpeg(source: bytes) -> Stripped:
    """Ends at the first picture's end, which drops MPO's further pictures and a motion photo's video."""
    result, kept, at, in_scan = Stripped(), [source[:2]], 2, False
    for _ in range(_MAX_PARTS):
        found = _JPEG_MARKER.search(source, at)
        if found is None:
            break
        start = found.start()
        if in_scan:
            kept.append(source[at:start])
        marker = source[start + 1]
        if marker == _JPEG_END:
            result.data = b"".join([*kept, found.group()])
            return result
        at = start + 2 + int.from_bytes(source[start + 2 : start + 4])
        body = source[start + 4 : at]
        in_scan = marker == _JPEG_SCAN
        is_extra = marker in _JPEG_APPLICATION or marker == _JPEG_COMMENT
        if is_extra and not body.startswith(_JPEG_KEPT.get(marker, ())):
            result.note_dropped(body, is_exif=body.startswith(b"Exif\0"))
        else:
            kept.append(source[start:at])
    raise damaged("JPEG")


def strip_png(source: bytes) -> Stripped:
    result, kept, at = Stripped(), [source[:8]], 8
    for _ in range(_MAX_PARTS):
        name, end = source[at + 4 : at + 8], at + 12 + int.from_bytes(source[at : at + 4])
        if end > len(source):
            break
        if name == b"acTL":
            raise unsupported("This is an animated PNG. Save it as a GIF or an MP4 video.")
        if name in _PNG_KEPT:
            kept.append(source[at:end])
        else:
            result.note_dropped(source[at + 8 : end - 4], is_exif=name == b"eXIf")
        if name == b"IEND":
            result.data = b"".join(kept)
            return result
        at = end
    raise damaged("PNG")


def strip_webp(source: bytes) -> Stripped:
    result, kept, at = Stripped(), [b"WEBP"], 12
    total = 8 + int.from_bytes(source[4:8], "little")
    for _ in range(_MAX_PARTS):
        name, length = source[at : at + 4], int.from_bytes(source[at + 4 : at + 8], "little")
        if not at + 8 + length <= total <= len(source):
            break
        end = at + 8 + length + length % 2
        chunk = source[at:end]
        if name == b"ANIM":
            raise unsupported("This is an animated WebP. Save it as a GIF or an MP4 video.")
        if name == b"VP8X" and length:
            chunk = chunk[:8] + bytes([chunk[8] & ~_WEBP_METADATA_FLAGS]) + chunk[9:]
        if name in _WEBP_KEPT:
            kept.append(chunk)
        else:
            result.note_dropped(chunk[8:], is_exif=name == b"EXIF")
        if end >= total:
            body = b"".join(kept)
            result.data = b"RIFF" + len(body).to_bytes(4, "little") + body
            return result
        at = end
    raise damaged("WebP")


def strip_gif(source: bytes) -> Stripped:
    try:
        return _walk_gif(source)
    except (IndexError, struct.error):
        raise damaged("GIF") from None


def _walk_gif(source: bytes) -> Stripped:
    width, height, flags = struct.unpack_from("<HHB", source, 6)
    at = 13 + _palette_bytes(flags)
    result, kept, delay = Stripped(), [source[:at]], 0
    for _ in range(_MAX_PARTS):
        start, introducer = at, source[at : at + 1]
        if introducer == b";":
            result.data, result.canvas = b"".join([*kept, introducer]), (width, height)
            return result
        if introducer == b",":
            left, top, frame_width, frame_height, flags = struct.unpack_from("<HHHHB", source, at + 1)
            width, height = max(width, left + frame_width), max(height, top + frame_height)
            at = _after_sub_blocks(source, at + 11 + _palette_bytes(flags))
            result.delays.append(delay / 100)
            if len(result.delays) > MAX_GIF_FRAMES:
                raise MediaTooLarge(f"This GIF has over {MAX_GIF_FRAMES} frames. Post it as an MP4 video.")
        elif introducer == b"!":
            label, at = source[at + 1], _after_sub_blocks(source, at + 2)
            if label == 0xF9:  # graphic control: the next frame's timing and transparency
                (delay,) = struct.unpack_from("<H", source, start + 4)
            elif not (label == 0xFF and source.startswith(_GIF_KEPT_APPLICATIONS, start + 3)):
                result.note_dropped(source[start:at])
                continue
        elif introducer == b"\0":  # some encoders pad between blocks
            at += 1
        else:
            break
        kept.append(source[start:at])
    raise damaged("GIF")


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 0b111) if flags & 0x80 else 0


def _after_sub_blocks(source: bytes, at: int) -> int:
    while length := source[at]:
        at += length + 1
    return at + 1
