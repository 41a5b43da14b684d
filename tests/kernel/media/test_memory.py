"""What keeps a picture within the memory budget. The benchmark measures the memory itself."""

import pytest
from PIL import Image, ImageChops, ImageFile

from social.kernel.media import bands, memory
from tests.support import media_files as files


@pytest.mark.parametrize("size", [(300, 200), (111, 74), (3, 2)])
def test_a_copy_by_bands_has_no_seams(monkeypatch, size):
    monkeypatch.setattr(bands, "_BAND_PIXELS", 3000)
    image = files.picture(size=(300, 200), noise=True)
    copy = bands.plain_copy(bands.Bitmap.of(image), size)
    difference = ImageChops.difference(copy, image.resize(size, Image.Resampling.LANCZOS))
    assert max(most for _, most in difference.getextrema()) <= 1


@pytest.mark.parametrize(
    "make", [files.png, files.webp, lambda size: files.jpeg(size=size, progressive=True)]
)
def test_a_picture_past_the_budget_is_refused_undecoded(refusal, monkeypatch, make):
    data = make(size=(600, 400))
    monkeypatch.setattr(memory, "BUDGET", 500_000)
    monkeypatch.setattr(memory, "_SMALLEST_COPY", 0)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded"))
    assert "too much memory" in refusal(data).message


def test_a_photo_past_the_budget_is_shrunk_as_it_is_turned(inspect, monkeypatch):
    monkeypatch.setattr(memory, "BUDGET", 600_000)
    monkeypatch.setattr(memory, "_SMALLEST_COPY", 0)
    found = inspect(files.phone_jpeg(size=(600, 400)))
    assert (found.width, found.height, "Scaled to fit" in found.notes) == (200, 300, True)


def test_a_picture_of_one_long_column_is_refused(refusal):
    assert "1 × 70000" in refusal(files.saved(Image.new("1", (1, 70_000)), "PNG")).message
