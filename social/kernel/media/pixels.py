"""Decoding and encoding pictures with Pillow."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import GifImagePlugin, Image, ImageFile, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from social.contract.errors import MediaTooLarge, PostdeskError
from social.contract.media import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, damaged
from social.kernel.media.boxes import check_heic_is_whole

THUMBNAIL_SIDE = 480
MAX_DECODED_PIXELS = MAX_IMAGE_SIDE**2
# JPEG decodes at a fraction of its size, so a 200-megapixel phone photo is within reach.
_MAX_JPEG_PIXELS = 210_000_000
# A JPEG spends at least a bit on each 8 × 8 block. Its decoder would paint the missing ones grey.
_MAX_JPEG_PIXELS_PER_BYTE = 512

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
    if pixels > (_MAX_JPEG_PIXELS if is_jpeg else MAX_DECODED_PIXELS):
        raise too_many_pixels(image.size)
    if is_jpeg and pixels > len(data) * _MAX_JPEG_PIXELS_PER_BYTE:
        raise too_many_pixels(image.size) if max(image.size) > MAX_IMAGE_SIDE else damaged("JPEG")
    return image


def decode(image: Image.Image, mime: str, *, shrink_by: int = 1) -> None:
    """Decode every pixel. Only a JPEG heeds `shrink_by`, and then needs less memory."""
    with _decoding(mime):
        if mime == "image/jpeg":
            image.draft(None, (max(1, image.width // shrink_by), max(1, image.height // shrink_by)))
        image.load()


def plain_copy(image: Image.Image) -> Image.Image:
    """The picture in a mode that scales well, carrying its colour profile and nothing else."""
    profile = image.info.get("icc_profile")
    is_grey = Image.getmodebase(image.mode) == "L"
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        plain = image.point(lambda value: value / 257).convert("L")
    elif image.has_transparency_data:
        plain = image.convert("RGBA")
        if is_grey:
            profile = None
    else:
        plain = image.convert(image.mode if image.mode in ("L", "CMYK") else "RGB")
    plain.info = {"icc_profile": profile} if profile else {}
    return plain


def encode(image: Image.Image, mime: str, quality: int) -> bytes:
    output = io.BytesIO()
    image.save(output, format_name(mime), quality=quality, icc_profile=image.info.get("icc_profile"))
    return output.getvalue()


def encode_to_fit(image: Image.Image, mime: str) -> tuple[bytes, str, tuple[int, int]]:
    """Bytes, type and size of the best copy within X's limits. Quality gives way a little, then size."""
    image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE), Image.Resampling.LANCZOS)
    data = encode(image, mime, quality=92)
    while len(data) > MAX_IMAGE_BYTES:
        mime = "image/webp" if image.mode == "RGBA" else "image/jpeg"
        data = encode(image, mime, quality=82)
        if len(data) > MAX_IMAGE_BYTES:
            side = int(max(image.size) * 0.95 * (MAX_IMAGE_BYTES / len(data)) ** 0.5)
            image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return data, mime, image.size


def thumbnail(data: bytes, mime: str) -> bytes:
    image = read_header(data, mime)
    decode(image, mime, shrink_by=max(1, max(image.size) // THUMBNAIL_SIDE))
    small = plain_copy(image)
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    if small.mode in ("L", "CMYK"):
        small.info = {}  # WebP is RGB, which these profiles do not describe
    return encode(small, "image/webp", quality=80)
