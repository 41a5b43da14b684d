"""Search, and exports that hold what it found."""

import json
from html import unescape
from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, models

from social import migrations
from social.models import AuditLog, Draft, Part, SensitiveTerm
from social.workflow.drafts import review
from tests.admin.editorial.pages import DRAFTS, Parsed
from tests.support.staff import client_of

AUDIT = "/admin/social/auditlog/"


def listed(client, path, **query):
    return sorted(row.pk for row in client.get(path, query).context["page"].rows)


def downloaded(client, address):
    return [row["id"] for row in json.loads(b"".join(client.get(address).streaming_content))]


def exported(client, path, **query):
    link = next(each for each in Parsed(client.get(path, query)).addresses if "format=json" in each)
    return downloaded(client, unescape(link))


def test_drafts_are_found_whatever_the_accents_and_case(desk, waiting):
    pairs = {"Café": "CAFE", "creme": "CRÈME", "Straße": "strasse", "Łódź": "lodz", "МОСКВА": "москва"}
    pairs |= {"ΟΔΌΣ": "οδος", "İzmir": "izmir", "50% off": "%", "किताब": "किताब"}
    drafts = {text: waiting("Opening", text) for text in pairs}
    for text, words in pairs.items():
        assert listed(desk, DRAFTS, q=words) == [drafts[text].pk]


def test_the_audit_log_and_terms_are_searched_alike(desk, waiting, reviewer, administrator):
    review.reject(reviewer, waiting("Hello").pk, "Trop tôt")
    entry = AuditLog.objects.create(actor="staff:Zoë", action="read")
    assert listed(desk, AUDIT, q="TROP TOT") == [AuditLog.objects.get(verb="reject").pk]
    assert listed(desk, AUDIT, q="zoe") == [entry.pk]
    term = SensitiveTerm.objects.create(term="Émeute")
    page = client_of(administrator).get("/admin/social/sensitiveterm/", {"q": "emeute"})
    assert list(page.context["cl"].result_list) == [term]


def test_the_migration_makes_stored_rows_searchable(desk, waiting, reviewer):
    draft = waiting("Café")
    review.reject(reviewer, draft.pk, "Tôt")
    Part.objects.update(folded_text="")
    models.QuerySet(AuditLog).update(folded_note="")
    assert listed(desk, DRAFTS, q="cafe") == []
    modules = (import_module(f"social.migrations.{each.name}") for each in iter_modules(migrations.__path__))
    fill = next(each.fold_stored_text for each in modules if hasattr(each, "fold_stored_text"))
    fill(apps, SimpleNamespace(connection=connection))
    assert listed(desk, DRAFTS, q="cafe") == [draft.pk]
    assert len(listed(desk, AUDIT, q="tot")) == 1


def test_an_export_holds_what_the_list_showed(desk, waiting, sent, reviewer, account):
    out, soon, other = sent("Café out"), waiting("Café soon", when="2090-01-01T09:00"), waiting("Tea")
    cases = [
        ({"q": "cafe"}, [out, soon]),
        ({"author": f"agent-{waiting.agent.id}"}, [soon, other]),
        ({"q": "cafe", "state__exact": "pending", "account__id__exact": account.pk}, [soon]),
        ({"dated": "due", "since": "2090-01-01", "until": "2090-01-01"}, [soon]),
        ({"dated": "published", "since": "2020-01-01"}, [out]),
        ({"since": "2090-01-01"}, []),
    ]
    for query, drafts in cases:
        assert exported(desk, DRAFTS, **query) == listed(desk, DRAFTS, **query) == [d.pk for d in drafts]
    review.reject(reviewer, other.pk, "Tôt")
    for query in ({"q": "tot"}, {"actor": "staff:reviewer"}, {"object_type": "draft", "object_id": out.pk}):
        assert exported(desk, AUDIT, **query) == listed(desk, AUDIT, **query) != []


def test_old_export_addresses_work(desk, waiting, sent, account):
    sent("Out")
    draft = waiting("Waits")
    query = f"format=json&state=pending&account={account.pk}&since=1970-01-01&until=9999-12-31"
    assert downloaded(desk, f"/admin/export/drafts/?{query}") == [draft.pk]
    assert downloaded(desk, "/admin/export/audit/?format=json&actor=agent:nobody&status=odd") == []


@pytest.mark.parametrize("name", ["drafts", "audit"])
@pytest.mark.parametrize("query", ["since=2030-02-30", "since=2030-01-02&until=2030-01-01", "format=pdf"])
def test_a_bad_export_gets_a_page(desk, name, query):
    page = desk.get(f"/admin/export/{name}/?{query}")
    assert (page.status_code, "Nothing was exported" in page.text) == (400, True)


def test_a_tag_is_found_whole_whatever_its_accents_and_case(desk, waiting):
    drafts = [waiting(text) for text in ("One", "Two", "Three", "No tags")]
    for draft, tags in zip(drafts, (["Été", "news"], ["ete"], ["été 2030"]), strict=False):
        Draft.objects.filter(pk=draft.pk).update(tag_lines=Draft.lines_of(tags))
    for tag, found in {"éTÉ": drafts[:2], "NEWS": drafts[:1], "et": []}.items():
        assert exported(desk, DRAFTS, tag=tag) == listed(desk, DRAFTS, tag=tag) == [d.pk for d in found]


def test_users_are_found_whatever_the_accents_and_case(administrator):
    user = User.objects.create(username="ez", first_name="Émile", last_name="Zoë")
    for words, found in {"emile ZOE": [user], "emile other": []}.items():
        page = client_of(administrator).get("/admin/auth/user/", {"q": words})
        assert list(page.context["cl"].result_list) == found
