import errno
import hashlib
import io
from pathlib import Path
from unittest import mock

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from social.contract.actors import Profile
from social.contract.content import Media, MediaKind
from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import MAX_IMAGE_BYTES, MB
from social.models import AuditLog, MediaFile
from social.workflow.media import library, limits, store, upkeep, uploads
from tests.support import media_files as files
from tests.support.file_site import serving
from tests.support.full_disk import full_disk
from tests.support.media import add, files_on_disk, stored


def bytes_of(file):
    return b"".join(store.read_verified(file))


def test_an_image_that_needs_nothing_is_stored_once_as_it_came(sandbox):
    first, second = add(sandbox, files.png(), "chart.png"), add(sandbox, files.png(), "copy.png")

    assert first.pk == second.pk == hashlib.sha256(files.png()).hexdigest()
    assert [path.read_bytes() for path in files_on_disk()] == [files.png()]
    assert MediaFile.objects.get().name == "chart.png"
    assert AuditLog.objects.filter(verb="add_media", object_id=first.pk).count() == 2


def test_a_phone_photo_is_stored_upright_and_without_its_location(sandbox):
    file = add(sandbox, files.phone_jpeg())

    photo = Image.open(io.BytesIO(bytes_of(file)))
    assert (photo.size, dict(photo.getexif())) == ((64, 96), {})
    assert file.notes == ["Turned upright", "Location removed"]
    assert len(files_on_disk()) == 1


def test_an_oversized_photo_is_made_to_fit_and_says_so(sandbox):
    file = add(sandbox, files.png(size=(8200, 40)))

    assert (file.width, file.notes) == (8192, ["Scaled to fit"])
    assert file.size <= MAX_IMAGE_BYTES


@pytest.mark.parametrize(
    ("plan", "seconds"), [("None", 1200), ("Basic", 1200), ("Premium", 7500), ("PremiumPlus", 7500)]
)
def test_the_subscription_sets_the_length_of_a_video(sandbox, plan, seconds):
    sandbox.subscription_type = plan
    assert add(sandbox, files.mp4(seconds=seconds)).duration_seconds == seconds
    with pytest.raises(MediaTooLarge, match=f"the limit is {seconds}"):
        add(sandbox, files.mp4(seconds=seconds + 1))


def test_video_limits_are_the_accounts(sandbox):
    sandbox.subscription_type, sandbox.max_video_seconds = "Premium", 140
    with pytest.raises(MediaTooLarge, match="the limit is 140"):
        add(sandbox, files.mp4(seconds=200))
    sandbox.max_video_seconds = 1200
    assert add(sandbox, files.mp4(seconds=200)).duration_seconds == 200

    sandbox.max_video_megabytes = 1
    with pytest.raises(MediaTooLarge, match="the limit is 1 MB"):
        add(sandbox, files.mp4(data_bytes=2 * MB))


def test_no_limit_allows_more_segments_than_x_takes(sandbox):
    sandbox.max_video_megabytes = 16_000
    assert limits.Plan.of(MediaKind.VIDEO, limits.video_limits(sandbox).max_bytes).segments == 1000


def test_a_link_gives_its_file_name_and_never_its_token(sandbox, author, settings, tmp_path):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    (tmp_path / "a b.png").write_bytes(files.png())
    with serving(tmp_path) as url:
        file = library.add_from_url(author, sandbox, f"{url}/a%20b.png?token=secret")

    assert (file.name, bytes_of(file)) == ("a b.png", files.png())
    assert "secret" not in str(list(AuditLog.objects.values()))


def test_adding_takes_the_right_to_write(sandbox, make_agent):
    reader = make_agent(profile=Profile.API_READONLY)
    with pytest.raises(PostdeskError) as refusal:
        library.add_upload(reader, sandbox, SimpleUploadedFile("a.png", files.png()))
    assert (refusal.value.code, files_on_disk()) == (Code.PERMISSION_DENIED, [])


def test_a_disk_that_fills_while_receiving_leaves_nothing(sandbox):
    with full_disk(), pytest.raises(PostdeskError, match="disk is full"):
        add(sandbox, files.png())
    assert (files_on_disk(), MediaFile.objects.count()) == ([], 0)


def test_a_disk_that_fills_while_storing_leaves_nothing(sandbox):
    def write_a_little(storage, name, content):
        path = Path(storage.path(name))
        path.parent.mkdir(parents=True)
        path.write_bytes(content.read(10))
        raise OSError(errno.ENOSPC, "No space left on device")

    with (
        mock.patch.object(FileSystemStorage, "_save", write_a_little),
        pytest.raises(PostdeskError, match="disk is full"),
    ):
        add(sandbox, files.png())
    assert (files_on_disk(), MediaFile.objects.count()) == ([], 0)


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(bytes(len(files.png())))])
def test_adding_a_file_again_mends_a_lost_or_damaged_copy(sandbox, harm):
    add(sandbox, files.png())
    harm(files_on_disk()[0])

    assert bytes_of(add(sandbox, files.png())) == files.png()
    assert len(files_on_disk()) == 1


def test_media_of_names_a_stored_file_and_refuses_any_other(sandbox):
    file = add(sandbox, files.animated_gif())

    assert library.media_of(file.pk, "A wave") == Media(file.pk, MediaKind.GIF, "A wave")
    for sha256 in ("0" * 64, "", "\0"):
        with pytest.raises(PostdeskError, match="Add it again"):
            library.media_of(sha256, "")


def test_a_storage_that_is_not_on_this_disk_serves_every_step(account, x, agent, settings, clock):
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }
    image, video = stored(account, files.png(7)), stored(account, files.mp4())

    assert library.thumbnail(library.find(image.sha256)).startswith(b"RIFF")
    media_id = uploads.ready_id(agent, account, video, agent_id=None, wait=True, keep_alive=lambda: None)
    assert x.media[media_id].sha256 == video.sha256
    assert (files_on_disk(), len(list(store.stored_names()))) == ([], 2)

    clock.shift(31 * 86_400)
    upkeep.remove_unused()
    assert list(store.stored_names()) == []


def test_a_storage_that_fails_is_not_blamed_on_the_data_folder(sandbox):
    with (
        mock.patch.object(FileSystemStorage, "_save", side_effect=OSError(0, "S3 failed")),
        pytest.raises(PostdeskError, match=r"S3 failed\. Check that the media storage is writable"),
    ):
        add(sandbox, files.png())
