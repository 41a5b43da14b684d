"""Copies a decoded picture a band at a time, since Pillow converts and scales through whole copies."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

_BAND_PIXELS = 250_000
_LANCZOS_REACH = 3


@dataclass(frozen=True)
class Bitmap:
    size: tuple[int, int]
    rows: Callable[[int, int], Image.Image]  # from the first row given, up to the second

    @classmethod
    def of(cls, image: Image.Image) -> "Bitmap":
        return cls(image.size, lambda top, bottom: image.crop((0, top, image.width, bottom)))


def fitted(size: tuple[int, int], *, side: int, pixels: float = math.inf) -> tuple[int, int]:
    """The largest size of the same shape within both limits. It never grows."""
    scale = min(1, side / max(size), math.sqrt(pixels / math.prod(size)))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def plain_copy(bitmap: Bitmap, size: tuple[int, int]) -> Image.Image:
    """The picture at this size, in a mode that scales well, carrying its colour profile and nothing else."""
    (width, height), sample = bitmap.size, _plain(bitmap.rows(0, 1))
    copy = Image.new(sample.mode, size)
    copy.info = sample.info
    scale = height / size[1]
    margin = math.ceil(_LANCZOS_REACH * scale)
    step = math.ceil(_BAND_PIXELS / width / scale)
    for start in range(0, size[1], step):
        end = min(start + step, size[1])
        upper, lower = start * height / size[1], end * height / size[1]
        top, bottom = max(0, int(upper) - margin), min(height, math.ceil(lower) + margin)
        band, box = _plain(bitmap.rows(top, bottom)), (0, upper - top, width, lower - top)
        if size == bitmap.size:  # scaling would round the colours of half-transparent pixels
            copy.paste(band, (0, top))
        else:
            copy.paste(band.resize((size[0], end - start), Image.Resampling.LANCZOS, box), (0, start))
    return copy


def _plain(image: Image.Image) -> Image.Image:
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
