"""Mentions in the inbox, and what it lists."""

from decimal import Decimal

from django.conf import settings

from social.contract.actors import system
from social.contract.inbox import MentionState
from social.contract.records import NewPost
from social.models import InboxMention
from social.provider.sandbox import SandboxProvider
from social.provider.sandbox.provider import EXAMPLE_USERNAME
from social.workflow.inbox import fetching, mentions

MENTIONS = ("GET", "/2/users/{id}/mentions")


def fetch(account, usd=10, actor=None):
    return fetching.fetch_now(actor or system("tests"), account, Decimal(usd))


def mention_on_x(x, count=1):
    """Returns the ids, oldest first."""
    stranger = x.user_named("stranger") or x.add_user("stranger")
    return [x.add_post(stranger, f"@{x.user.username} Question {number}").id for number in range(count)]


def mentioned(sandbox, text="Is it out?", **fields):
    """A stranger's mention of a sandbox account, fetched."""
    stranger = SandboxProvider(settings.POSTDESK_DATA_DIR / "sandbox", "stranger")
    post_id = stranger.create_post(NewPost(f"@{sandbox.handle} {text}", **fields))
    fetch(sandbox)
    InboxMention.objects.filter(author_handle=EXAMPLE_USERNAME).delete()  # every sandbox starts with one
    return InboxMention.objects.get(account=sandbox, post_id=post_id)


def listed(account, state="open"):
    return mentions.entries(list(mentions.listed(system("tests"), [account], MentionState(state))))


def stored_ids():
    return set(InboxMention.objects.values_list("post_id", flat=True))
