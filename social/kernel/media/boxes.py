"""The outline of an MP4, MOV or HEIC file. MediaInfo and libheif trust its index even if the end is gone."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from social.contract.media import MB, damaged

_MAX_BOXES = 200_000
# An hour of video has an index of about 2 MB. MediaInfo holds all of it in memory.
_MAX_INDEX_BYTES = 32 * MB
_LOCATION_TAGS = (b"\xa9xyz", b"loci", b"location.ISO6709")


class Box(NamedTuple):
    name: bytes
    start: int  # of the content, after the header
    end: int


def find_index(file: BinaryIO, size: int) -> Box:
    """The `moov` box, once the file has proved whole."""
    index, has_data = None, False
    for box in _boxes(file, 0, size):
        has_data |= box.name == b"mdat" and box.end > box.start
        if box.name == b"moov":
            index = box
    if index is None or not has_data or index.end - index.start > _MAX_INDEX_BYTES:
        raise damaged("video")
    return index


def has_location(file: BinaryIO, index: Box) -> bool:
    for box in _boxes(file, index.start, index.end):
        if box.name in (b"udta", b"meta"):
            file.seek(box.start)
            tags = file.read(box.end - box.start)
            if any(tag in tags for tag in _LOCATION_TAGS):
                return True
    return False


def check_heic_is_whole(data: bytes) -> None:
    for box in _boxes(io.BytesIO(data), 0, len(data), kind="HEIC"):
        if box.name == b"mdat":  # what a phone appends after the picture need not be a box
            return


def _boxes(file: BinaryIO, at: int, end: int, kind: str = "video") -> Iterator[Box]:
    for _ in range(_MAX_BOXES):
        if end - at < 8:
            return
        file.seek(at)
        header = file.read(16)
        length, header_length = int.from_bytes(header[:4]), 8
        if length == 1:  # a 64-bit length follows the name
            length, header_length = int.from_bytes(header[8:]), 16
        elif length == 0:  # runs to the end
            length = end - at
        if not header_length <= length <= end - at:
            break
        yield Box(header[4:8], at + header_length, at + length)
        at += length
    raise damaged(kind)
