"""What became of an attempt, on a network that stores a post under our own key.

Such an attempt also names its base: the state of the account that it may be stored on. Every write, a delete
too, leaves that state behind for good. So one base takes one write, and a repeat can revive nothing.
"""

from dataclasses import dataclass
from enum import Enum, auto

from django.conf import settings
from django.db.models import Q, QuerySet

from social.contract.faults import Fault, ProviderError
from social.contract.records import Prepared
from social.contract.states import WAITING_TO_GO, State
from social.models import Account, Attempt, Draft, Part
from social.provider.protocols import KeyedWriter
from social.workflow.core.locks import after

Outcome = Attempt.Outcome

_USUAL_ANSWER_SECONDS = 2
_WORTH_WAITING_SECONDS = 180


class Fate(Enum):
    STORED = auto()
    NOT_YET = auto()  # nothing has been written since, though its request may still arrive
    NEVER = auto()  # another post of ours took its base
    UNKNOWABLE = auto()  # something else wrote, so it may have been stored and deleted


@dataclass(frozen=True)
class Finding:
    fate: Fate
    post_id: str = ""


def prepared(attempt: Attempt) -> Prepared:
    return Prepared(attempt.key, attempt.payload or {}, attempt.base)


def is_keyed(attempt: Attempt) -> bool:
    """An attempt that names a post is a restore's question about that post."""
    return bool(attempt.base) and not attempt.tweet_id


def given_up(part: Part) -> QuerySet[Attempt]:
    """Its earlier requests that had no answer. They share one key."""
    return part.attempts.filter(outcome=Outcome.GIVEN_UP).exclude(base="")


def find(provider: KeyedWriter, attempt: Attempt, base: str) -> Finding:
    """`base` is the account's, read before this call: a post that is stored in between is then found."""
    if post_id := provider.find_prepared(prepared(attempt)):
        return Finding(Fate.STORED, post_id)
    if base == attempt.base:
        return Finding(Fate.NOT_YET)
    on_same_base = _not_refused(attempt).filter(base=attempt.base).exclude(key=attempt.key)
    taken = any(_took_its_base(provider, other) for other in on_same_base)
    return Finding(Fate.NEVER if taken else Fate.UNKNOWABLE)


def record_never(attempt: Attempt) -> None:
    """The caller holds the draft's lock."""
    same = _not_refused(attempt).filter(key=attempt.key, base=attempt.base).exclude(outcome=Outcome.POSTED)
    same.update(outcome=Outcome.NOT_POSTED, detail="Another post was stored in its place.")


def is_to_be_repeated(draft: Draft) -> bool:
    return draft.resend_allowed and draft.attempts.filter(part__tweet_id="").exclude(base="").exists()


def refuse_other_writes(account: Account) -> None:
    """A delete or a repost just now would leave an unanswered post to staff, so it waits a moment."""
    recent = account.attempts.filter(started_at__gt=after(-_WORTH_WAITING_SECONDS), part__tweet_id="")
    in_doubt = (
        Q(outcome=Outcome.OPEN, started_at__lt=after(-_USUAL_ANSWER_SECONDS))
        | Q(outcome=Outcome.UNKNOWN)
        | Q(outcome=Outcome.GIVEN_UP, draft__state__in=(*WAITING_TO_GO, State.SENDING))
    )
    if attempt := recent.filter(in_doubt, inconclusive=False).exclude(base="").first():
        message = f"{attempt.draft} had no answer, and is being settled first. Try again shortly."
        raise ProviderError(Fault.BREAKER_OPEN, message, retry_at=after(settings.POSTDESK_SETTLE_SECONDS))


def _not_refused(attempt: Attempt) -> QuerySet[Attempt]:
    return Attempt.objects.filter(account=attempt.account_id).exclude(outcome=Outcome.NOT_POSTED)


def _took_its_base(provider: KeyedWriter, attempt: Attempt) -> bool:
    """A key moves to a new base only once it is seen to be free, so its post stands on its last base."""
    if _not_refused(attempt).filter(key=attempt.key, pk__gt=attempt.pk).exclude(base=attempt.base).exists():
        return False
    is_recorded = attempt.outcome == Outcome.POSTED and attempt.tweet_id.endswith(attempt.key)
    return is_recorded or provider.find_prepared(prepared(attempt)) is not None
