from threading import Event

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from filelock import FileLock

from social import api
from social.contract.errors import PostdeskError
from social.kernel.media import converter
from social.models import MediaFile
from social.workflow.core import cancellation
from social.workflow.media import library, store
from social.workflow.media.progress import Progress
from tests.support import media_files as files
from tests.support.media import add, files_on_disk
from tests.support.videos import phone_video


@pytest.fixture
def add_hearing(author, sandbox):
    def run(data, hear):
        progress = Progress(lambda percent, words: hear(words))
        return library.add_upload(author, sandbox, SimpleUploadedFile("clip", data), progress)

    return run


@pytest.fixture
def other_conversion(settings):
    with FileLock(settings.POSTDESK_DATA_DIR / "converting.lock") as lock:
        yield lock


def test_a_source_is_converted_once(author, sandbox, monkeypatch):
    first = add(sandbox, phone_video(), "a.mov")
    monkeypatch.setattr(converter, "converted", lambda *_: pytest.fail("converted again"))

    again = add(sandbox, phone_video(), "b.mov")

    assert (again.pk, again.notes, len(files_on_disk())) == (first.pk, first.notes, 1)
    assert api.upload(author, SimpleUploadedFile("c.mov", phone_video())).sha256 == first.pk


def test_adding_the_source_again_mends_a_damaged_copy(sandbox):
    first = add(sandbox, phone_video())
    default_storage.delete(first.stored_as)

    again = add(sandbox, phone_video())

    assert (again.pk, len(b"".join(store.read_verified(again)))) == (first.pk, first.size)


def test_a_video_waits_for_the_one_being_encoded_unless_it_is_only_repacked(add_hearing, other_conversion):
    heard = []

    def hear(words):
        heard.append(words)
        other_conversion.release()

    assert add_hearing(files.mp4(location=True), list).notes == ["Location removed"]
    add_hearing(phone_video(), hear)

    assert heard[:2] == ["Waiting for another video to be converted", "Converting the video: 0%"]


@pytest.mark.parametrize("waiting", [True, False])
def test_a_cancelled_call_stops_and_leaves_nothing(add_hearing, other_conversion, waiting):
    cancelled = Event()
    if not waiting:
        other_conversion.release()

    with cancellation.watching(cancelled), pytest.raises(PostdeskError, match="cancelled"):
        add_hearing(phone_video(), lambda words: cancelled.set())

    assert (files_on_disk(), MediaFile.objects.count()) == ([], 0)
    other_conversion.acquire(timeout=0)
