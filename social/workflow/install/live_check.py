"""An opt-in trial on a real account: posts a thread with a picture, reads it back and deletes it."""

import io
import time
from collections.abc import Callable
from decimal import Decimal

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from social.contract.actors import Actor, ActorKind, Right
from social.contract.content import Content, PartContent
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.prices import Item
from social.contract.states import MOVES, WAITING_TO_GO, State
from social.kernel.networks import rules
from social.models import Account, Draft
from social.workflow.accounts import lookup
from social.workflow.action_requests import deleting
from social.workflow.core import addresses, pauses
from social.workflow.delivery import evidence, immediate, sending, settling, stopping, timeline
from social.workflow.drafts import review, timing, writing
from social.workflow.gateway import spend
from social.workflow.media import library

# Whoever agrees to it at the terminal is the reviewer.
ACTOR = Actor(ActorKind.STAFF, "live-check", frozenset(Right))

_PARTS = 2
_READS = 3
_CALLS = {Item.USER_READ: 1, Item.MEDIA_UPLOAD: 1, Item.ALT_TEXT: 1}
_CALLS |= {Item.POST: _PARTS, Item.POST_READ: _PARTS, Item.POST_DELETE: _PARTS}

Report = Callable[[str], None]


def account_for(handle: str) -> Account:
    """Makes no call to a network."""
    account = lookup.find(ACTOR, handle)
    if account.is_sandbox:
        raise invalid("The live check needs a real account. Use “Connect account” in the admin.")
    if account.second_person:
        raise invalid(f"{account} asks for a second person to approve. Use a test account that does not.")
    pauses.refuse_if_paused(account)
    return account


def cost() -> Decimal:
    prices = spend.prices()
    return sum((prices[item] * count for item, count in _CALLS.items()), Decimal(0))


def run(account: Account, report: Report) -> None:
    """However it ends, nothing is left to go out later, and what was posted is deleted or named."""
    draft = writing.create(ACTOR, account, _content(account))
    try:
        review.approve(ACTOR, draft.pk, when=timing.NOW)
        draft = _send(draft)
        report("Uploaded a picture, and posted a thread of two parts.")
        _read_back(draft)
        report("Read both parts back from the timeline.")
    finally:
        all_deleted = _clear_up(draft, report)
    if not all_deleted:
        raise PostdeskError(
            Code.API_ERROR, f"Deleting failed. Delete the posts named above on {account.net.label}."
        )


def _content(account: Account) -> Content:
    picture = io.BytesIO()
    Image.linear_gradient("L").save(picture, "PNG")
    file = library.add_upload(ACTOR, account, SimpleUploadedFile("live-check.png", picture.getvalue()))
    moment = f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC"
    media = (library.media_of(file.sha256, "A gradient from black to white."),)
    first = PartContent(f"A test of Postdesk at {moment}. It will be deleted in a moment.", media)
    return Content((first, PartContent(f"Part two of the test at {moment}: <&> ✅")))


def _send(draft: Draft) -> Draft:
    """Does the worker's job, whether or not one is running too."""
    settling_time = settings.POSTDESK_SETTLE_SECONDS * 2**settling.LOOKS
    deadline = time.monotonic() + 3 * settings.POSTDESK_X_TIMEOUT + settling_time
    while True:
        sending.send_if_due(ACTOR, draft.account_id, draft.pk)
        draft = immediate.catch_up(ACTOR, draft.pk)
        if draft.state == State.PUBLISHED:
            return draft
        under_way = draft.state in (*WAITING_TO_GO, State.SENDING, State.UNCONFIRMED) and draft.wake_at
        if not under_way or time.monotonic() > deadline:
            why = draft.reason.removeprefix(stopping.WAITING)  # it is about to be cancelled
            raise PostdeskError(Code.API_ERROR, f"The thread was not posted whole. {why}")
        time.sleep(0.1)


def _read_back(draft: Draft) -> None:
    """By the matching that settles an unconfirmed post, so that this is tried on the real network too."""
    ids = [part.tweet_id for part in draft.parts.all()]
    sent = [evidence.sent_by(attempt) for attempt in draft.attempts.filter(tweet_id__in=ids)]
    judge = rules(draft.account.net)
    for _ in range(_READS):
        time.sleep(settings.POSTDESK_SETTLE_SECONDS)
        posts = settling.read_timeline(ACTOR, draft.account, draft.created_at - timeline.CLOCK_SLACK)
        if [post.id for each in sent for post in posts if judge.is_proven(each, post)] == ids:
            return
    raise PostdeskError(Code.API_ERROR, "The thread was posted, but not recognised on the timeline.")


def _clear_up(draft: Draft, report: Report) -> bool:
    draft.refresh_from_db()
    if draft.state in (State.SENDING, State.UNCONFIRMED):
        where = f"{draft.account} on {draft.account.net.label}"
        report(f"A part may be live without an id. Look at {where}, and delete it there.")
    if State.CANCELLED in MOVES[draft.state]:
        review.cancel(ACTOR, draft.pk)
    all_deleted = True
    for part in draft.parts.exclude(tweet_id="").order_by("-index"):
        url = addresses.tweet_url(draft.account, draft.pk, part.tweet_id)
        try:
            deleting.delete_post(ACTOR, draft.account, part.tweet_id)
            report(f"Deleted {url}")
        except PostdeskError as error:
            report(f"Could not delete {url}: {error.message}")
            all_deleted = False
    return all_deleted
