"""Short ways to make drafts, let time pass and look at the outcome."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import Min
from django.utils import timezone

from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.models import Account, ActionRequest, Alert, Draft
from social.workflow.drafts import writing
from tests.support.worker import work

CREATE = ("POST", "/2/tweets")
TIMELINE = ("GET", "/2/users/{id}/tweets")


def submitted(actor, account, *texts, when=None, **options):
    content = Content(Content.of(*texts).parts, **options)
    return writing.create(actor, account, content, when=when, submit=True)


def later(**delta):
    return timezone.now() + timedelta(**delta)


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def configure(account, **fields):
    Account.objects.filter(pk=account.pk).update(**fields)
    account.refresh_from_db()


def texts_on(x):
    return [post.text for post in x.posts if not post.deleted]


def alert_kinds():
    return list(Alert.objects.order_by("pk").values_list("kind", flat=True))


@contextmanager
def refused(code, saying=""):
    with pytest.raises(PostdeskError) as caught:
        yield caught
    assert (caught.value.code, saying in caught.value.message) == (code, True), caught.value.message


def run_for(clock, seconds):
    """Lets a worker run for so long, jumping from each wake-up to the next."""
    end = later(seconds=seconds)
    while True:
        start = timezone.now()  # the clock ticks on while the worker works
        work()
        if start >= end:
            return
        waiting = [model.objects.filter(wake_at__gt=start) for model in (Draft, ActionRequest, Alert)]
        times = [rows.aggregate(at=Min("wake_at"))["at"] or end for rows in waiting]
        clock.move_to(max(min(*times, end), timezone.now()) + timedelta(milliseconds=1))


def in_thread(function):
    """Starts the function on its own database connection. The future gives its result or its refusal."""

    def run():
        try:
            return function()
        except PostdeskError as error:
            return error
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future


def together(*functions):
    barrier = Barrier(len(functions))
    futures = [in_thread(lambda function=function: (barrier.wait(), function())[1]) for function in functions]
    return [future.result(60) for future in futures]
