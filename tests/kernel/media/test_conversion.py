"""Every result is decoded again."""

import os
import subprocess
import sys

import pytest

from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import VideoLimits
from social.kernel.media import converter
from social.kernel.media.recipe import fitted
from tests.support import media_files as files
from tests.support.videos import HLG, PLACE, PQ, phone_video, played, video


def is_red(image, across, down):
    red, green, blue = image.getpixel((int(image.width * across), int(image.height * down)))
    return red > 230 and max(green, blue) < 30


@pytest.fixture
def convert(inspect):
    def run(data, seconds=1):
        found = inspect(data)
        sent = found.path.read_bytes()
        seen = played(sent)
        assert (found.mime, seen.codecs[0], seen.first.format.name) == ("video/mp4", "h264", "yuv420p")
        assert (seen.seconds, found.duration_seconds) == pytest.approx((seconds, seconds), abs=0.1)
        assert ("location" in seen.tags, b"48.85" in sent, b"loci" in sent) == (False, False, False)
        assert sent.index(b"moov") < sent.index(b"mdat")
        return found, seen

    return run


def test_a_phone_video_comes_out_upright_with_its_sound_and_without_its_location(convert):
    assert PLACE.encode() in phone_video()
    found, seen = convert(phone_video())
    assert found.notes == ("Converted from HEVC to H.264", "Location removed", "Turned upright")
    assert (seen.first.rotation, seen.image.size, (found.width, found.height)) == (0, (64, 96), (64, 96))
    assert (is_red(seen.image, 0.5, 0.2), is_red(seen.image, 0.5, 0.8)) == (True, False)
    assert (seen.frames, seen.codecs, seen.loudest > 0.2) == (30, ["h264", "aac"], True)
    assert convert(phone_video())[0].sha256 == found.sha256


@pytest.mark.parametrize(
    ("turn", "mirrored", "red_at"), [(90, False, (0.5, 0.8)), (180, False, (0.8, 0.5)), (0, True, (0.8, 0.5))]
)
def test_other_turns_and_a_mirror_are_applied(convert, turn, mirrored, red_at):
    _, seen = convert(video("libx265", turn=turn, mirrored=mirrored, sound=None))
    across, down = red_at
    assert (is_red(seen.image, across, down), is_red(seen.image, 1 - across, 1 - down)) == (True, False)
    assert (seen.first.rotation, seen.codecs) == (0, ["h264"])


KINDS = {
    "WebM": ({"codec": "libvpx-vp9", "container": "webm", "sound": "libopus", "layout": "5.1"}, "6 channels"),
    "streamed WebM": (
        {"codec": "libvpx", "container": "webm", "sound": "libopus", "options": (("live", "1"),)},
        "from VP8",
    ),
    "late start": ({"codec": "libx265", "container": "matroska", "sound": "flac", "start": 50}, "from FLAC"),
    "odd size": (
        {"codec": "libvpx-vp9", "container": "webm", "sound": "libopus", "size": (97, 65)},
        "96 × 64",
    ),
    "RGB": ({"codec": "png", "container": "mov", "pixels": "rgb24"}, "to H.264"),
    "full range": ({"codec": "mjpeg", "container": "mov", "pixels": "yuvj420p"}, "from JPEG"),
    "ProRes": ({"codec": "prores", "container": "mov", "pixels": "yuv422p10le"}, "4:2:2 ProRes"),
    "4:4:4": ({"pixels": "yuv444p"}, "from 4:4:4"),
    "10-bit": ({"pixels": "yuv420p10le"}, "from 10-bit"),
    "fast": ({"fps": 120}, "from 120 to 60"),
    "tiny": ({"size": (16, 16)}, "32 × 32"),
    "wide": ({"size": (400, 40)}, "400 × 134"),
}


@pytest.mark.parametrize(("options", "words"), KINDS.values(), ids=KINDS)
def test_what_x_would_refuse_is_made_to_fit(convert, options, words):
    found, seen = convert(video(**options))
    assert words in ". ".join(found.notes)
    assert seen.frames == pytest.approx(min(options.get("fps", 30), 60), abs=1)
    assert (is_red(seen.image, 0.2, 0.5), is_red(seen.image, 0.8, 0.5)) == (True, False)
    assert (seen.codecs, seen.channels, seen.loudest > 0.1) == (["h264", "aac"], 2, True)
    assert seen.sound_seconds == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("transfer", [PQ, HLG], ids=["PQ", "HLG"])
def test_hdr_white_stays_white(convert, transfer):
    found, seen = convert(video("libx265", pixels="yuv420p10le", hdr=transfer))
    assert found.notes == ("Converted from 10-bit HEVC to H.264", "HDR colour converted to standard colour")
    assert min(seen.image.getpixel((40, 30))) > 225
    assert (seen.first.color_trc, seen.first.color_primaries, seen.first.colorspace) == (1, 1, 1)


