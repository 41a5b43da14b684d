import threading
from decimal import Decimal
from functools import partial

import pytest

from social.contract.actors import system
from social.contract.errors import Code, PostdeskError
from social.contract.media import MB
from social.models import AuditLog, MediaFile, MediaUpload
from social.workflow.drafts.moves import Moved
from social.workflow.media import ledger, limits, uploads
from tests.support import media_files as files
from tests.support.drafts import in_thread, together
from tests.support.fake_x import Drop, Gate, answers
from tests.support.media import (
    ALT_TEXT,
    APPEND,
    BEGIN,
    IMAGE,
    STATUS,
    files_on_disk,
    stored,
)
from tests.support.oauth import connect

WORKER = system("worker")
PATIENCE = 60


@pytest.fixture
def ready(account, x):
    x.check_after_secs = 0

    def ready(media, wait=True, keep_alive=lambda: None, account=account):
        return uploads.ready_id(WORKER, account, media, agent_id=None, wait=wait, keep_alive=keep_alive)

    return ready


def refusal(action, *arguments, **options):
    with pytest.raises(PostdeskError) as caught:
        action(*arguments, **options)
    return caught.value


def statuses():
    return list(MediaUpload.objects.order_by("pk").values_list("status", flat=True))


def test_an_image_goes_in_one_call_with_its_alt_text_and_one_audit_row(account, x, ready):
    media = stored(account, files.png(), "A chart")

    sent = x.media[ready(media)]

    assert (sent.sha256, sent.alt_text, len(x.requests)) == (media.sha256, "A chart", 2)
    row = AuditLog.objects.get(verb="upload")
    assert row.cost == sum(account.charges.values_list("usd", flat=True)) == Decimal("0.020")
    assert row.parameters == {"file_hash": media.sha256, "media_id": sent.id, "strategy": "simple"}


def test_only_the_same_bytes_alt_text_and_account_share_an_id(account, x, ready):
    media = stored(account, files.png(), "A chart")
    first = ready(media)
    x.requests.clear()

    assert (ready(media), x.requests) == (first, [])
    others = [
        ready(stored(account, files.png(), "Another text")),
        ready(stored(account, files.png(1), "A chart")),
        ready(media, account=connect(x, user=x.add_user("second"))),
    ]
    assert len({first, *others}) == 4


def test_an_id_is_replaced_shortly_before_the_expiry_that_x_gave(clock, account, x, ready):
    x.media_lifetime = 3600
    media = stored(account, files.png())
    first = ready(media)

    clock.shift(45 * 60)
    assert ready(media) == first
    clock.shift(6 * 60)
    assert ready(media) != first


def test_a_discarded_id_is_not_used_again(account, ready):
    media = stored(account, files.png())
    first = ready(media)
    uploads.discard(account, [first])
    assert ready(media) != first


def test_each_segment_is_retried_on_its_own_and_every_try_renews_the_claim(account, x, ready):
    media = stored(account, files.mp4(data_bytes=9 * MB))
    x.fail(*APPEND, Drop(stored=True), after=1)
    x.fail(*APPEND, answers.UNAVAILABLE)
    renewals = []

    sent = x.media[ready(media, keep_alive=lambda: renewals.append(len(x.requests)))]

    assert (sent.sha256, sent.segments) == (media.sha256, 3)
    assert (len(x.calls(*BEGIN)), len(x.calls(*APPEND))) == (1, 5)
    assert set(renewals) == set(range(len(x.requests)))


def test_without_waiting_it_says_when_to_return_and_polls_no_sooner(clock, account, x, ready):
    x.processing, x.check_after_secs = ["pending", "in_progress", "succeeded"], 40
    media = stored(account, files.mp4(), "A clip")

    for polls in (0, 1):
        assert 20_000 < refusal(ready, media, wait=False).retry_after_ms <= 40_000
        assert refusal(ready, media, wait=False).retry_after_ms
        assert len(x.calls(*STATUS)) == polls
        clock.shift(41)

    assert x.media[ready(media, wait=False)].alt_text == "A clip"
    assert (len(x.media), AuditLog.objects.filter(verb="upload").count()) == (1, 1)


def test_failed_processing_gives_xs_reason_and_blocks_no_new_upload(account, x, ready):
    x.processing = ["pending", "failed"]
    media = stored(account, files.mp4())

    error = refusal(ready, media)

    assert (error.code, error.retry_after_ms) == (Code.MEDIA_UPLOAD_ERROR, None)
    assert "InvalidMedia: Unsupported video format" in MediaUpload.objects.get().error == error.message
    x.processing = ["succeeded"]
    assert x.media[ready(media)].state == "succeeded"
    assert statuses() == ["failed", "ready"]


