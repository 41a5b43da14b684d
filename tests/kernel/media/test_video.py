import pytest

from social.contract.content import MediaKind
from social.contract.errors import Code, MediaTooLarge
from social.contract.media import MB, SUPPORTED, VideoLimits
from social.kernel.media import inspect_media
from tests.support import media_files as files


def test_a_real_clip_is_measured_and_left_alone(inspect):
    found = inspect(files.playable_mp4())
    assert (found.mime, found.kind, found.notes) == ("video/mp4", MediaKind.VIDEO, ())
    assert (found.width, found.height, found.duration_seconds) == (96, 64, 1)
    assert found.sha256 == found.source_sha256


@pytest.mark.parametrize(
    "options",
    [{"seconds": 1200}, {"seconds": 0.5}, {"fps": 60}, {"size": (192, 64)}, {"audio": "aac"}],
    ids=str,
)
def test_a_video_at_a_limit_is_accepted(inspect, options):
    assert inspect(files.mp4(**options)).duration_seconds == options.get("seconds", 2)


def test_a_phone_video_is_measured_as_shown(inspect):
    found = inspect(files.mp4(mov=True, rotated=True, index_first=False))
    assert (found.mime, found.width, found.height) == ("video/quicktime", 64, 96)


def test_removing_a_location_needs_no_decoding(inspect):
    found = inspect(files.mp4(mov=True, rotated=True, location=True))
    assert (found.notes, found.width, found.duration_seconds) == (("Location removed",), 64, 2)
    assert b"+48.85" not in found.path.read_bytes()


@pytest.mark.parametrize(
    ("options", "words"),
    [({"seconds": 0.2}, ["at least 0.5"]), ({"codec": None, "audio": "aac"}, ["no video"])],
    ids=str,
)
def test_what_cannot_be_made_to_fit_is_named_with_its_fix(refusal, options, words):
    error = refusal(files.mp4(**options))
    assert error.code is Code.UNSUPPORTED_MEDIA_TYPE
    assert [word for word in words if word not in error.message.removesuffix(SUPPORTED)] == []


def test_a_long_video_is_too_large_until_the_limit_is_raised(inspect, refusal):
    error = refusal(files.mp4(seconds=1201))
    assert isinstance(error, MediaTooLarge)
    assert "1201 seconds; the limit is 1200" in error.message
    assert inspect(files.mp4(seconds=1201), VideoLimits(max_seconds=7500)).duration_seconds == 1201


def test_the_limit_on_bytes_is_exact(tmp_path):
    path = files.write_large_mp4(tmp_path / "large.mp4", 20 * MB)
    assert inspect_media(path, tmp_path, video_limits=VideoLimits(20 * MB)).size == 20 * MB
    files.write_large_mp4(path, 20 * MB + 1)
    with pytest.raises(MediaTooLarge, match=r"20\.1 MB; the limit is 20 MB"):
        inspect_media(path, tmp_path, video_limits=VideoLimits(20 * MB))


@pytest.mark.parametrize("data", [files.playable_mp4(), files.mp4(index_first=False)], ids=["first", "last"])
def test_a_cut_off_video_is_refused_wherever_its_index_is(refusal, data):
    for length in [*range(len(data) - 1, 12, -97), data.index(b"mdat") - 4]:
        assert "cut off" in refusal(data[:length]).message
