import pytest

from social.contract.states import State
from social.models import Account, Draft, Part
from social.workflow.install import examples
from tests.support.worker import work


@pytest.mark.parametrize("mode", ["standard", "all"])
def test_examples_are_labelled_made_once_and_never_go_out_by_themselves(db, settings, mode):
    settings.POSTDESK_REVIEW_MODE = mode
    examples.create_if_unconfigured()
    examples.create_if_unconfigured()
    work()
    assert Account.objects.get().is_sandbox
    assert sorted(Draft.objects.values_list("state", flat=True)) == [State.DRAFT] * 3 + [State.PENDING]
    assert all(part.text.startswith("Example:") for part in Part.objects.filter(index=0))


@pytest.mark.parametrize("key", ["TWITTER_API_KEY", "TWITTER_BEARER_TOKEN", "TWITTER_CLIENT_ID"])
def test_any_key_at_all_means_no_sandbox(db, settings, key):
    setattr(settings, key, "something")
    examples.create_if_unconfigured()
    assert not Account.objects.exists()
