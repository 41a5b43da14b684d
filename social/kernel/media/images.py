"""Decides what an image needs before it is sent, and does no more than that."""

import math
import struct
from dataclasses import dataclass

from PIL import ExifTags, Image

from social.contract.content import MediaKind
from social.contract.errors import MediaTooLarge
from social.contract.media import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE
from social.contract.networks import Limits
from social.kernel.media import pixels
from social.kernel.media.bands import Bitmap, plain_copy
from social.kernel.media.bands import fitted as fitted_size
from social.kernel.media.stripping import Stripped, strip_gif, strip_jpeg, strip_png, strip_webp

MAX_GIF_PIXELS = 300_000_000  # over all frames
_NEARLY = 0.99  # of a limit on pixels, since the sides are rounded
_ADVISED_GIF_FRAMES = 350
_ADVISED_GIF_SIZE = (1280, 1080)

_STRIPPERS = {
    "image/jpeg": strip_jpeg,
    "image/png": strip_png,
    "image/webp": strip_webp,
    "image/gif": strip_gif,
}
# By EXIF orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class PreparedImage:
    data: bytes
    mime: str
    size: tuple[int, int]
    notes: tuple[str, ...]
    kind: MediaKind = MediaKind.IMAGE
    seconds: float | None = None


def prepare_image(source: bytes, mime: str) -> PreparedImage:
    is_heic = mime == "image/heic"
    stripped = Stripped(source) if is_heic else _STRIPPERS[mime](source)
    if mime == "image/gif":
        _check_gif_size(stripped)
    image = pixels.read_header(stripped.data, mime)
    if is_heic:  # its decoder turns it upright, and resets the orientation tag
        stripped.note_dropped(image.info.get("exif") or b"", is_exif=True)
        stripped.note_dropped(image.info.get("xmp") or b"")
    turn, exif_location = _read_exif(stripped.exif)

    notes: tuple[str, ...] = ()
    if exif_location or stripped.xmp_location:
        notes = ("Location removed",)
    elif stripped.exif or stripped.data != source:
        notes = ("Metadata removed",)

    size = image.size
    if len(stripped.delays) > 1:
        pixels.decode(image, stripped.data, mime)
        notes += _gif_advice(stripped)
        return PreparedImage(stripped.data, mime, size, notes, MediaKind.GIF, round(sum(stripped.delays), 2))

    fits = max(size) <= MAX_IMAGE_SIDE and len(stripped.data) <= MAX_IMAGE_BYTES
    if fits and turn is None and not is_heic:
        pixels.decode(image, stripped.data, mime, shrink_by=8)
        return PreparedImage(stripped.data, mime, size, notes)
    del image  # a WebP's reader holds its canvases from the start
    return _redraw(stripped.data, mime, max(size), turn, notes, fitted=fits)


def shrink_image(image: PreparedImage, limits: Limits) -> PreparedImage:
    """A still copy within a network's narrower limits."""
    picture = pixels.copy_to_redraw(image.data, image.mime)
    size = fitted_size(picture.size, side=MAX_IMAGE_SIDE, pixels=limits.image_pixels * _NEARLY or math.inf)
    if size != picture.size:
        picture = plain_copy(Bitmap.of(picture), size)
    wanted = image.mime
    if wanted == "image/gif" or (limits.mime_types and wanted not in limits.mime_types):
        wanted = "image/png" if picture.mode == "RGBA" else "image/jpeg"
    data, mime, size = pixels.encode_to_fit(picture, wanted, limits.image_bytes)
    return PreparedImage(data, mime, size, ("Compressed to fit" if size == image.size else "Scaled to fit",))


def _redraw(
    source: bytes,
    mime: str,
    longest: int,
    turn: Image.Transpose | None,
    notes: tuple[str, ...],
    *,
    fitted: bool,
) -> PreparedImage:
    image = pixels.copy_to_redraw(source, mime)
    if turn is not None:
        image = image.transpose(turn)
        notes = ("Turned upright", *notes)

    wanted = mime
    if mime in ("image/heic", "image/gif"):
        wanted = "image/png" if image.mode == "RGBA" or mime == "image/gif" else "image/jpeg"
    data, new_mime, size = pixels.encode_to_fit(image, wanted)
    if new_mime != mime:
        notes += (f"Converted from {pixels.format_name(mime)} to {pixels.format_name(new_mime)}",)
    if max(size) < longest:
        notes += ("Scaled to fit",)
    elif not fitted:
        notes += ("Compressed to fit",)
    return PreparedImage(data, new_mime, size, notes)


def _read_exif(block: bytes) -> tuple[Image.Transpose | None, bool]:
    """The turn that sets the picture upright, and whether a location is recorded."""
    exif = Image.Exif()
    try:
        exif.load(block)
        turn = _TURNS.get(exif.get(ExifTags.Base.Orientation, 1))
        return turn, ExifTags.GPS.GPSLatitude in exif.get_ifd(ExifTags.IFD.GPSInfo)
    except (SyntaxError, ValueError, TypeError, OverflowError, OSError, struct.error):
        return None, False  # broken tags are dropped like any others; the picture may be sound


def _check_gif_size(gif: Stripped) -> None:
    width, height = gif.canvas
    frames = len(gif.delays)
    if width * height > pixels.MAX_DECODED_PIXELS or (frames > 1 and max(gif.canvas) > MAX_IMAGE_SIDE):
        raise pixels.too_many_pixels(gif.canvas)
    if width * height * frames > MAX_GIF_PIXELS:
        raise MediaTooLarge(
            f"This GIF has {frames} frames of {width} × {height} pixels; the limit is "
            f"{MAX_GIF_PIXELS:,} pixels in all. Shorten it, or post it as an MP4 video."
        )


def _gif_advice(gif: Stripped) -> tuple[str, ...]:
    width, height = _ADVISED_GIF_SIZE
    if len(gif.delays) <= _ADVISED_GIF_FRAMES and gif.canvas[0] <= width and gif.canvas[1] <= height:
        return ()
    return (f"X may refuse a GIF over {width} × {height} pixels or {_ADVISED_GIF_FRAMES} frames",)
