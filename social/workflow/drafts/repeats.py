"""Refuses the same content twice. Race-free under the account's lock."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.states import STOPPED, UNDER_WAY, State
from social.models import Draft

RECENT = timedelta(minutes=10)


def find(account_id: int, repeat_hash: str, except_id: int | None = None) -> Draft | None:
    if not Draft.objects.filter(repeat_hash=repeat_hash).exists():
        return None  # the usual case, and a far cheaper query to build
    out_or_on_its_way = (
        Q(state__in=UNDER_WAY)
        | Q(state=State.PUBLISHED, published_at__gt=timezone.now() - RECENT)
        # Half of it is on X: it is to be resumed, not posted anew.
        | Q(state__in=STOPPED, begun=True)
    )
    same = Draft.objects.filter(out_or_on_its_way, repeat_hash=repeat_hash)
    return next((d for d in same if d.account_id == account_id and d.pk != except_id), None)


def refusal(twin: Draft) -> PostdeskError:
    if twin.state == State.PUBLISHED:
        standing = "was published in the last 10 minutes"
    elif twin.state in STOPPED:
        standing = "is partly posted. Resume or cancel that draft"
    else:
        standing = f"is {twin.state}"
    return PostdeskError(
        Code.DUPLICATE_TWEET,
        f"{twin} has the same content and {standing}. Do not send it again. "
        "For a deliberate repeat, staff can allow it in the admin.",
    )


def check(account_id: int, repeat_hash: str, except_id: int | None = None) -> None:
    if twin := find(account_id, repeat_hash, except_id):
        raise refusal(twin)
