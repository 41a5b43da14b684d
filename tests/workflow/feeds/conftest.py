import pytest

from social.contract.actors import system
from social.workflow.feeds import managing, polling
from tests.support.feeds import blog  # noqa: F401


@pytest.fixture
def add(blog, account, clock):  # noqa: F811
    """Adds the blog's feed. Keywords are its options."""
    return lambda **options: managing.add(
        system("tests"), account, managing.Options(**{"url": blog.url} | options)
    )


@pytest.fixture
def poll(clock):
    """The worker's next round."""

    def poll():
        clock.shift(polling.EVERY.total_seconds() + 1)
        polling.poll_due()

    return poll


@pytest.fixture(autouse=True)
def _no_failure_is_only_logged(caplog):
    yield
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]