COPIED = {
    "MP4 location": ({"tags": (("location", PLACE),), "turn": -90}, "Location removed"),
    "MOV location": ({"container": "mov", "tags": (("location", PLACE),)}, "Location removed"),
    "MKV": ({"container": "matroska"}, "Repacked from Matroska to MP4"),
    "MKV location": ({"container": "matroska", "tags": (("location", PLACE),)}, "Location removed"),
    "PCM": ({"container": "mov", "sound": "pcm_s16le", "layout": "mono"}, "Sound converted from PCM to AAC"),
    "surround": ({"layout": "5.1"}, "Sound mixed from 6 channels to stereo"),
}


@pytest.mark.parametrize(("options", "note"), COPIED.values(), ids=COPIED)
def test_a_picture_that_fits_is_not_encoded_again(convert, options, note):
    found, seen = convert(video(**options))
    given = played(video(**options))
    assert (found.notes[-1], seen.loudest > 0.1) == (note, True)
    assert (seen.packets, seen.frames, seen.first.rotation) == (given.packets, 30, given.first.rotation)


def test_a_tag_that_is_not_utf8_does_no_harm(convert):
    data = video(container="matroska", tags=(("title", "Cafe-Cafe"),)).replace(b"Cafe-", b"Caf\xe9-")
    assert convert(data)[1].frames == 30


def test_a_location_in_xmp_is_removed(convert):
    xmp = files.box(b"uuid", bytes(16), b'<rdf:Description exif:GPSLatitude="48.8577N"/>')
    assert convert(video() + xmp)[0].notes == ("Location removed",)


def test_a_drones_route_in_subtitles_is_removed(convert):
    found, seen = convert(video(subtitle="GPS (48.8577, 2.2950)"))
    assert (seen.codecs, "tracks removed" in found.notes[0]) == (["h264", "aac"], True)


@pytest.mark.parametrize(
    ("given", "size", "frame"),
    [
        ((3840, 2160), (1920, 1080), None),
        ((2160, 2160), (1080, 1080), None),
        ((4000, 10), (1920, 4), (1920, 640)),
    ],
)
def test_a_large_picture_is_scaled_to_1080p(given, size, frame):
    assert fitted(*given) == (size, frame or size)


def test_length_is_never_cut(refusal):
    streamed = video("libvpx", "webm", seconds=3, sound=None, options=(("live", "1"),))
    error = refusal(streamed, limits=VideoLimits(max_seconds=2))
    assert (type(error), "lasts 3 seconds" in error.message) == (MediaTooLarge, True)


def test_a_cut_off_or_undecodable_file_is_refused(refusal):
    whole = video("libvpx", "webm", seconds=4, sound=None)
    for data in (whole[: len(whole) // 2], whole[:40], files.mp4(codec="hevc")):
        error = refusal(data)
        assert (error.code, "cut off or damaged" in error.message) == (Code.UNSUPPORTED_MEDIA_TYPE, True)


def test_the_limit_on_bytes_holds_for_the_result(refusal):
    data = video("libvpx", "webm", size=(16, 16), sound=None)
    error = refusal(data, limits=VideoLimits(max_bytes=len(data)))
    assert (type(error), "Once converted" in error.message) == (MediaTooLarge, True)


def test_the_child_has_a_limit_on_time(refusal, monkeypatch):
    monkeypatch.setattr(converter, "MOST_SECONDS", 0.001)
    assert "took too long" in refusal(phone_video()).message


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces it")
def test_the_child_has_a_limit_on_memory(refusal, monkeypatch):
    monkeypatch.setattr(converter, "MEMORY_MB", 64)
    assert "could not be converted" in refusal(phone_video()).message


def test_a_watcher_that_raises_ends_the_child(refusal, monkeypatch):
    children, start = [], subprocess.Popen.__enter__
    monkeypatch.setattr(subprocess.Popen, "__enter__", lambda child: children.append(child) or start(child))

    def watch(share):
        if children:
            assert os.getpriority(os.PRIO_PROCESS, children[0].pid) > os.nice(0)
            raise PostdeskError(Code.API_ERROR, "Stop")

    assert refusal(phone_video(), convert=lambda conversion: conversion.run(watch)).message == "Stop"
    assert children[0].returncode < 0


def test_only_the_child_loads_pyav(tmp_path):
    (tmp_path / "clip").write_bytes(phone_video())
    code = (
        "import sys, pathlib, social.kernel.media as media, social.contract.media as contract\n"
        "folder = pathlib.Path(sys.argv[1])\n"
        "found = media.inspect_media(folder / 'clip', folder, video_limits=contract.VideoLimits())\n"
        "print(found.mime, 'av' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "video/mp4 False\n"
