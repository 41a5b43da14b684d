import base64
import itertools
import os
import random

import pytest

from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import MB
from social.provider.sources import from_base64, from_chunks, from_path
from tests.support.full_disk import full_disk

DATA = random.Random(0).randbytes(1000)


@pytest.fixture
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture
def photo(tmp_path):
    path = tmp_path / "photos" / "café.png"
    path.parent.mkdir()
    path.write_bytes(DATA)
    return path


def refusal(source, given, scratch, max_bytes=1000, **options):
    with pytest.raises(PostdeskError) as caught:
        source(given, scratch, max_bytes=max_bytes, **options)
    assert list(scratch.iterdir()) == []
    return caught.value


def test_a_file_is_copied_so_that_later_changes_do_not_reach_it(photo, scratch):
    copy = from_path(str(photo), scratch, roots=[], max_bytes=1000)
    photo.write_bytes(b"changed")
    assert (copy.parent, copy.read_bytes()) == (scratch, DATA)


def test_links_within_the_roots_and_a_linked_root_are_followed(photo, scratch, tmp_path):
    (root := tmp_path / "root").symlink_to(photo.parent)
    (link := root / "link.png").symlink_to(photo)
    assert from_path(str(link), scratch, roots=[root], max_bytes=1000).read_bytes() == DATA


def test_nothing_outside_the_roots_is_read_or_shown_to_exist(photo, scratch, tmp_path):
    (root := tmp_path / "photo").mkdir()
    (root / "link.png").symlink_to(photo)
    for path in (photo, root / "link.png", root / ".." / "photos" / photo.name, tmp_path / "missing"):
        error = refusal(from_path, str(path), scratch, roots=[root])
        assert (error.code, "POSTDESK_MEDIA_ROOTS" in error.message) == (Code.FILE_READ_ERROR, True)


def test_only_a_regular_file_is_read(scratch, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    for path, words in [
        (tmp_path, "a folder"),
        (tmp_path / "pipe", "pipe"),
        (os.devnull, "device"),
        (tmp_path / "missing", "no such file"),
        (tmp_path / "loop", "Cannot read"),
        ("a\0b", "not a valid path"),
        ("a" * 5000, "too long"),
    ]:
        error = refusal(from_path, str(path), scratch, roots=[])
        assert (error.code, words in error.message) == (Code.FILE_READ_ERROR, True)


@pytest.mark.parametrize(
    "text",
    [
        base64.b64encode(DATA).decode(),
        base64.encodebytes(DATA).decode().replace("\n", "\r\n"),
        base64.urlsafe_b64encode(DATA).decode().rstrip("="),
        " data:image/png;base64," + base64.b64encode(DATA).decode(),
    ],
    ids=["plain", "line breaks", "url-safe", "data url"],
)
def test_the_usual_spellings_of_base64_are_decoded(scratch, text):
    assert from_base64(text, scratch, max_bytes=1000).read_bytes() == DATA


def test_base64_longer_than_one_piece_is_decoded_whole(scratch):
    data = DATA * 2000
    assert from_base64(base64.b64encode(data).decode(), scratch, max_bytes=2 * MB).read_bytes() == data


@pytest.mark.parametrize("text", ["not base64!", "é", "AAAAA", "AA==AAAA", "data:image/png,abcd"])
def test_bad_base64_is_invalid_input(scratch, text):
    assert refusal(from_base64, text, scratch).code is Code.INVALID_INPUT


def test_every_source_stops_at_the_limit(photo, scratch):
    assert isinstance(refusal(from_chunks, itertools.repeat(DATA), scratch), MediaTooLarge)
    assert isinstance(refusal(from_path, str(photo), scratch, 999, roots=[]), MediaTooLarge)
    assert isinstance(refusal(from_base64, base64.b64encode(DATA).decode(), scratch, 999), MediaTooLarge)


def test_a_full_disk_is_not_blamed_on_the_file(photo, scratch):
    with full_disk():
        error = refusal(from_path, str(photo), scratch, roots=[])
    assert (error.code, "disk is full" in error.message) == (Code.MEDIA_UPLOAD_ERROR, True)
