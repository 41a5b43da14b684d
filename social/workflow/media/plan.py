"""How a file goes to X: in one call, or in segments."""

import math
from dataclasses import dataclass

from social.contract.content import MediaKind
from social.contract.media import MB

SIMPLE, CHUNKED = "simple", "chunked"
# X has been seen to refuse segments of 5 MB, and takes at most 1,000 of them.
SEGMENT_BYTES = 4 * MB
MAX_BYTES = 1000 * SEGMENT_BYTES


@dataclass(frozen=True)
class Plan:
    strategy: str
    segments: int
    processing_required: bool

    @classmethod
    def of(cls, kind: str, size: int) -> "Plan":
        if kind == MediaKind.IMAGE:
            return cls(SIMPLE, 1, processing_required=False)
        return cls(CHUNKED, math.ceil(size / SEGMENT_BYTES), processing_required=True)
