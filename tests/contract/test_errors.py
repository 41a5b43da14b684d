import pickle

import pytest

from social.contract.errors import MediaTooLarge, invalid
from social.contract.faults import Fault, ProviderError


@pytest.mark.parametrize(
    "error", [invalid("No.", tweet_index=2), MediaTooLarge("No."), ProviderError(Fault.LOCKED, "No.")]
)
def test_an_error_survives_the_way_to_another_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), "No.", vars(error))
