"""Fills an installation with every kind of row, and proves that a stored one is whole."""

import sqlite3
from contextlib import closing
from datetime import time

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.test import Client
from django.utils import timezone
from django_otp import DEVICE_ID_SESSION_KEY

from social import api, models
from social.contract.content import Content
from social.contract.plans import Choices, Column
from social.contract.records import Post
from social.contract.states import WAITING_TO_GO, State
from social.kernel.fingerprint import approval_hash
from social.workflow.accounts import agents, creation
from social.workflow.core import chat_channels
from social.workflow.core.actors import staff_actor
from social.workflow.drafts import autosaves, composing, found_posts, storage
from social.workflow.events import numbering, webhooks
from social.workflow.feeds import managing, polling
from social.workflow.gateway import vault
from social.workflow.imports.saving import import_file
from social.workflow.manage import calendar_addresses, two_step
from social.workflow.media import adding, intake, library, store, upload_links
from social.workflow.media.progress import Progress
from social.workflow.reads import queries
from social.workflow.series import approving
from social.workflow.worker import tasks
from tests.releases import every_state
from tests.releases.every_state import NOON
from tests.support import authenticator, inbox, mastodon
from tests.support.fake_mastodon import FakeMastodon
from tests.support.feeds import Blog
from tests.support.loopback import running
from tests.support.media_files import png
from tests.support.oauth_client import OAuthClient
from tests.support.receiver import Receiver
from tests.support.series import make_series

MAPPED_PLAN = b"Wording,Goes out\nFrom a mapped column,2026-12-09 10:00\n"
MONTHLY = {"rule": "FREQ=MONTHLY", "start": "2026-12-02T09:00"}
KEYED_GROUP = {"when": NOON, "submit": True, "review": True, "idempotency_key": "group-1"}
FORM = (composing.Composition(Content.of("From the composer")), composing.Step.SAVE, "form-1")


def allow_test_servers():
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "testserver"]
    settings.AUTHENTICATION_BACKENDS = settings.AUTHENTICATION_BACKENDS[::-1]  # `force_login` takes the first


def sandboxes():
    return list(models.Account.objects.filter(auth_mode="sandbox").order_by("pk"))


def fill():
    """Returns what `in_use.check` needs to know."""
    with every_state.fake_x_at(every_state.BEGUN_AT) as (x, clock):
        staff = staff_actor(every_state.make_admin())
        kept = {"token": agents.issue_token(staff, "writer")} | every_state.fill(x, clock, staff)
        allow_test_servers()
        agent, account = api.agent("writer"), models.Account.objects.get(handle="example")
        for network in ("x", "bluesky", "mastodon"):
            creation.create_sandbox(staff, network=network)
        _plans(staff, agent, *sandboxes())
        _readings(x, staff, account)
        _settings(account)
        browser = browser_with(kept["session"])
        kept["secrets"] = _secrets(staff, agent, browser)
        kept["session"] = browser.cookies[settings.SESSION_COOKIE_NAME].value
    missing = [model.__name__ for model in _our_models() if not model.objects.exists()]
    assert not missing, f"Add a row of each of these to fill(): {missing}"
    return kept


def _plans(staff, agent, sandbox, *others):
    group = api.create_group(agent, "Everywhere", accounts=[each.handle for each in others], **KEYED_GROUP)
    api.approve(staff, group[0].pk)
    parent = api.create_draft(
        agent, "Parent", account=sandbox.handle, when=NOON, submit=True, repost_after_minutes=60
    )
    api.create_draft(agent, "Follow-up", after_draft_id=parent.pk, delay_minutes=30, submit=True)
    returned = api.create_draft(agent, "Returned", account=sandbox.handle, submit=True, review=True)
    api.request_changes(staff, returned.pk, "Say when")
    approving.approve(staff, make_series(agent, sandbox, "Monthly", "Again", review=True, **MONTHLY).pk)
    approving.reject(staff, make_series(agent, sandbox, "Unwanted series", review=True, **MONTHLY).pk)
    columns = {"Wording": Column.TEXT, "Goes out": Column.SCHEDULED_FOR}
    assert import_file(staff, MAPPED_PLAN, "mapped.csv", sandbox.handle, choices=Choices(columns)).new
    with running(Blog()) as blog:
        blog.publish("Old item")
        feed = managing.add(staff, sandbox, managing.Options(blog.url))
        blog.publish("Drafted item")
        assert polling.poll(staff, feed.pk).drafts
    composing.create(staff, sandbox, *FORM)
    added = adding.add(agent, sandbox, intake.from_chunks("added.png", [png()]), "Alt text", Progress())
    picture = Content((api.PartContent("Picture", (library.media_of(added.inspected.sha256),)),))
    page, typed = autosaves.Version("page-1", 1), {"text": ["Picture"]}
    assert autosaves.keep(staff, page, typed, picture, None, replaces=autosaves.Version())
    api.post_now(agent, picture, account=sandbox.handle)


