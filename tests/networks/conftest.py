import pytest

from tests.networks.stages import *  # noqa: F403
from tests.networks.stages import STAGES


@pytest.fixture(params=STAGES)
def stage(request, db):
    return request.getfixturevalue(request.param)
