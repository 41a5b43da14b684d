import pytest

from social.contract.content import Content, PartContent
from social.workflow.drafts import writing
from social.workflow.worker.broker import SweepingBroker
from tests.support import media_files as files
from tests.support.drafts import later, submitted
from tests.support.media import stored
from tests.support.oauth import connect
from tests.workflow.worker.test_broker import names


def with_picture(agent, account, text, when=None):
    content = Content((PartContent(text, (stored(account, files.png()),)),))
    return writing.create(agent, account, content, when=when, submit=True)


@pytest.fixture
def broker(db):
    broker = SweepingBroker()
    broker.dequeue()  # its first beat
    return broker


def test_uploads_leave_a_process_free_for_a_due_post(broker, agent, account, sandbox, x):
    for number in range(3):
        with_picture(agent, account, f"Soon {number}", later(minutes=5))
    [(ticket, _)] = ahead = broker.dequeue()
    with_picture(agent, account, "Due")
    with_picture(agent, connect(x, user=x.add_user("other")), "Due too")
    submitted(agent, sandbox, "Only text")
    assert names(ahead + broker.dequeue()) == ["prepare_media", "send", "send"]
    assert broker.dequeue() == []
    broker.acknowledge(ticket)
    assert names(broker.dequeue()) == ["send"]


def test_the_slot_of_a_process_that_died_comes_free(broker, agent, account, clock):
    for number in range(2):
        with_picture(agent, account, f"Soon {number}", later(minutes=5))
    assert names(broker.dequeue()) == ["prepare_media"]
    clock.shift(11)
    assert "prepare_media" in names(broker.dequeue())
