"""Fills an installation with every kind of row, and proves that a restored one is whole."""

import sqlite3
from contextlib import closing
from datetime import time

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from social import models
from social.contract.actors import Profile
from social.contract.content import Content, PartContent, Poll
from social.kernel.fingerprint import approval_hash
from social.workflow.accounts import agents, creation
from social.workflow.action_requests import deleting
from social.workflow.core.actors import agent_actor, staff_actor
from social.workflow.drafts import review, storage, writing
from social.workflow.gateway import vault
from social.workflow.install import installation
from social.workflow.media import library, store
from social.workflow.reads import queries
from social.workflow.worker import tasks
from tests.support import oauth
from tests.support.drafts import CREATE, submitted
from tests.support.fake_x import Drop, FakeX, answers
from tests.support.media_files import png
from tests.support.worker import work

FAR_AHEAD = "2036-01-01T09:00:00Z"


def fill():
    installation.create_first_admin()
    User.objects.create_user("reviewer", is_staff=True).groups.add(Group.objects.get(name="Reviewer"))
    staff = staff_actor(User.objects.get(username="admin"))
    agents.issue_token(staff, "writer")
    agent = agent_actor(models.Agent.objects.get(), Profile.WRITE)
    with FakeX() as x:
        for name, value in x.env().items():
            setattr(settings, name, value)
        creation.create_accounts_for_environment()
        account = models.Account.objects.get()
        submitted(agent, creation.create_sandbox(staff), "In the sandbox")
        connected = oauth.connect(x, user=x.add_user("connected"))
        _drafts_in_each_state(x, staff, agent, account)
        other = x.add_post(x.add_user("someone"), "A post by someone else")
        queries.fetch_post(staff, account, other.id)
        submitted(agent, account, "A reply that waits", reply_to=other.id)
        deleting.delete_post(agent, account, x.add_post(x.user, "Posted elsewhere").id)
    tasks.write_heartbeat()
    models.Agent.objects.get().accounts.add(account)
    models.Slot.objects.create(account=account, weekday=0, time=time(9))
    models.SensitiveTerm.objects.create(term="embargo")
    models.PolicyRule.objects.create(name="Links wait", link_domains="*", account=connected)
    models.RestoreCheck.objects.create(account=connected, since=timezone.now())
    part = models.Part.objects.filter(draft__account=account, tweet_id__gt="").first()
    models.Result.objects.update_or_create(part=part, defaults={"likes": 3, "fetched_at": timezone.now()})
    missing = [model.__name__ for model in _our_models() if not model.objects.exists()]
    assert not missing, f"Add a row of each of these to fill(): {missing}"


def _drafts_in_each_state(x, staff, agent, account):
    file = library.add_upload(staff, account, SimpleUploadedFile("picture.png", png()))
    picture = PartContent(
        "A thread with a picture: 日本語 👩‍👩‍👧", (library.media_of(file.sha256, "Alt text"),)
    )
    poll = PartContent("And a poll", poll=Poll(("Yes", "No")))
    writing.create(agent, account, Content((picture, poll)), submit=True)
    work()
    for text, fault in (("Failed", answers.NOT_PERMITTED), ("Unconfirmed", Drop(stored=True))):
        x.fail(*CREATE, fault)
        submitted(agent, account, text)
        work()
    writing.create(staff, account, Content.of("Being written"))
    writing.create(agent, account, Content((picture,)), when=FAR_AHEAD, submit=True)
    review.reject(staff, submitted(agent, account, "Rejected", sensitive=True).pk, "Not now")
    review.cancel(staff, submitted(agent, account, "Cancelled", when=FAR_AHEAD).pk)


def _our_models():
    return apps.get_app_config("social").get_models(include_auto_created=True)


def verify(stored_database):
    """Compares this installation with the database as its release stored it."""
    with closing(sqlite3.connect(stored_database)) as stored:
        tables = {name for (name,) in stored.execute("SELECT name FROM sqlite_master")}
        for model in (User, Group, *_our_models()):
            if model._meta.db_table in tables:
                rows = stored.execute(f"SELECT {model._meta.pk.column} FROM {model._meta.db_table}")
                keys = {key for (key,) in rows}
                assert set() < keys <= {row.pk for row in model.objects.all()}, f"{model} lost rows."
        drafts = set(stored.execute("SELECT id, state, approved_hash FROM social_draft"))
        parts = set(stored.execute("SELECT id, text, tweet_id FROM social_part"))
    assert drafts == set(models.Draft.objects.values_list("id", "state", "approved_hash"))
    assert parts == set(models.Part.objects.values_list("id", "text", "tweet_id"))
    for credential in models.Credential.objects.all():
        assert vault.unseal(credential.refresh_token)
    for file in models.MediaFile.objects.all():
        assert len(b"".join(store.read_verified(file))) == file.size
    browser = Client(SERVER_NAME="localhost")
    browser.force_login(User.objects.get(username="admin"), settings.AUTHENTICATION_BACKENDS[-1])
    for draft in models.Draft.objects.all():
        # Otherwise an upgrade would void every approval.
        assert approval_hash(draft.account_id, storage.load(draft)) == draft.content_hash
        assert browser.get(f"/admin/social/draft/{draft.pk}/change/").status_code == 200
