"""What a conversion is asked to do, and the size that its picture gets."""

import math
from dataclasses import dataclass

MIN_SIDE = 32
MAX_ASPECT = 3
MAX_FRAME_RATE = 60
# X shows no more than 1080p, and a larger picture takes far longer to encode.
_LONG_SIDE, _SHORT_SIDE = 1920, 1080

Size = tuple[int, int]


@dataclass(frozen=True)
class Recipe:
    """A track that is not encoded is copied. Tags and all other tracks are left behind."""

    is_matroska: bool
    seconds: float
    frame_rate: float
    encode_picture: bool
    encode_sound: bool


def fitted(width: float, height: float) -> tuple[Size, Size]:
    """The picture's new size, and that of its frame, which is larger if it needs bars. All sides are even."""
    long, short = max(width, height), min(width, height)
    scale = min(max(1, MIN_SIDE / short), _LONG_SIDE / long, _SHORT_SIDE / short)
    across, down = (max(2, 2 * round(side * scale / 2)) for side in (width, height))
    least = max(MIN_SIDE, 2 * math.ceil(max(across, down) / MAX_ASPECT / 2))
    return (across, down), (max(across, least), max(down, least))
