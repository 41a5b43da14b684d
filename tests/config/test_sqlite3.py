import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection, transaction
from filelock import FileLock

from config.sqlite3 import base
from social.models import Agent
from social.workflow.core.lines import Line
from tests.support.drafts import in_thread
from tests.support.processes import wait_for

pytestmark = pytest.mark.sqlite


@pytest.fixture
def line(transactional_db, monkeypatch):
    monkeypatch.setattr(base, "_writers", Line(longest_turn=60))
    return base._writers


def test_writers_go_in_order_of_arrival_with_or_without_a_transaction(line):
    def write(name):
        Agent.objects.create(name=name)

    names, writers = list("abcdef"), []
    with transaction.atomic():
        for index, name in enumerate(names):
            job = transaction.atomic(write) if index % 2 else write
            writers.append(in_thread(lambda job=job, name=name: job(name)))
            wait_for(lambda: len(line.places()) == len(writers) + 1)
    for writer in writers:
        writer.result(30)
    assert list(Agent.objects.order_by("pk").values_list("name", flat=True)) == names


def test_a_transaction_that_fails_or_cannot_begin_gives_up_its_place(line):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        Agent.objects.create(name=1 / 0)
    assert line.places() == []
    connection.connection.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="locked"), transaction.atomic():
            pass
    assert line.places() == []
    connection.close()


def test_a_process_that_is_next_goes_first_unless_it_is_frozen(line, monkeypatch):
    with FileLock(f"{connection.settings_dict['NAME']}-next.lock"):
        monkeypatch.setattr(base, "_PATIENCE_SECONDS", 0.01)
        Agent.objects.create(name="anyway")
        monkeypatch.setattr(base, "_PATIENCE_SECONDS", 60)
        writer = in_thread(lambda: Agent.objects.create(name="after"))
        with pytest.raises(TimeoutError):
            writer.result(0.2)
    writer.result(30)
    assert Agent.objects.count() == 2
