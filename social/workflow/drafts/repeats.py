"""Refuses the same content twice. Race-free under the account's lock."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.states import STOPPED, UNDER_WAY, State
from social.models import Draft

RECENT = timedelta(minutes=10)
_HALTED = (*STOPPED, State.DRAFT)


def find(
    account_id: int, repeat_hash: str, except_id: int | None = None, since: datetime | None = None
) -> Draft | None:
    """With `since`, whatever was published after it counts too."""
    if not Draft.objects.filter(repeat_hash=repeat_hash).exists():
        return None  # the usual case, and a far cheaper query to build
    recent = timezone.now() - RECENT
    out_or_on_its_way = (
        Q(state__in=UNDER_WAY)
        | Q(state=State.PUBLISHED, published_at__gt=min(since or recent, recent))
        # Half of it is on X: it is to be resumed, not posted anew.
        | Q(state__in=_HALTED, begun=True)
    )
    same = Draft.objects.filter(out_or_on_its_way, repeat_hash=repeat_hash)
    return next((d for d in same if d.account_id == account_id and d.pk != except_id), None)


def refusal(twin: Draft) -> PostdeskError:
    if twin.state == State.PUBLISHED:
        recently = twin.published_at and twin.published_at > timezone.now() - RECENT
        standing = "was published in the last 10 minutes" if recently else "was published meanwhile"
    elif twin.state in _HALTED:
        standing = "is partly posted. Resume or cancel that draft"
    else:
        standing = f"is {twin.state}"
    return PostdeskError(
        Code.DUPLICATE_TWEET,
        f"{twin} has the same content and {standing}. Do not send it again. "
        "For a deliberate repeat, staff can allow it in the admin.",
    )


def check(
    account_id: int, repeat_hash: str, except_id: int | None = None, since: datetime | None = None
) -> None:
    if twin := find(account_id, repeat_hash, except_id, since):
        raise refusal(twin)
