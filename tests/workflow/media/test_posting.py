"""Drafts with media, from approval to X."""

from datetime import timedelta
from unittest import mock

import pytest
from django.core.files.storage import FileSystemStorage
from django.utils import timezone

from social.contract.content import Content, PartContent
from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.models import Alert, MediaUpload
from social.workflow.delivery import holds
from social.workflow.delivery.immediate import post_now
from social.workflow.drafts import review, scheduling, writing
from social.workflow.manage import pausing
from social.workflow.media import intake, library, uploads
from social.workflow.media.progress import Progress
from tests.support import media_files as files
from tests.support.drafts import CREATE, configure, fresh, later, together
from tests.support.fake_x import answers
from tests.support.media import BEGIN, IMAGE, stored
from tests.support.oauth import connect
from tests.support.videos import phone_video
from tests.support.worker import take_tasks, work


def post_with(*media):
    return Content((PartContent("Look at this", media),))


@pytest.fixture
def schedule(clock, account, agent):
    def schedule(*media, minutes=60):
        when = later(minutes=minutes)
        return writing.create(agent, account, post_with(*media), when=when, submit=True)

    return schedule


def test_a_draft_approved_three_days_after_its_upload_has_its_image_and_alt_text(
    clock, account, x, agent, reviewer
):
    configure(account, review_mode="all")
    media = stored(account, files.png(), "A chart")
    old_id = uploads.ready_id(agent, account, media, agent_id=None, wait=True, keep_alive=lambda: None)
    draft = writing.create(agent, account, post_with(media), submit=True)

    clock.shift(3 * 86_400)
    review.approve(reviewer, draft.pk)
    work()

    (sent,) = (x.media[each] for each in x.posts[0].media_ids)
    assert (sent.sha256, sent.alt_text) == (media.sha256, "A chart")
    assert (x.media[old_id].expired, len(x.calls(*CREATE))) == (True, 1)


def test_a_due_post_goes_out_during_a_conversion(transactional_db, clock, account, x, agent, schedule):
    schedule(stored(account, files.png()))
    clock.shift(3600)
    posted = []

    def hear(percent, words):
        if not posted:
            together(work)  # on another connection, which a transaction or a lock of ours would hold up
            posted.append((words, len(x.posts)))

    library.add(agent, account, intake.from_chunks("clip", [phone_video()]), Progress(hear))

    assert posted == [("Converting the video: 0%", 1)]


def test_a_media_id_that_x_refuses_is_uploaded_again(account, x, agent):
    x.fail(*CREATE, answers.INVALID_MEDIA_IDS)

    post_now(agent, account, post_with(stored(account, files.png(), "A chart")))

    _, second = x.media.values()
    assert (x.posts[0].media_ids, second.alt_text) == ([second.id], "A chart")


def test_it_is_uploaded_again_only_once(account, x, agent):
    x.fail(*CREATE, answers.INVALID_MEDIA_IDS, times=2)
    with pytest.raises(PostdeskError) as refusal:
        post_now(agent, account, post_with(stored(account, files.png())))
    assert (refusal.value.code, len(x.media), x.posts) == (Code.INVALID_MEDIA_ID, 2, [])


def test_a_video_is_processed_ahead_so_that_its_time_needs_one_call(clock, account, x, schedule):
    x.processing, x.check_after_secs = ["pending", "in_progress", "succeeded"], 30
    draft = schedule(stored(account, files.mp4(), "A clip"))
    work()
    assert x.requests == []

    clock.shift(30 * 60)
    for _ in range(2):
        work()
        assert timedelta(seconds=10) < fresh(draft).prepare_at - timezone.now() <= timedelta(seconds=30)
        clock.shift(31)
    work()
    assert (fresh(draft).prepare_at, fresh(draft).state) == (None, "scheduled")

    x.requests.clear()
    clock.move_to(draft.scheduled_for)
    work()
    assert [(each.method, each.path) for each in x.requests] == [CREATE]
    assert x.posts[0].media_ids == list(x.media)


def test_an_id_that_would_expire_before_the_drafts_time_is_replaced_ahead(clock, account, x, agent, schedule):
    media = stored(account, files.png())
    uploads.ready_id(agent, account, media, agent_id=None, wait=True, keep_alive=lambda: None)
    schedule(media, minutes=24 * 60 + 5)

    clock.shift((23 * 60 + 36) * 60)
    work()

    assert (len(x.media), x.posts) == (2, [])


def test_the_worker_does_not_wait_for_processing_and_a_failure_stops_the_post(clock, account, x, agent):
    x.processing, x.check_after_secs = ["pending", "failed"], 30
    draft = writing.create(agent, account, post_with(stored(account, files.mp4())), submit=True)
    work()
    assert (fresh(draft).state, fresh(draft).tries) == ("scheduled", 0)
    assert "still processing" in fresh(draft).reason

    clock.shift(31)
    work()

    assert (fresh(draft).state, x.calls(*CREATE)) == ("failed", [])
    assert "Unsupported video format" in fresh(draft).reason


def test_staff_hear_ahead_of_time_that_x_refuses_the_file(clock, account, x, schedule):
    x.processing = ["failed"]
    draft = schedule(stored(account, files.mp4()), minutes=20)
    work()

    assert "Unsupported video format" in Alert.objects.get().body
    assert "Unsupported video format" in fresh(draft).reason
    assert (fresh(draft).state, fresh(draft).prepare_at, len(x.media)) == ("scheduled", None, 1)

    clock.move_to(draft.scheduled_for)
    work()
    assert (fresh(draft).state, x.posts) == ("failed", [])


