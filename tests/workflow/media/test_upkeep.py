import os
import time

from social.contract.content import Content, PartContent
from social.models import AuditLog, MediaFile, MediaUpload
from social.workflow.core.locks import after
from social.workflow.drafts import writing
from social.workflow.media import library, upkeep
from tests.support import media_files as files
from tests.support.media import add, files_on_disk, stored

DAY = 86_400


def kept_names():
    return set(MediaFile.objects.values_list("name", flat=True))


def test_only_files_that_nothing_refers_to_go_and_only_after_a_week(clock, sandbox, author):
    attached = stored(sandbox, files.png(1), name="attached")
    writing.create(author, sandbox, Content((PartContent("Hello", (attached,)),)))
    add(sandbox, files.png(2), "unused")
    picked = add(sandbox, files.png(3), "picked")
    add(sandbox, files.png(4), "added again")
    clock.shift(6 * DAY)
    upkeep.remove_unused()
    assert len(kept_names()) == 4

    clock.shift(2 * DAY)
    library.media_of(picked.pk, "")
    add(sandbox, files.png(4))
    upkeep.remove_unused()

    assert kept_names() == {"attached", "picked", "added again"}
    assert len(files_on_disk()) == 3
    assert AuditLog.objects.get(verb="remove_media").note == "unused"


def test_uploads_that_are_over_go_after_thirty_days_with_their_files(clock, sandbox):
    def upload(name, status, days_old, days_left=-1):
        file = add(sandbox, files.png(name), name)
        times = {"created_at": after((10 - days_old) * DAY), "expires_at": after((10 + days_left) * DAY)}
        MediaUpload.objects.create(account=sandbox, file=file, status=status, **times)

    upload("expired", "ready", 31)
    upload("failed", "failed", 31)
    upload("abandoned", "uploading", 31)
    upload("recent", "failed", 29)
    upload("still good", "ready", 31, days_left=1)
    clock.shift(10 * DAY)

    upkeep.remove_unused()

    assert kept_names() == {"recent", "still good"}
    assert MediaUpload.objects.count() == 2


def test_what_a_killed_process_left_goes_in_time(db, settings):
    AuditLog.objects.create(at=after(-50 * DAY), verb="create_user")

    def leave(path, days_old):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"half")
        for each in (path, path.parent):
            os.utime(each, (time.time() - days_old * DAY,) * 2)
        return path

    scratch, folder = settings.POSTDESK_DATA_DIR / "scratch", settings.MEDIA_ROOT / "aa"
    leave(scratch / "old" / "media-1", 2)
    leave(folder / f"{'a' * 64}-00000000.png", 31)
    kept = [
        leave(scratch / "in use" / "media-2", 0),
        leave(folder / f"{'a' * 64}-11111111.png", 29),
        leave(folder / f"{'a' * 64}-22222222.png", 51),  # some earlier database's
        leave(folder / "not ours.png", 31),
    ]

    upkeep.remove_unused()

    assert files_on_disk() == sorted(kept)


def test_a_new_installation_has_nothing_to_clear(db):
    upkeep.remove_unused()
    assert not AuditLog.objects.exists()
