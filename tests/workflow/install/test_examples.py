from collections import Counter

import pytest

from social.contract.content import Content
from social.models import Account, Alert, Charge, Draft, Part
from social.workflow.action_requests import deleting
from social.workflow.drafts import review, writing
from social.workflow.install import doctor, examples
from social.workflow.results import fetching, summary
from tests.support.drafts import alert_kinds, later, run_for, submitted
from tests.support.worker import work


def states():
    return Counter(Draft.objects.values_list("state", flat=True))


@pytest.fixture
def example(db, clock):
    examples.create_if_unconfigured()
    return Account.objects.get()


@pytest.mark.parametrize("mode", ["standard", "all"])
def test_examples_are_labelled_made_once_and_only_the_scheduled_go_out(db, settings, clock, mode):
    settings.POSTDESK_REVIEW_MODE = mode
    examples.create_if_unconfigured()
    examples.create_if_unconfigured()
    work()
    assert (Account.objects.get().is_sandbox, Charge.objects.count()) == (True, 0)
    assert states() == {"draft": 3, "pending": 1, "scheduled": 7, "published": 7}
    assert all(part.text.startswith("Example:") for part in Part.objects.filter(index=0))
    run_for(clock, 8 * 86400)
    assert (states(), alert_kinds()) == ({"draft": 3, "pending": 1, "published": 14}, [])


def test_the_sandbox_agrees_with_the_past_posts(example, reviewer):
    before = summary.summarise(reviewer, example).totals
    fetched = fetching.fetch_now(reviewer, example, later(days=-30), None)
    assert (fetched.updated, fetched.deleted, before.figures["impressions"]) == (7, 0, 11680)
    assert summary.summarise(reviewer, example).totals == before
    part = Part.objects.exclude(tweet_id="").first()
    assert deleting.delete_post(reviewer, example, part.tweet_id).state == "done"


def test_examples_that_miss_their_time_raise_no_alert_and_hide_none(example, agent, clock):
    assert "fault" not in [finding.level for finding in doctor.examine()]
    own = submitted(agent, example, "Mine", when=later(days=3))
    clock.shift(10 * 86400)
    work()
    assert states()["held"] == 8
    assert Alert.objects.get().title == f"{own} for {example} is held: it missed its time"


def test_an_example_that_someone_has_edited_alerts_like_any_draft(example, reviewer):
    draft = Draft.objects.get(state="pending")
    writing.edit(reviewer, draft.pk, Content(Content.of("Mine now").parts, sensitive=True))
    review.submit(reviewer, draft.pk)
    assert alert_kinds() == ["review"]


@pytest.mark.parametrize("key", ["TWITTER_API_KEY", "TWITTER_BEARER_TOKEN", "TWITTER_CLIENT_ID"])
def test_any_key_at_all_means_no_sandbox(db, settings, key):
    setattr(settings, key, "something")
    examples.create_if_unconfigured()
    assert not Account.objects.exists()
