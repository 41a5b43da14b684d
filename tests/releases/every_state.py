"""Leaves a draft in every state. It uses only what 0.1.0 had, so that release can run it too."""

from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import time_machine
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from social.contract.content import Content, PartContent, Poll
from social.contract.states import State
from social.models import Account, ActionRequest, Draft
from social.workflow.accounts import creation
from social.workflow.drafts import review, writing
from social.workflow.imports.saving import import_file
from social.workflow.media import library
from social.workflow.worker import sweep
from tests.support import oauth
from tests.support.drafts import CREATE
from tests.support.fake_x import Drop, FakeX, answers
from tests.support.mcp import McpAgent
from tests.support.media_files import png
from tests.support.worker import work

STORED_AT = datetime(2026, 12, 1, 9, tzinfo=UTC)
BEGUN_AT = STORED_AT - timedelta(hours=2)
NOON = "2026-12-01T12:00:00Z"
PASSWORD = "a password for tests"
WITH_PICTURE = "With a picture: 日本語 👩‍👩‍👧"
PLAN = "text,scheduled_for\nImported für später,2026-12-08 10:00\nImported with no time,\n".encode()
KEYED_POST = {"text": "Published", "idempotency_key": "post-1", "account": "example"}
KEYED_DRAFT = {"tweets": ["Being", "written"], "idempotency_key": "draft-1", "account": "example"}


class _Killed(BaseException):
    pass


@contextmanager
def fake_x_at(moment):
    with time_machine.travel(moment) as clock, FakeX(accept_duplicates=True) as x:
        yield x, clock


def use_keys(x):
    keys = x.env() | {"TWITTER_CLIENT_ID": x.client_id, "TWITTER_CLIENT_SECRET": x.client_secret}
    for name, value in keys.items():
        setattr(settings, name, value)


def make_admin():
    User.objects.create_user("reviewer", is_staff=True).groups.add(Group.objects.get(name="Reviewer"))
    return User.objects.create_superuser("admin", "", PASSWORD)


def fill(x, clock, staff):
    """It begins at `BEGUN_AT`. Returns what X and the browser hold afterwards."""
    use_keys(x)
    creation.create_accounts_for_environment()
    account, bot = Account.objects.get(), McpAgent(toolsets="all")

    def submit(*texts, account="example", **options):
        return bot.data("create_draft", tweets=list(texts), submit=True, account=account, **options)["id"]

    bot.data("x_get_me")
    submit("Held")
    clock.move_to(STORED_AT - timedelta(seconds=5))
    work()

    bot.data("x_post_tweet", **KEYED_POST)
    bot.data("create_draft", **KEYED_DRAFT)
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    submit("Posted before it", "Failed")
    work()
    x.fail(*CREATE, Drop(stored=True))
    submit("Unconfirmed")
    work()

    file = library.add_upload(staff, account, SimpleUploadedFile("picture.png", png()))
    parts = (
        PartContent(WITH_PICTURE, (library.media_of(file.sha256, "Alt text"),)),
        PartContent("And a poll", poll=Poll(("Yes", "No"))),
    )
    review.approve(staff, writing.create(staff, account, Content(parts, sensitive=True), when=NOON).pk)
    submit("Pending", sensitive=True)
    review.reject(staff, submit("Rejected", sensitive=True), "Not now")
    review.cancel(staff, submit("Cancelled", scheduled_for=NOON))
    assert import_file(staff, PLAN, "plan.csv", "example").new
    bot.call("x_delete_tweet", tweet_id=x.add_post(x.user, "Posted by hand").id)

    oauth.connect(x, user=x.add_user("connected"))
    submit("Scheduled", account="connected", scheduled_for=NOON)
    submit("Sending", account="connected")
    with (  # as a kill leaves it: X has the post, and nothing more is saved
        patch("social.workflow.delivery.attempts.record_post", side_effect=_Killed),
        patch("social.workflow.delivery.sending._stop"),
        suppress(_Killed),
    ):
        work()
    submit("Queued")
    sweep.sweep()

    states = dict(Draft.objects.values_list("state", "parts__text"))
    assert states.keys() == set(State), states
    assert ActionRequest.objects.get().state == "pending"
    browser = Client(SERVER_NAME="localhost")
    browser.force_login(User.objects.get(pk=staff.id), settings.AUTHENTICATION_BACKENDS[-1])
    (grant,) = x.grants
    return {
        "session": browser.cookies[settings.SESSION_COOKIE_NAME].value,
        "keys": {name: value for name, value in x.env().items() if name.startswith("TWITTER_")},
        "grant": [grant.user.id, grant.expires_at, grant.access_token, grant.refresh_token],
        "posts": [[post.id, post.author_id, post.text, post.created_at.isoformat()] for post in x.posts],
        "review_token": review.review_token(Draft.objects.get(state=State.PENDING)),
    }