def test_an_outage_ahead_of_time_is_tried_again_and_alerts_nobody(clock, account, x, schedule):
    x.fail(*IMAGE, answers.UNAVAILABLE, times=5)
    draft = schedule(stored(account, files.png()), minutes=20)
    work()
    assert len(x.media) == 0

    clock.shift(121)
    work()
    assert (len(x.media), fresh(draft).prepare_at, Alert.objects.count()) == (1, None, 0)


def test_nothing_is_uploaded_during_a_pause_but_it_is_afterwards(clock, account, x, reviewer, schedule):
    schedule(stored(account, files.png()), minutes=20)
    holds.pause(reviewer, account.pk)
    work()
    assert x.requests == []

    pausing.resume(reviewer, account.pk)
    clock.shift(121)
    work()
    assert len(x.media) == 1


def test_a_queued_task_uploads_nothing_for_a_draft_cancelled_or_moved_since(account, x, agent, schedule):
    cancelled = schedule(stored(account, files.png(1)), minutes=20)
    moved = schedule(stored(account, files.png(2)), minutes=20)
    tasks = take_tasks()
    review.cancel(agent, cancelled.pk)
    moved = scheduling.schedule(agent, moved.pk, later(days=3))

    for task in tasks:
        task()

    assert (len(tasks), x.requests) == (2, [])
    assert (fresh(cancelled).prepare_at, fresh(moved).prepare_at) == (None, moved.prepare_at)


def test_a_reschedule_during_the_upload_stands(transactional_db, account, x, agent, schedule):
    draft = schedule(stored(account, files.png()), minutes=20)
    new_time = later(days=3)
    x.on_request = lambda request: together(lambda: scheduling.schedule(agent, draft.pk, new_time))

    work()

    assert (len(x.media), fresh(draft).prepare_at) == (1, new_time - timedelta(minutes=30))


def test_cancelling_stops_an_upload_that_is_under_way(transactional_db, account, x, agent, schedule):
    draft = schedule(stored(account, files.mp4()), minutes=20)
    x.on_request = lambda request: together(lambda: review.cancel(agent, draft.pk))

    work()

    assert [(each.method, each.path) for each in x.requests] == [BEGIN]
    assert (MediaUpload.objects.get().status, Alert.objects.count()) == ("failed", 0)


@pytest.mark.parametrize(
    "pair",
    [(files.animated_gif(1), files.animated_gif(2)), (files.mp4(), files.png())],
    ids=["gifs", "mixed"],
)
def test_two_gifs_or_a_video_with_an_image_are_refused_when_attached(account, agent, pair):
    with pytest.raises(PostdeskError, match="up to 4 images, or one GIF, or one video"):
        writing.create(agent, account, post_with(*(stored(account, data) for data in pair)))


def test_a_token_without_the_media_scope_is_told_to_reconnect_on_submitting(x, agent):
    account = connect(x, ("tweet.read", "tweet.write", "users.read", "offline.access"))
    draft = writing.create(agent, account, post_with(stored(account, files.png())))

    with pytest.raises(PostdeskError, match=r"media\.write\. Reconnect"):
        review.submit(agent, draft.pk)


@pytest.mark.parametrize(
    "data", [files.png(), files.animated_gif(), files.mp4()], ids=["image", "gif", "video"]
)
def test_the_sandbox_posts_media_with_no_call_to_x(sandbox, x, agent, data):
    draft = post_now(agent, sandbox, post_with(stored(sandbox, data, "Described")))
    assert (draft.state, sandbox.uploads.get().status, x.requests) == ("published", "ready", [])


@pytest.mark.parametrize("failing", ["size", "_open"])
def test_a_draft_waits_out_a_storage_outage_and_pays_for_one_upload(
    clock, account, x, schedule, settings, failing
):
    settings.POSTDESK_RETRY_SECONDS = 30
    draft = schedule(stored(account, files.mp4()))
    with mock.patch.object(FileSystemStorage, failing, side_effect=OSError(0, "S3 failed")):
        for _ in range(2):  # ahead of its time, then at it
            clock.shift(30 * 60)
            work()
    waiting = fresh(draft)
    assert (waiting.state, waiting.tries, x.requests, Alert.objects.count()) == ("scheduled", 1, [], 0)
    assert "media storage could not be read for “file”: S3 failed." in waiting.reason

    for _ in range(2):
        clock.shift(150)
        work()
    assert (fresh(draft).state, len(x.calls(*BEGIN)), len(x.posts[0].media_ids)) == ("published", 1, 1)


def test_a_video_added_under_wider_limits_is_refused_before_it_is_paid_for(account, sandbox, x, agent):
    configure(account, max_video_seconds=140)
    content = post_with(stored(sandbox, files.mp4(seconds=200), name="talk.mp4"))

    with pytest.raises(MediaTooLarge, match=r"cannot post “talk.mp4”.*200 seconds; the limit is 140"):
        writing.create(agent, account, content, submit=True)
    with pytest.raises(MediaTooLarge):
        post_now(agent, account, content)
    assert x.requests == []
    assert writing.create(agent, sandbox, content, submit=True).state == "scheduled"
