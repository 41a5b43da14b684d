"""A long video: who may upload one, and an upload that is interrupted."""

import hashlib
from decimal import Decimal

import pytest

from social.contract.content import Content, PartContent
from social.contract.errors import MediaTooLarge, PostdeskError
from social.contract.media import MB
from social.models import Account
from social.workflow.delivery.immediate import post_now
from social.workflow.drafts import writing
from social.workflow.media import direct, intake
from social.workflow.media.progress import Progress
from tests.support import media_files as files
from tests.support.fake_x import answers
from tests.support.media import APPEND, BEGIN, stored
from tests.support.worker import work

VIDEO = files.mp4(data_bytes=9 * MB)
SHA256 = hashlib.sha256(VIDEO).hexdigest()


@pytest.fixture
def upload(account, agent, x):
    x.check_after_secs = 0
    return lambda data=VIDEO: direct.upload(
        agent, account, intake.from_chunks("clip", [data]), "", Progress()
    )


def paid_for_uploads(account):
    return sum(account.charges.filter(action="begin_upload").values_list("usd", flat=True))


@pytest.mark.parametrize(
    ("fault", "times"),
    [(answers.rate_limited(reset_in=60), 1), (answers.UNAVAILABLE, 5)],
    ids=["429", "outage"],
)
@pytest.mark.parametrize("way", ["tool", "immediate", "worker"])
def test_an_interrupted_upload_goes_on_from_its_segment(clock, account, agent, x, upload, way, fault, times):
    x.fail(*APPEND, fault, times=times, after=1)
    content = None if way == "tool" else Content((PartContent("Watch", (stored(account, VIDEO),)),))
    send = {"tool": upload, "immediate": lambda: post_now(agent, account, content), "worker": work}[way]
    if way == "worker":
        writing.create(agent, account, content, submit=True)
        send()
    else:
        with pytest.raises(PostdeskError):
            send()

    clock.shift(300 if way == "worker" else 3600)  # an hour is past the time allowed for processing
    send()

    (sent,) = x.media.values()
    assert (sent.sha256, sent.state, len(x.calls(*APPEND))) == (SHA256, "succeeded", 3 + times)
    assert (paid_for_uploads(account), len(x.posts)) == (Decimal("0.015"), int(way != "tool"))


def test_an_upload_that_x_has_forgotten_starts_afresh(clock, x, upload):
    x.fail(*APPEND, answers.rate_limited(reset_in=60), after=1)
    with pytest.raises(PostdeskError):
        upload()
    clock.shift(3600)
    x.expire_media()

    assert (x.media[upload().upload.media_id].sha256, len(x.calls(*BEGIN))) == (SHA256, 2)


def test_a_refused_segment_does_not_start_another_upload(x, upload):
    x.fail(*APPEND, answers.INVALID_MEDIA_IDS, after=1)
    with pytest.raises(PostdeskError):
        upload()
    assert len(x.calls(*BEGIN)) == 1


def test_a_first_upload_learns_the_subscription_if_it_needs_premium(account, agent, x, upload):
    def forget():
        Account.objects.update(x_user_id="", subscription_type="")
        account.refresh_from_db()

    forget()
    with pytest.raises(MediaTooLarge, match="the limit is 1200"):
        upload(files.mp4(seconds=1800))

    forget()
    x.user.subscription_type = "Premium"
    assert x.media[upload(files.mp4(seconds=1800)).upload.media_id].seconds == 1800
