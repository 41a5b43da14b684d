"""Marks each test that may touch a database, so that `-m database` runs only those on a second one.

The mark follows from a test's fixtures and other marks. A test that reaches a database without showing it
there fails, so that none is left out of the PostgreSQL run unnoticed.
"""

import pytest
from django.db import connection

from tests.support.processes import Installation

# Every fixture that gives a database, ours or pytest-django's, is built on one of these.
_FIXTURES = {"db", "transactional_db", "django_db_setup", "live_server"}
# Real processes (`slow`) get a database of their own, on the server under test.
_MARKS = {"django_db", "postgresql", "slow"}


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(config, items):
    for item in items:
        if _FIXTURES & set(item.fixturenames) or _MARKS & {mark.name for mark in item.iter_markers()}:
            item.add_marker("database")
    other_database = "postgresql" if connection.vendor == "sqlite" else "sqlite"
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(other_database)])
    items[:] = [item for item in items if not item.get_closest_marker(other_database)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("database"):
            patch.setattr(Installation, "__init__", _refuse_installation)
        return (yield)


@pytest.fixture(autouse=True)
def _no_hidden_database(request):
    yield
    # By now the names include those that the test asked for with `getfixturevalue`.
    if _FIXTURES & set(request.fixturenames) and not request.node.get_closest_marker("database"):
        pytest.fail("This test uses the database. Mark it with @pytest.mark.django_db.")


def _refuse_installation(*args, **kwargs):
    pytest.fail("This test starts real processes. Mark it with @pytest.mark.slow.")
