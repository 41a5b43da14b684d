"""What a picture will take to decode, judged from its header. `benchmarks.media_memory` checks the sums."""

import ctypes
import math
import platform
from dataclasses import dataclass

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from social.contract.media import MB

# With the libraries that the first picture loads, a process then grows by under 300 MB.
BUDGET = 240 * MB
_PIXEL_BYTES = 4
_SMALLEST_COPY = 16 * MB
_NARROW_MODES = {"1": 1, "L": 1, "P": 1, "I;16": 2}
_HEIC_SAMPLES = {420: 1.5, 422: 2}
_JPEG_SCAN = 0xDA
_M_MMAP_THRESHOLD = -3

# Left alone, glibc comes to keep freed blocks of up to 32 MB, and one picture's add to the next one's peak.
if platform.libc_ver()[0] == "glibc":
    ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, MB)


@dataclass(frozen=True)
class Need:
    """Bytes of memory."""

    file: int
    decoding: float  # at the decoder's peak
    decoded: float  # what is still held after it

    @property
    def share_that_fits(self) -> float:
        """Under 1, the picture has too many pixels."""
        return (BUDGET - self.file) / max(self.decoding, self.decoded + _SMALLEST_COPY)

    @property
    def copy_pixels(self) -> int:
        """The largest copy that fits beside the decoded picture, and later beside a second copy."""
        free = BUDGET - self.file - _SMALLEST_COPY  # the bands and the encoder need about as much
        return int(max(_SMALLEST_COPY, min(free - self.decoded, free / 2)) / _PIXEL_BYTES)


def need(image: Image.Image, data: bytes, shrink_by: int = 1) -> Need:
    """Only a JPEG heeds `shrink_by`."""
    pixels, file = image.width * image.height, 2 * len(data)  # as given, and stripped
    bitmap = pixels * _NARROW_MODES.get(image.mode, _PIXEL_BYTES)
    if isinstance(image, JpegImageFile):
        shrunk = bitmap / shrink_by**2
        return Need(file, shrunk + pixels * _coefficient_bytes(image, data), shrunk)
    if image.format == "WEBP":  # two canvases in the decoder, its answer, and the bitmap
        return Need(file, 4.25 * bitmap, 3.25 * bitmap)
    if image.format == "GIF":  # the next frame's background is made ready too
        return Need(file, 2 * bitmap, 2 * bitmap)
    if image.format == "HEIF":
        return Need(len(data), pixels * _heic_bytes(image), pixels * len(image.getbands()))
    return Need(file, bitmap, bitmap)


def shrink_to_redraw(image: Image.Image, data: bytes) -> int:
    """The least that a JPEG must shrink while it is decoded, for a whole copy of it to fit."""
    if not isinstance(image, JpegImageFile):
        return 1
    for factor in (1, 2, 4):
        shrunk = need(image, data, factor)
        if shrunk.share_that_fits >= 1 and math.prod(image.size) / factor**2 <= shrunk.copy_pixels:
            return factor
    return 8


def _coefficient_bytes(image: JpegImageFile, data: bytes) -> float:
    """For each pixel. A JPEG in several scans is held whole, at two bytes a sample, however it is shrunk."""
    at = 2
    while at + 4 < len(data) and data[at + 1] != _JPEG_SCAN:
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    if not image.info.get("progressive") and int.from_bytes(data[at + 4 : at + 5]) == len(image.layer):
        return 0
    samples = [max(1, across * down) for _, across, down, _ in image.layer]
    return 2 * sum(samples) / max(samples, default=1)


def _heic_bytes(image: Image.Image) -> float:
    """For each pixel. What phones make, 4:2:0, goes to RGB in one step. The rest takes more."""
    samples = _HEIC_SAMPLES.get(image.info.get("chroma", 0), 3)
    is_deep = image.info.get("bit_depth", 8) > 8
    if samples == _HEIC_SAMPLES[420] and image.mode == "RGB":
        return 8 if is_deep else 4.6
    return (samples + 2.2 * len(image.getbands())) * (2 if is_deep else 1)