def test_processing_has_a_deadline(clock, account, x, ready):
    x.processing, x.check_after_secs = ["in_progress"], 5
    media = stored(account, files.mp4())
    assert refusal(ready, media, wait=False).retry_after_ms

    clock.shift(16 * 60)
    error = refusal(ready, media, wait=False)

    assert (error.retry_after_ms, statuses()) == (None, ["failed"])
    assert "after 15 minutes" in error.message


def test_an_outage_after_the_bytes_arrived_does_not_pay_for_them_again(clock, account, x, ready):
    media = stored(account, files.png(), "A chart")
    x.fail(*ALT_TEXT, answers.UNAVAILABLE, times=5)
    assert refusal(ready, media).code is Code.X_UNAVAILABLE

    clock.shift(120)
    assert x.media[ready(media)].alt_text == "A chart"
    assert len(x.calls(*IMAGE)) == 1


def test_an_id_whose_alt_text_x_refused_is_never_given_out(account, x, ready):
    x.fail(*ALT_TEXT, answers.invalid_request("Bad alt text."))
    assert "Bad alt text" in refusal(ready, stored(account, files.png(), "A chart")).message
    assert statuses() == ["failed"]


def test_a_rate_limit_says_when_to_return(account, x, ready):
    x.fail(*IMAGE, answers.rate_limited(reset_in=600))
    error = refusal(ready, stored(account, files.png()), wait=False)
    assert (error.code, error.retry_after_ms > 300_000) == (Code.RATE_LIMITED, True)


@pytest.mark.parametrize("data", [files.png(), files.mp4()], ids=["image", "video"])
def test_stored_bytes_that_have_changed_are_not_sent(account, x, ready, data):
    media = stored(account, data)
    files_on_disk()[0].write_bytes(data[:-1] + b"?")

    assert "missing or damaged" in refusal(ready, media).message
    assert [upload.size for upload in x.media.values() if upload.size] == []


def test_a_missing_copy_costs_nothing(account, x, ready):
    media = stored(account, files.mp4())
    files_on_disk()[0].unlink()
    assert (refusal(ready, media).code, x.requests) == (Code.FILE_READ_ERROR, [])


def test_a_lost_claim_stops_the_upload_and_frees_it(account, x, ready):
    media = stored(account, files.mp4(data_bytes=limits.SEGMENT_BYTES))

    def lose_after_a_segment():
        if x.calls(*APPEND):
            raise Moved

    with pytest.raises(Moved):
        ready(media, keep_alive=lose_after_a_segment)

    assert (len(x.calls(*APPEND)), statuses()) == (1, ["failed"])
    assert x.media[ready(media, wait=False)].sha256 == media.sha256


def test_an_upload_whose_process_died_is_replaced_once_its_lease_ends(clock, account, x, ready, settings):
    media = stored(account, files.png())
    dead, _ = ledger.take(WORKER, account, MediaFile.objects.get(), "")
    assert (refusal(ready, media, wait=False).retry_after_ms, x.requests) == (5000, [])

    clock.shift(2 * settings.POSTDESK_X_TIMEOUT + 1)

    assert ready(media, wait=False) in x.media
    assert statuses() == ["failed", "ready"]
    with pytest.raises(ledger.Overtaken):
        ledger.finish(WORKER, dead)


def test_processing_that_nobody_followed_until_it_expired_begins_anew(clock, account, x, ready):
    x.processing, x.check_after_secs = ["pending", "succeeded"], 5
    media = stored(account, files.mp4())
    refusal(ready, media, wait=False)

    clock.shift(2 * 86_400)
    x.processing = ["succeeded"]

    assert not x.media[ready(media, wait=False)].expired


def test_simultaneous_adds_and_uploads_of_one_file_make_one(transactional_db, account, x, ready):
    x.processing = ["pending", "in_progress", "succeeded"]
    added = together(*[lambda: stored(account, files.mp4(), "A clip")] * 4)
    ids = together(*[partial(ready, media) for media in added])

    assert ids == list(x.media) * 4
    assert (statuses(), len(x.calls(*ALT_TEXT)), len(files_on_disk())) == (["ready"], 1, 1)


def test_whoever_waits_for_another_upload_shares_xs_verdict(transactional_db, account, x, ready):
    x.processing = ["failed"]
    media = stored(account, files.mp4())
    gate, watching = x.fail(*BEGIN, Gate()), threading.Event()

    def watch():
        watching.set()
        first.result(PATIENCE)

    first = in_thread(lambda: ready(media))
    assert gate.arrived.wait(PATIENCE)
    second = in_thread(lambda: ready(media, keep_alive=watch))
    assert watching.wait(PATIENCE)
    gate.release()

    assert first.result(PATIENCE).message == second.result(PATIENCE).message
    assert len(x.media) == 1
