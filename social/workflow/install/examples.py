"""A sandbox account with a few drafts, for a first look without X keys."""

from django.conf import settings
from django.db import transaction

from social.contract.actors import system
from social.contract.content import Content, PartContent, Poll
from social.models import Account
from social.workflow.accounts import creation
from social.workflow.drafts import writing
from social.workflow.gateway import environment

_OTHER_KEYS = ("TWITTER_BEARER_TOKEN", "TWITTER_CLIENT_ID", "TWITTER_CLIENT_SECRET")

_DRAFTS = (
    Content.of("Example: a first post. Edit it, then publish it now or schedule it. Nothing here reaches X."),
    Content.of(
        "Example: a thread. Each part goes out as a reply to the one before it.",
        "If a part fails, the thread resumes from that part. None is sent twice.",
    ),
    Content((PartContent("Example: a poll. When do you read X?", poll=Poll(("Morning", "Evening"))),)),
)
# It is marked sensitive, so it waits for a reviewer in either review mode.
_FOR_REVIEW = Content(
    (PartContent("Example: a post that waits for review. Approve it, or reject it with a note."),),
    sensitive=True,
)


@transaction.atomic
def create_if_unconfigured() -> None:
    """Only with no key of any kind and no account. No example goes out until a person says so."""
    if any(getattr(settings, name) for name in environment.KEY_NAMES + _OTHER_KEYS):
        return
    if Account.objects.exists():
        return
    actor = system("examples")
    account = creation.create_sandbox(actor)
    for content in _DRAFTS:
        writing.create(actor, account, content)
    writing.create(actor, account, _FOR_REVIEW, submit=True)
