"""The outline of an MP4, MOV or HEIC file. MediaInfo and libheif trust its index even if the end is gone."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple

from social.contract.media import MB, damaged

_MAX_BOXES = 200_000
# An hour of video has an index of about 2 MB. MediaInfo holds all of it in memory.
_MAX_INDEX_BYTES = 32 * MB
_LOCATION_TAGS = (b"\xa9xyz", b"loci", b"location.ISO6709", b"GPSLatitude", b"GPSCoordinates")
_TAG_BOXES = (b"udta", b"meta", b"uuid")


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


def has_location(file: BinaryIO, size: int, index: Box) -> bool:
    """Tags may be those of the file, of the movie or of a track."""
    movie = list(_boxes(file, index.start, index.end))
    tracks = [box for each in movie if each.name == b"trak" for box in _boxes(file, each.start, each.end)]
    for box in chain(movie, tracks, _boxes(file, 0, size)):
        if box.name in _TAG_BOXES:
            file.seek(box.start)
            tags = file.read(min(box.end - box.start, _MAX_INDEX_BYTES))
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
