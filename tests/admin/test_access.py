"""Every URL of the admin, for every group. A new page is for administrators until it is listed here."""

import re
from fnmatch import fnmatch
from urllib.parse import urlsplit

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve, reverse

from social.admin.urls import site
from social.contract.content import Content
from social.models import Agent, Alert, AuditLog, Feed, MediaUpload, PolicyRule, Price, SensitiveTerm, Webhook
from social.workflow.action_requests import deleting
from social.workflow.delivery import holds
from social.workflow.drafts import writing
from social.workflow.media import library
from social.workflow.series import editing
from tests.admin.editorial.pages import Parsed
from tests.support.media_files import png
from tests.support.staff import client_of


def viewing(*models):
    return [f"social_{model}_{page}" for model in models for page in ("changelist", "change", "history")]


AUTHOR = [
    "session",
    "new_request",
    "inbox",
    *("index", "app_list", "login", "logout", "password_change*", "jsi18n", "view_on_site"),
    *("two_step", "two_step_code", "two_step_enrol", "recovery_codes"),
    *(
        "social_draft_*",
        "draft_*",
        "composer_*",
        "series*",
        "calendar*",
        "results",
        "results_csv",
        "media_*",
        "import_*",
        "export_drafts",
    ),
    *viewing("actionrequest", "account", "mediafile", "mediaupload"),
]
REVIEWER = [
    *AUTHOR,
    *("review", "export_audit", "account_pause", "account_resume", "pause_all", "resume_all", "try_text"),
    "rule_matches",
    *("feeds", "feed", "feed_act"),
    *viewing("auditlog", "policyrule", "sensitiveterm", "price", "agent", "alert"),
]
ALLOWED = {"Author": AUTHOR, "Reviewer": REVIEWER, "Administrator": ["*"]}
# Below an administrator, these may be read but not saved.
SETTINGS = viewing("account", "mediaupload", "policyrule", "sensitiveterm", "price", "agent", "alert")


def allowed(group, name):
    return any(fnmatch(name, pattern) for pattern in ALLOWED[group])


def named(patterns):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from named(pattern.url_patterns)
        elif pattern.name:
            yield pattern


@pytest.fixture
def urls(sandbox, make_agent, make_user, reviewer):
    """Each URL by name, leading to a real row."""
    agent = make_agent(always_review=True)
    file = library.add_upload(reviewer, sandbox, SimpleUploadedFile("a.png", png()))
    rows = {
        "draft": writing.create(agent, sandbox, Content.of("Hello"), submit=True),
        "actionrequest": deleting.delete_post(agent, sandbox, "123"),
        "series": editing.create(
            agent, sandbox, editing.Plan(["Hi"], "FREQ=DAILY", "2020-01-01T09:00"), submit=True
        ),
        "account": sandbox,
        "feed": Feed.objects.create(account=sandbox, url="http://127.0.0.1:1/feed", error="It is gone."),
        "mediafile": file,
        "mediaupload": MediaUpload.objects.create(account=sandbox, file=file),
        "policyrule": PolicyRule.objects.create(name="A rule", words="word"),
        "sensitiveterm": SensitiveTerm.objects.create(term="a term"),
        "webhook": Webhook.objects.create(host="example.com"),
        "user": make_user("Author", "other"),
        "accessattempt": AccessAttempt.objects.create(username="other", failures_since_start=5),
        **{model._meta.model_name: model.objects.first() for model in (Agent, Alert, AuditLog, Price, Group)},
    }
    holds.pause(reviewer, sandbox.pk)
    ids = {f"{model}_id": row.pk for model, row in rows.items()}
    ids |= {"request_id": ids["actionrequest_id"], "entry_id": ids["auditlog_id"], "sha256": file.pk}
    ids |= {"attempt_id": ids["accessattempt_id"], "app_label": "social", "rule_id": ids["policyrule_id"]}
    found = {}
    for pattern in named(site.get_urls()):
        own = next((row.pk for model, row in rows.items() if f"_{model}_" in pattern.name), 1)
        arguments = {name: ids.get(name, own) for name in pattern.pattern.regex.groupindex}
        found[pattern.name] = reverse(f"admin:{pattern.name}", kwargs=arguments)
    return found


def test_a_visitor_is_sent_to_sign_in_from_everywhere(client, urls):
    for name in urls.keys() - {"login", "logout"}:
        for answer in (client.get(urls[name]), client.post(urls[name])):
            assert (name, answer.status_code) == (name, 302)
            assert answer.url.startswith(urls["login"])


@pytest.mark.parametrize("group", ["Author", "Reviewer"])
def test_what_a_group_may_not_do_cannot_be_called(client, make_user, urls, group):
    client_of(make_user(group, "walker"), client)
    entries = AuditLog.objects.count()
    for name, url in urls.items():
        if not allowed(group, name):
            assert (name, client.get(url).status_code) == (name, 403)
            assert client.post(url).status_code in (403, 405), name
        elif name in SETTINGS and name.endswith("_change"):
            assert (name, client.post(url).status_code) == (name, 403)
    assert AuditLog.objects.count() == entries


@pytest.mark.parametrize("group", ALLOWED)
def test_pages_open_and_link_only_to_what_the_group_may_open(client, make_user, urls, group):
    client_of(make_user(group, "walker"), client)
    answers = {url: client.get(url) for name, url in urls.items() if allowed(group, name)}
    # Some rows can be added or deleted by nobody, and an author edits only their own drafts.
    refused = {resolve(url).url_name for url, answer in answers.items() if answer.status_code == 403}
    assert {
        name for name in refused if not re.search("_add$|_delete$|autocomplete|draft_edit|series_edit", name)
    } == set()
    for url, answer in answers.items():
        if answer.status_code == 200 and answer["Content-Type"].startswith("text/html"):
            paths = (urlsplit(address).path for address in Parsed(answer).addresses)
            linked = {resolve(path).url_name for path in paths if path.startswith("/admin/")}
            assert (url, {name for name in linked if not allowed(group, name) or name in refused}) == (
                url,
                set(),
            )


def test_an_empty_post_breaks_no_page(client, make_user, urls):
    client_of(make_user("Administrator"), client)
    for name in sorted(urls.keys() - {"logout"}):
        assert client.post(urls[name]).status_code < 500


@pytest.mark.parametrize("value", ["a\0b", "9" * 30], ids=["NUL", "huge"])
def test_an_odd_filter_breaks_no_list(client, make_user, urls, value):
    client_of(make_user("Administrator"), client)
    for name in (name for name in urls if name.endswith("_changelist")):
        for key in ("q", "page", "status__exact", "kind__exact", "account__id__exact"):
            assert client.get(urls[name], {key: value}).status_code in (200, 302), (name, key)


def test_django_q_has_no_pages(client, make_user):
    client_of(make_user("Administrator"), client)
    for model in apps.get_app_config("django_q").get_models():
        assert not site.is_registered(model)
        assert client.get(f"/admin/django_q/{model._meta.model_name}/").status_code == 404
