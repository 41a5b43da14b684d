"""What the provider tests share."""

import pytest

from social.contract.auth import OAuth1Keys
from social.contract.faults import ProviderError

# Never resolved: `responses` answers for it.
API = "https://api.x.invalid"
KEYS = OAuth1Keys("marked-api-key", "marked-api-secret", "marked-access-token", "marked-access-secret")


def failure(action, *args):
    with pytest.raises(ProviderError) as caught:
        action(*args)
    return caught.value
