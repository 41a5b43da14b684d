"""What a refusal leaves behind, and the library's quota."""

from decimal import Decimal
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from social.admin.composer.context import Composer
from social.admin.composer.form import Fields, PartFields
from social.contract.errors import Code, PostdeskError
from social.contract.media import MB
from social.models import MediaFile, MediaUpload
from social.workflow.media import direct, intake, library, quota, removal
from social.workflow.media.progress import Progress
from tests.support import media_files as files
from tests.support.drafts import configure
from tests.support.fake_x import answers
from tests.support.file_site import serving
from tests.support.media import IMAGE, add, files_on_disk
from tests.support.staff import client_of


@pytest.fixture
def refused(account, agent):
    def upload(data, alt_text=""):
        with pytest.raises(PostdeskError) as caught:
            direct.upload(agent, account, intake.from_chunks("file", [data]), alt_text, Progress())
        return caught.value

    return upload


def kept():
    return MediaFile.objects.count(), len(files_on_disk())


@pytest.mark.parametrize("budget", ["0.01", "0.017"])
def test_an_upload_past_the_budget_keeps_nothing_and_costs_nothing(account, x, refused, budget):
    configure(account, monthly_budget=Decimal(budget))
    assert refused(files.png(), "A chart").code is Code.BUDGET_EXCEEDED
    assert (kept(), x.requests) == ((0, 0), [])


def test_xs_refusal_keeps_the_record_but_not_the_file(account, agent, author, client, x, refused):
    x.processing = ["failed"]
    refused(files.mp4())

    assert kept() == (0, 0)
    assert "InvalidMedia" in direct.look_up(agent, account, MediaUpload.objects.get().media_id).error
    client_of(author, client)
    assert "Not kept" in client.get("/admin/social/mediaupload/").text


def test_a_file_that_was_there_before_stays(account, x, refused):
    add(account, files.png())
    x.fail(*IMAGE, answers.invalid_request("No."))
    refused(files.png())
    assert kept() == (1, 1)


def test_a_file_goes_with_the_last_refusal_unless_somebody_picked_it(account, agent):
    first, second = add(account, files.png()), add(account, files.png())
    removal.take_back(agent, [first])
    assert kept() == (1, 1)
    removal.take_back(agent, [second])
    assert kept() == (0, 0)

    picked = add(account, files.png())
    library.media_of(picked.pk)
    removal.take_back(agent, [picked])
    assert kept() == (1, 1)


def test_a_file_that_cannot_join_the_post_is_not_kept(account, author):
    composer, part = Composer(author, account, Fields()), PartFields()
    composer.attach(part, SimpleUploadedFile("chart.png", files.png()))
    with pytest.raises(PostdeskError):
        composer.attach(part, SimpleUploadedFile("clip.mp4", files.mp4()))
    assert (kept(), MediaFile.objects.get().name) == ((1, 1), "chart.png")


def test_a_full_library_takes_only_what_it_already_has(account, x, refused, settings):
    video = files.mp4()
    settings.POSTDESK_MEDIA_QUOTA_GB = len(video) / 1024 / MB
    add(account, video)

    assert "raise POSTDESK_MEDIA_QUOTA_GB" in refused(files.png()).message
    assert "POSTDESK_MEDIA_QUOTA_GB" in refused(files.mp4(seed=1)).message
    add(account, video)
    assert (kept(), x.requests) == ((1, 1), [])

    settings.POSTDESK_MEDIA_QUOTA_GB = 0
    add(account, files.png())
    assert kept() == (2, 2)


def test_a_file_that_lost_the_race_for_the_last_room_is_not_kept(account, refused, settings):
    settings.POSTDESK_MEDIA_QUOTA_GB = 1e-9
    with mock.patch.object(quota, "admit"):
        assert "POSTDESK_MEDIA_QUOTA_GB" in refused(files.png()).message
    assert kept() == (0, 0)


def test_a_video_with_no_room_is_refused_before_it_is_written(db, settings, tmp_path):
    settings.POSTDESK_MEDIA_QUOTA_GB, settings.POSTDESK_ALLOW_PRIVATE_URLS = 0.001, True
    video = files.write_large_mp4(tmp_path / "video.mp4", 2 * MB)
    with serving(tmp_path) as url:
        for source in (
            intake.from_path(str(video)),
            intake.from_url(f"{url}/video.mp4", Progress()),
            intake.from_chunks("video.mp4", [video.read_bytes()], 2 * MB),
        ):
            with pytest.raises(PostdeskError, match="POSTDESK_MEDIA_QUOTA_GB"):
                source.fetch(tmp_path, max_bytes=10 * MB)
