"""Decoding and encoding pictures with Pillow."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import GifImagePlugin, Image, ImageFile, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from social.contract.errors import MediaTooLarge, PostdeskError
from social.contract.media import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, damaged
from social.kernel.media import memory
from social.kernel.media.bands import Bitmap, fitted, plain_copy
from social.kernel.media.boxes import check_heic_is_whole

THUMBNAIL_SIDE = 480
MAX_DECODED_PIXELS = MAX_IMAGE_SIDE**2
# JPEG decodes at a fraction of its size, so a 200-megapixel phone photo is within reach.
_MAX_JPEG_PIXELS = 210_000_000
# A JPEG spends at least a bit on each 8 × 8 block. Its decoder would paint the missing ones grey.
_MAX_JPEG_PIXELS_PER_BYTE = 512
# JPEG's and GIF's own limit. Each row of a bitmap takes memory, however narrow it is.
_MAX_SOURCE_SIDE = 65_535
# WebP's encoder takes many times the bitmap's memory, and most of all for transparency.
_MAX_WEBP_PIXELS = {"RGB": 2560**2, "RGBA": 2048**2}

_NAMES = {
    "image/jpeg": "JPEG",
    "image/png": "PNG",
    "image/webp": "WebP",
    "image/gif": "GIF",
    "image/heic": "HEIC",
}
# Named one by one: Image.open would try other formats, and its pixel limit is process-wide.
_READERS: dict[str, type[ImageFile.ImageFile]] = {
    "image/jpeg": JpegImagePlugin.JpegImageFile,
    "image/png": PngImagePlugin.PngImageFile,
    "image/webp": WebPImagePlugin.WebPImageFile,
    "image/gif": GifImagePlugin.GifImageFile,
}


def format_name(mime: str) -> str:
    return _NAMES[mime]


def too_many_pixels(size: tuple[int, int]) -> MediaTooLarge:
    return MediaTooLarge(
        f"This image is {size[0]} × {size[1]} pixels; the limit is {MAX_IMAGE_SIDE} × {MAX_IMAGE_SIDE}. "
        "Export it smaller."
    )


@contextmanager
def _decoding(mime: str) -> Iterator[None]:
    try:
        yield
    except PostdeskError:
        raise
    except Exception as error:  # decoders raise nearly every built-in type on bad bytes
        raise damaged(format_name(mime)) from error


def read_header(data: bytes, mime: str) -> Image.Image:
    """Open a picture without decoding it, and refuse a size that would be unsafe to decode."""
    if mime == "image/heic":
        from pillow_heif import HeifImageFile

        check_heic_is_whole(data)
        reader: type[ImageFile.ImageFile] = HeifImageFile
    else:
        reader = _READERS[mime]
    with _decoding(mime):
        image: Image.Image = reader(io.BytesIO(data))
    is_jpeg, pixels = mime == "image/jpeg", image.width * image.height
    if pixels > (_MAX_JPEG_PIXELS if is_jpeg else MAX_DECODED_PIXELS) or max(image.size) > _MAX_SOURCE_SIDE:
        raise too_many_pixels(image.size)
    if is_jpeg and pixels > len(data) * _MAX_JPEG_PIXELS_PER_BYTE:
        raise too_many_pixels(image.size) if max(image.size) > MAX_IMAGE_SIDE else damaged("JPEG")
    return image


def decode(image: Image.Image, data: bytes, mime: str, *, shrink_by: int = 1) -> Bitmap:
    """Decode every pixel, or refuse to for want of memory. Only a JPEG heeds `shrink_by`: 1, 2, 4 or 8."""
    if (share := memory.need(image, data, shrink_by).share_that_fits) < 1:
        raise MediaTooLarge(
            f"This {format_name(mime)} image is {image.width} × {image.height} pixels, which takes too much "
            f"memory to read. Export it at {int(math.prod(image.size) * share / 1.1e6)} megapixels or fewer, "
            "or as an ordinary (baseline) JPEG."
        )
    with _decoding(mime):
        if mime == "image/heic":
            return _decode_heic(data, image.info.get("icc_profile"))
        if mime == "image/jpeg":
            image.draft(None, (max(1, image.width // shrink_by), max(1, image.height // shrink_by)))
        image.load()
    return Bitmap.of(image)


def _decode_heic(data: bytes, profile: bytes | None) -> Bitmap:
    """Reads from the decoder's own buffer. Loading it into Pillow would hold the picture twice."""
    from pillow_heif import open_heif

    heif = open_heif(io.BytesIO(data))
    buffer = heif.data

    def rows(top: int, bottom: int) -> Image.Image:
        piece = buffer[top * heif.stride : bottom * heif.stride]
        band = Image.frombytes(heif.mode, (heif.size[0], bottom - top), piece, "raw", heif.mode, heif.stride)
        band.info["icc_profile"] = profile
        return band

    return Bitmap(heif.size, rows)


def copy_to_redraw(data: bytes, mime: str) -> Image.Image:
    """As large as X and memory allow. The decoded original is freed on return."""
    image = read_header(data, mime)
    shrink_by = memory.shrink_to_redraw(image, data)
    most = memory.need(image, data, shrink_by).copy_pixels
    bitmap = decode(image, data, mime, shrink_by=shrink_by)
    return plain_copy(bitmap, fitted(bitmap.size, side=MAX_IMAGE_SIDE, pixels=most))


def encode(image: Image.Image, mime: str, quality: int) -> bytes:
    output = io.BytesIO()
    image.save(output, format_name(mime), quality=quality, icc_profile=image.info.get("icc_profile"))
    return output.getvalue()


def encode_to_fit(image: Image.Image, mime: str, max_bytes: int = 0) -> tuple[bytes, str, tuple[int, int]]:
    """Bytes, type and size of the best copy within the limits. Quality gives way a little, then size."""
    max_bytes = max_bytes or MAX_IMAGE_BYTES
    data, size = _encode_within(image, mime, max(image.size), quality=92)
    side = max(size)
    while len(data) > max_bytes:
        del data
        mime = "image/webp" if image.mode == "RGBA" else "image/jpeg"
        data, size = _encode_within(image, mime, side, quality=82)
        side = int(max(size) * 0.95 * (max_bytes / len(data)) ** 0.5)
    return data, mime, size


def _encode_within(image: Image.Image, mime: str, side: int, quality: int) -> tuple[bytes, tuple[int, int]]:
    most = _MAX_WEBP_PIXELS[image.mode] if mime == "image/webp" else math.inf
    size = fitted(image.size, side=side, pixels=most)
    return encode(image if size == image.size else plain_copy(Bitmap.of(image), size), mime, quality), size


def thumbnail(data: bytes, mime: str) -> bytes:
    image = read_header(data, mime)
    shrink_by = max(factor for factor in (1, 2, 4, 8) if factor <= max(1, max(image.size) / THUMBNAIL_SIDE))
    bitmap = decode(image, data, mime, shrink_by=shrink_by)
    small = plain_copy(bitmap, fitted(bitmap.size, side=THUMBNAIL_SIDE))
    if small.mode in ("L", "CMYK"):
        small.info = {}  # WebP is RGB, which these profiles do not describe
    return encode(small, "image/webp", quality=80)
