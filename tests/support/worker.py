"""Runs the worker's cycle inline, so that tests need no threads and no sleeps."""

from django.utils.module_loading import import_string
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from social.workflow.worker import sweep


def take_tasks():
    """Sweeps once and empties the queue. Each task is a callable that can be run any number of times."""
    sweep.sweep()
    rows = list(OrmQ.objects.order_by("pk"))
    OrmQ.objects.filter(pk__in=[row.pk for row in rows]).delete()
    packages = [SignedPackage.loads(row.payload) for row in rows]
    return [lambda task=task: import_string(task["func"])(*task["args"]) for task in packages]


def work():
    """Does all that is due now."""
    idle = 0
    for _ in range(200):
        if not sweep.anything_due() and not OrmQ.objects.exists():  # as the broker asks
            return
        tasks = take_tasks()
        for task in tasks:
            task()
        idle = 0 if tasks else idle + 1
        if idle == 2:  # a sweep may only make something due for the next one
            return
    raise AssertionError("The worker never ran out of work.")
