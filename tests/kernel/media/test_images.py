import io
import random
import struct
import zlib

import pytest
from PIL import Image, ImageCms, ImageFile, ImageOps, PngImagePlugin

from social.contract.content import MediaKind
from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import MAX_GIF_BYTES, MAX_IMAGE_BYTES, SUPPORTED
from social.kernel.media import make_thumbnail
from tests.support import media_files as files
from tests.support.full_disk import full_disk

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = b'<x:xmpmeta exif:GPSLatitude="48,51N"/>'
STILLS = [files.jpeg, files.png, files.webp]
EVERY_FORMAT = [*STILLS, files.phone_jpeg, files.animated_gif, files.heic]


def opened(found):
    return Image.open(io.BytesIO(found.path.read_bytes()))


def is_red(image, point):
    red, green, blue = image.convert("RGB").getpixel(point)
    return red > 230 and green < 30 and blue < 30


@pytest.mark.parametrize(
    ("data", "mime"),
    [
        (files.jpeg(), "image/jpeg"),
        (files.jpeg(progressive=True, icc_profile=PROFILE), "image/jpeg"),
        (files.jpeg(noise=True, restart_marker_blocks=1), "image/jpeg"),
        (files.saved(files.picture().convert("CMYK"), "JPEG"), "image/jpeg"),
        (files.png(icc_profile=PROFILE, dpi=(144, 144)), "image/png"),
        (files.webp(), "image/webp"),
        (files.webp(lossless=True, icc_profile=PROFILE), "image/webp"),
        (files.animated_gif(frames=1), "image/gif"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_that_needs_nothing_is_sent_as_it_is(inspect, data, mime):
    found = inspect(data)
    assert found.path.read_bytes() == data
    assert (found.mime, found.kind, found.notes) == (mime, MediaKind.IMAGE, ())
    assert (found.width, found.height, found.duration_seconds) == (96, 64, None)


@pytest.mark.parametrize("make", STILLS)
def test_a_phone_photo_is_turned_upright_and_loses_its_location(inspect, make):
    found = inspect(make(exif=files.phone_exif(), icc_profile=PROFILE))
    image = opened(found)
    assert image.size == (found.width, found.height) == (64, 96)
    assert is_red(image, (60, 5))
    assert not image.getexif()
    assert image.info["icc_profile"] == PROFILE
    assert found.notes == ("Turned upright", "Location removed")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_as_a_viewer_shows_it(inspect, orientation):
    data = files.png(noise=True, exif=files.phone_exif(orientation))
    assert opened(inspect(data)).tobytes() == ImageOps.exif_transpose(Image.open(io.BytesIO(data))).tobytes()


@pytest.mark.parametrize("make", STILLS)
def test_an_upright_photo_loses_its_tags_and_nothing_else(inspect, make):
    found = inspect(make(exif=files.phone_exif(1), xmp=XMP, comment="secret", icc_profile=PROFILE))
    assert found.path.read_bytes() == make(icc_profile=PROFILE)
    assert found.notes == ("Location removed",)


def test_text_and_comments_are_dropped(inspect):
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "secret", zip=True)
    iptc = b"\xff\xed\x00\x16Photoshop 3.0\0secret"
    for tagged, plain in [
        (files.png(pnginfo=text), files.png()),
        (files.animated_gif(comment="secret"), files.animated_gif()),
        (files.jpeg()[:2] + iptc + files.jpeg()[2:], files.jpeg()),
        (files.jpeg(exif=b"Exif\0\0broken"), files.jpeg()),
    ]:
        found = inspect(tagged)
        assert (found.path.read_bytes(), found.notes) == (plain, ("Metadata removed",))


def test_a_location_in_xmp_is_reported(inspect):
    assert inspect(files.jpeg(xmp=XMP)).notes == ("Location removed",)


def test_further_pictures_and_a_motion_photos_video_are_dropped(inspect):
    pair = files.saved(files.picture(), "MPO", save_all=True, append_images=[files.picture(1)])
    motion = files.jpeg() + files.mp4(data_bytes=MAX_IMAGE_BYTES, location=True)
    assert inspect(pair).path.read_bytes() == files.jpeg()
    assert inspect(motion).path.read_bytes() == files.jpeg()


def test_heic_named_jpg_becomes_an_upright_jpeg_without_location(inspect):
    found = inspect(files.heic())
    image = opened(found)
    assert (found.mime, image.format, image.size) == ("image/jpeg", "JPEG", (64, 96))
    assert is_red(image, (60, 5))
    assert not image.getexif()
    assert found.notes == ("Location removed", "Converted from HEIC to JPEG")


def test_what_a_phone_appends_to_a_heic_is_not_damage(inspect):
    assert inspect(files.heic() + b"a trailer that is no box").sha256 == inspect(files.heic()).sha256


@pytest.mark.parametrize("make", [files.heic, files.phone_jpeg])
def test_a_changed_copy_is_always_the_same_and_needs_nothing_more(inspect, make):
    first = inspect(make())
    assert inspect(make()).sha256 == first.sha256 == inspect(first.path.read_bytes()).sha256


def test_turning_keeps_transparency_and_sixteen_bit_greys(inspect):
    def turned(image):
        return opened(inspect(files.saved(image, "PNG", exif=files.phone_exif()))).getpixel((0, 0))

    assert turned(Image.new("RGBA", (8, 4), (1, 2, 3, 4))) == (1, 2, 3, 4)
    assert turned(Image.new("I;16", (8, 4), 100 * 257)) == 100


def test_an_animated_gif_is_its_own_kind(inspect):
    found = inspect(files.animated_gif())
    assert (found.kind, found.duration_seconds, found.notes) == (MediaKind.GIF, 0.3, ())
    assert "X may refuse" in inspect(files.animated_gif(size=(1300, 8))).notes[0]


def test_a_gif_may_outweigh_an_image_but_not_its_own_limit(inspect, refusal):
    gif = files.animated_gif()
    padding = b"!\xff\x0bNETSCAPE2.0" + (b"\xff" + bytes(255)) * (MAX_IMAGE_BYTES // 256) + b"\0"
    assert inspect(gif[:-1] + padding + b";").size > MAX_IMAGE_BYTES
    assert "15 MB" in refusal(gif + bytes(MAX_GIF_BYTES)).message


def test_a_heavy_photo_is_made_to_fit(inspect):
    data = files.png(size=(1400, 1300), noise=True, compress_level=0)
    found = inspect(data)
    assert found.size <= MAX_IMAGE_BYTES
    assert found.notes == ("Converted from PNG to JPEG", "Compressed to fit")


def test_a_photo_is_scaled_when_compression_is_not_enough(inspect, monkeypatch):
    for module in ("images", "pixels"):
        monkeypatch.setattr(f"social.kernel.media.{module}.MAX_IMAGE_BYTES", 20_000)
    found = inspect(files.jpeg(size=(600, 400), noise=True))
    assert found.size <= 20_000
    assert found.width / found.height == pytest.approx(1.5, abs=0.02)
    assert found.notes == ("Scaled to fit",)


def test_a_panorama_is_scaled(inspect):
    assert inspect(files.jpeg(size=(8192, 16))).notes == ()
    found = inspect(files.jpeg(size=(16384, 32)))
    assert (opened(found).size, found.notes) == ((8192, 16), ("Scaled to fit",))


def declaring(side):
    png, jpeg, gif = files.png(), files.jpeg(), files.animated_gif()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    frame = jpeg.index(b"\xff\xc0") + 5
    return [
        png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:],
        jpeg[:frame] + struct.pack(">HH", side, side) + jpeg[frame + 4 :],
        gif[:6] + struct.pack("<HH", side, side) + gif[10:],
    ]


def gif_of_dots(side, frames):
    dot = b"," + struct.pack("<HHHHB", 0, 0, 1, 1, 0) + b"\2\2\x44\1\0"
    return b"GIF89a" + struct.pack("<HHBBB", side, side, 0x80, 0, 0) + bytes(6) + dot * frames + b";"


def test_a_tiny_file_that_declares_too_much_is_refused_undecoded(refusal, monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded"))
    for data in [*declaring(10_000), *declaring(60_000), gif_of_dots(4000, 20), gif_of_dots(1, 6000)]:
        assert isinstance(refusal(data), MediaTooLarge)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"just words", "not an image"),
        (b"<svg/>", "SVG"),
        *[(files.saved(files.picture(), name), name) for name in ("BMP", "TIFF", "AVIF")],
        (files.png(save_all=True, append_images=[files.picture(1)]), "animated PNG"),
        (files.webp(save_all=True, append_images=[files.picture(1)]), "animated WebP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_and_refused_with_what_is_supported(refusal, data, words):
    error = refusal(data)
    assert error.code is Code.UNSUPPORTED_MEDIA_TYPE
    assert words in error.message.removesuffix(SUPPORTED)
    assert error.message.endswith(SUPPORTED)


@pytest.mark.parametrize("make", EVERY_FORMAT)
def test_an_image_cut_off_anywhere_is_refused(refusal, make):
    data = make()
    for length in range(len(data) - 1, 0, -7):
        assert refusal(data[:length]).code is Code.UNSUPPORTED_MEDIA_TYPE


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("make", [*EVERY_FORMAT, files.playable_mp4])
def test_corrupted_bytes_give_a_result_or_a_clear_refusal(inspect, make):
    chance, outcomes = random.Random(1), set()
    for _ in range(60):
        data = bytearray(make())
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            assert inspect(bytes(data)).width > 0
        except PostdeskError as error:
            outcomes.add(error.code)
    assert outcomes <= {Code.UNSUPPORTED_MEDIA_TYPE, Code.MEDIA_UPLOAD_ERROR}


def test_a_full_disk_is_named_and_leaves_no_file(refusal):
    with full_disk():
        assert "disk is full" in refusal(files.phone_jpeg()).message


@pytest.mark.parametrize("make", [*STILLS, files.animated_gif])
def test_a_thumbnail_is_a_small_webp_of_the_picture(inspect, make):
    image = Image.open(io.BytesIO(make_thumbnail(inspect(make(size=(1200, 600))).path)))
    assert (image.format, image.size) == ("WEBP", (480, 240))
    assert is_red(image, (5, 5))


def test_a_video_or_a_missing_file_has_no_thumbnail(inspect, tmp_path):
    with pytest.raises(PostdeskError, match="no thumbnail"):
        make_thumbnail(inspect(files.mp4()).path)
    with pytest.raises(PostdeskError, match="could not be read"):
        make_thumbnail(tmp_path / "gone")
