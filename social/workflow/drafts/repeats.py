"""Refuses the same content twice. Race-free under the account's lock."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.states import STOPPED, UNDER_WAY, State
from social.models import Draft

RECENT = timedelta(minutes=10)
_HALTED = (*STOPPED, State.DRAFT)


def find(account_id: int, repeat_hash: str, draft: Draft | None = None) -> Draft | None:
    """Another draft with this content that is out or on its way. `draft` is the one that is to have it."""
    if not Draft.objects.filter(repeat_hash=repeat_hash).exists():
        return None  # the usual case, and a far cheaper query to build
    since = timezone.now() - RECENT
    if draft and draft.state in STOPPED and draft.repeat_hash == repeat_hash:
        since = min(since, draft.created_at)  # it may have been written anew and posted, however long ago
    out_or_on_its_way = (
        Q(state__in=UNDER_WAY)
        | Q(state=State.PUBLISHED, published_at__gt=since)
        # Half of it is on X: it is to be resumed, not posted anew.
        | Q(state__in=_HALTED, begun=True)
    )
    same = Draft.objects.filter(out_or_on_its_way, repeat_hash=repeat_hash)
    return next((other for other in same if other.account_id == account_id and other != draft), None)


def refusal(twin: Draft) -> PostdeskError:
    if twin.state == State.PUBLISHED:
        recently = twin.published_at and twin.published_at > timezone.now() - RECENT
        how = "was published in the last 10 minutes" if recently else "was published meanwhile"
    elif twin.state in _HALTED:
        how = "is partly posted. Resume or cancel that draft"
    else:
        how = f"is {twin.state}"
    return PostdeskError(
        Code.DUPLICATE_TWEET,
        f"{twin} has the same content and {how}. Do not send it again. "
        "For a deliberate repeat, staff can allow it in the admin.",
    )