def _readings(x, staff, account):
    queries.fetch_post(staff, account, x.add_post(x.add_user("someone"), "A post by someone else").id)
    inbox.mention_on_x(x)
    inbox.fetch(account)
    settings.POSTDESK_PROCESS_NAME = "example:1"
    tasks.write_heartbeat()


def _settings(account):
    """These rows are plain values, or come only from an outage or a restore."""
    idle = sandboxes()[0]
    models.Agent.objects.get().accounts.add(account)
    models.Slot.objects.create(account=account, weekday=0, time=time(9))
    models.SensitiveTerm.objects.create(term="embargo")
    models.PolicyRule.objects.create(name="Links wait", link_domains="*", account=account)
    part = models.Part.objects.filter(draft__account=account, tweet_id__gt="").first()
    models.Result.objects.update_or_create(part=part, defaults={"likes": 3, "fetched_at": timezone.now()})
    models.Breaker.objects.get_or_create(account=idle)
    models.SideBreaker.objects.get_or_create(account=idle, kind="reads")


def _secrets(staff, agent, browser):
    """Last, so that nothing is sent to the addresses. Returns each secret in clear."""
    with FakeMastodon() as server:
        restored = mastodon.connected(server)
    models.RestoreCheck.objects.create(account=restored, since=timezone.now(), look_at=None)
    found_posts.remember(restored, [Post("1", "Found after a restore")])
    client = OAuthClient(staff)
    issued = client.refresh(client.connect()).json()
    with running(Receiver()) as receiver:
        chat = f"ntfy://127.0.0.1:{receiver.server_port}/a-topic"
        chat_channels.add(staff, "Team", chat)
        webhook, signing_secret = webhooks.add(staff, receiver.url, webhooks.Choices("Hook"))
        webhooks.send_test(staff, webhook.pk)
    key, codes = authenticator.enrol(browser)
    two_step.set_required(staff, True)
    numbering.catch_up()
    return {
        "mastodon": server.user.token,
        "oauth": {"client_id": client.client_id} | issued,
        "chat": chat,
        "webhook": [receiver.url, signing_secret],
        "two_step": [key, codes[0]],
        "calendar": calendar_addresses.issue(staff, None),
        "upload": upload_links.issue(agent, sandboxes()[0], "later.png", "").url,
    }


def browser_with(session):
    browser = Client(SERVER_NAME="localhost")
    browser.cookies[settings.SESSION_COOKIE_NAME] = session
    return browser


def _our_models():
    return apps.get_app_config("social").get_models(include_auto_created=True)


def verify(stored_database, *, restored=False):
    """Compares this installation with the database as its release stored it."""
    with closing(sqlite3.connect(stored_database)) as stored:
        tables = {name for (name,) in stored.execute("SELECT name FROM sqlite_master")}
        for model in (User, Group, *_our_models()):
            if model._meta.db_table in tables:
                rows = stored.execute(f"SELECT {model._meta.pk.column} FROM {model._meta.db_table}")
                keys = {key for (key,) in rows}
                assert keys <= {row.pk for row in model.objects.all()}, f"{model} lost rows."
        drafts = set(stored.execute("SELECT id, state, approved_hash FROM social_draft"))
        parts = set(stored.execute("SELECT id, text, tweet_id FROM social_part"))
    now = set(models.Draft.objects.values_list("id", "state", "approved_hash"))
    assert len(now) == len(drafts) > 0
    for pk, state, approved in drafts - now:
        # A restore pauses the accounts, which holds what has fallen due.
        assert restored, f"Draft {pk} has changed."
        assert state in WAITING_TO_GO
        assert (pk, State.HELD, approved) in now
    assert parts == set(models.Part.objects.values_list("id", "text", "tweet_id"))
    for credential in models.Credential.objects.all():
        assert vault.unseal(credential.access_token)
        if credential.account.network != "mastodon":  # whose tokens are never renewed
            assert vault.unseal(credential.refresh_token)
    for file in models.MediaFile.objects.all():
        assert len(b"".join(store.read_verified(file))) == file.size
    browser = _signed_in(User.objects.get(username="admin"))
    for draft in models.Draft.objects.all():
        # Otherwise an upgrade would void every approval.
        assert approval_hash(draft.account_id, storage.load(draft)) == draft.content_hash
        assert browser.get(f"/admin/social/draft/{draft.pk}/change/").status_code == 200


def _signed_in(user):
    browser = Client(SERVER_NAME="localhost")
    browser.force_login(user, settings.AUTHENTICATION_BACKENDS[-1])
    if device := two_step.authenticator_of(user):
        session = browser.session
        session[DEVICE_ID_SESSION_KEY] = device.persistent_id
        session.save()
    return browser
