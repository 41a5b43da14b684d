"""`stock_views` calls two private methods of Django. If a test here fails, read their new source."""

import inspect

import pytest
from django.contrib.admin import ModelAdmin
from django.db import connection
from django.urls import reverse

from social.models import SensitiveTerm
from social.workflow.manage import configuration
from tests.support.staff import client_of


@pytest.mark.parametrize("name", ["changeform_view", "delete_view"])
def test_the_public_view_only_adds_a_transaction_to_the_private_one(name):
    public, private = inspect.unwrap(getattr(ModelAdmin, name)), getattr(ModelAdmin, f"_{name}")
    assert list(inspect.signature(private).parameters) == list(inspect.signature(public).parameters)
    transaction = {"method", "transaction", "atomic", "router", "db_for_write", "model"}
    assert set(public.__code__.co_names) == {f"_{name}", *transaction}


def test_drafts_are_judged_again_outside_any_transaction(transactional_db, make_user, client, monkeypatch):
    in_transaction = []

    def recheck(drafts):
        in_transaction.append(connection.in_atomic_block)
        return 0

    monkeypatch.setattr(configuration, "recheck", recheck)
    client_of(make_user("Administrator"), client)
    client.post(reverse("admin:social_sensitiveterm_add"), {"term": "a new term"})
    term = SensitiveTerm.objects.get(term="a new term")
    client.post(reverse("admin:social_sensitiveterm_delete", args=[term.pk]), {"post": "yes"})
    assert in_transaction == [False, False]
