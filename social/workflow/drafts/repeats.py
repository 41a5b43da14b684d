"""Refuses the same content twice, and any part that may be live. Race-free under the account's lock."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.networks import Can
from social.contract.states import STOPPED, UNDER_WAY, State
from social.contract.times import in_words
from social.models import Attempt, Draft, Part
from social.workflow.core.glance import read_once
from social.workflow.drafts.occurrences import are_siblings

RECENT = timedelta(minutes=10)
NEAR = timedelta(hours=24)
_WORTH_A_WARNING = timedelta(days=30)
_HALTED = (*STOPPED, State.DRAFT)
_IN_FLIGHT = (State.QUEUED, State.SENDING, State.UNCONFIRMED)
_ITS_WORDS = Coalesce("part__words_hash", "words_hash")  # of an attempt, whose part may have been replaced
_NO_CLEAR_ANSWER = (*Attempt.UNSETTLED, Attempt.Outcome.GIVEN_UP)


class MayBeLive(PostdeskError):
    """A repeat that staff cannot simply allow."""

    def __init__(self, attempt: Attempt) -> None:
        earlier = attempt.draft
        what = "a post with the same content" if attempt.part_id else "a post before it was edited"
        way_on = (
            "If it is not there, a reviewer on the staff can use “Send again” on the draft in the admin."
            if attempt.outcome == Attempt.Outcome.GIVEN_UP
            else f"{earlier} must be settled first."
        )
        super().__init__(
            Code.DUPLICATE_TWEET,
            f"{earlier} sent {what}, and got no clear answer, "
            f"so it may be live on {earlier.account.net.label}. Do not send it again. {way_on}",
        )


@dataclass(frozen=True)
class Candidate:
    """Content that is to go out, as `draft` or as a new one."""

    account_id: int
    words_hash: str
    part_hashes: Collection[str]  # of the parts yet to be sent
    draft: Draft | None = None
    when: datetime | None = None
    slot_taker: str = ""  # its author, if its time is the next free slot

    @classmethod
    def of(cls, draft: Draft) -> "Candidate":
        """As it is stored, so no text is read."""
        unsent = list(draft.parts.filter(tweet_id="").values_list("words_hash", flat=True))
        taker = draft.author if draft.in_slot else ""
        return cls(draft.account_id, draft.words_hash, unsent, draft, draft.scheduled_for, taker)


def obstacle(draft: Draft) -> PostdeskError | None:
    """Why a stored draft may not go out at its time."""
    candidate = Candidate.of(draft)
    if attempt := attempt_in_doubt(candidate):
        return MayBeLive(attempt)
    twin = None if draft.repeat_allowed else twin_of(candidate)
    return refusal(twin) if twin else None


def _unanswered(account_ids: Collection[int]) -> QuerySet[Attempt]:
    """The requests with no clear answer whose part has no id."""
    return Attempt.objects.filter(
        Q(part=None) | Q(part__tweet_id=""), account__in=account_ids, outcome__in=_NO_CLEAR_ANSWER
    )


def in_doubt(account_ids: Collection[int]) -> tuple[set[int], set[str]]:
    """The id of every draft, and the hash of every part, that `attempt_in_doubt` might stop."""
    rows = list(_unanswered(account_ids).values_list("draft", _ITS_WORDS))
    return {draft_id for draft_id, _ in rows}, {words for _, words in rows}


def attempt_in_doubt(candidate: Candidate) -> Attempt | None:
    """A request that may have posted one of its parts, whatever has become of that request's draft."""
    if not Attempt.objects.filter(account=candidate.account_id, outcome__in=_NO_CLEAR_ANSWER).exists():
        return None  # the usual case, and a far cheaper query to build
    draft, Outcome = candidate.draft, Attempt.Outcome
    unanswered = _unanswered([candidate.account_id]).select_related("draft")
    # An edit may only have mended a typo, so the draft's own request counts whatever it says now.
    reworded = Q(draft=draft, part=None) if draft else Q()
    same = unanswered.alias(words=_ITS_WORDS).filter(Q(words__in=candidate.part_hashes) | reworded)
    for attempt in same.order_by("-outcome", "pk"):  # those still to be settled come first
        if attempt.draft != draft and are_siblings(draft, attempt.draft):
            continue
        if attempt.outcome == Outcome.OPEN:
            # While its sender is alive the answer is on its way, and threads may well share a part.
            stands = attempt.draft.wake_at is None or attempt.draft.wake_at <= timezone.now()
        elif attempt.outcome == Outcome.UNKNOWN:
            stands = True
        elif draft is not None and draft.resend_allowed:
            stands = False
        elif attempt.draft == draft:
            stands = not _went_on_since(attempt)
        else:
            stands = not _posted_since(attempt)
        if stands:
            return attempt
    return None


def _went_on_since(attempt: Attempt) -> bool:
    """Staff had its draft sent again with the part reworded, and that was posted."""
    later = attempt.draft.attempts.filter(pk__gt=attempt.pk, outcome=Attempt.Outcome.POSTED)
    return attempt.part_id is None and later.exists()


def _posted_since(attempt: Attempt) -> bool:
    """The words are then known to be on X, and the ordinary rules for repeats take over."""
    later = Part.objects.filter(published_at__gte=attempt.started_at, draft__account=attempt.account_id)
    return later.filter(words_hash=attempt.part.words_hash if attempt.part else attempt.words_hash).exists()


def others_have(words_hash: str, draft: Draft | None) -> bool:
    """Whether any other draft has these words. Usually none has, and this query is far cheaper to build."""
    return any(not draft or pk != draft.pk for pk in _two_with(words_hash))


@read_once
def _two_with(words_hash: str) -> list[int]:
    return list(Draft.objects.filter(words_hash=words_hash).values_list("pk", flat=True)[:2])


def twin_of(candidate: Candidate) -> Draft | None:
    """Another draft with this content that is out, or on its way, too close to it."""
    if not others_have(candidate.words_hash, candidate.draft):
        return None
    draft, now = candidate.draft, timezone.now()
    since = now - RECENT
    if draft and draft.stopped_at:
        since = min(since, draft.stopped_at)  # it may have been written anew and posted, however long ago
    out_or_on_its_way = (
        Q(state__in=UNDER_WAY)
        | Q(state=State.PUBLISHED, published_at__gt=since)
        # Half of it is on X: it is to be resumed, not posted anew.
        | Q(state__in=_HALTED, begun=True)
    )
    same = Draft.objects.filter(out_or_on_its_way, words_hash=candidate.words_hash)
    oldest_first = sorted(same, key=lambda other: other.pk)  # so that a refusal always names the same one
    others = (other for other in oldest_first if other.account_id == candidate.account_id and other != draft)
    others = (other for other in others if not are_siblings(draft, other))
    return next((other for other in others if _too_close(candidate, other, now)), None)


def _too_close(candidate: Candidate, other: Draft, now: datetime) -> bool:
    if other.begun or other.state in (*_IN_FLIGHT, State.PUBLISHED):
        return True
    # A retry of a call for the next free slot gets the slot after it, however far off that is.
    came_first = candidate.draft is None or other.pk < candidate.draft.pk
    if (
        other.in_slot
        and other.author == candidate.slot_taker
        and came_first
        and other.created_at > now - RECENT
    ):
        return True
    return abs(max(other.due_at or other.scheduled_for or now, now) - max(candidate.when or now, now)) < NEAR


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


def warnings(drafts: Sequence[Draft]) -> list[list[str]]:
    """For each draft, a word on a repeat that may be too far off to be refused. One query for them all."""
    recent = Q(published_at__gt=timezone.now() - _WORTH_A_WARNING)
    same = Draft.objects.filter(
        Q(state__in=UNDER_WAY) | recent, words_hash__in={draft.words_hash for draft in drafts}
    )
    alike: dict[tuple[int, str], list[Draft]] = {}
    needed = ("account", "words_hash", "state", "published_at", "due_at", "series", "series_day")
    for other in same.only(*needed).order_by("-pk"):
        alike.setdefault((other.account_id, other.words_hash), []).append(other)
    found = []
    for draft in drafts:
        others = (each for each in alike.get((draft.account_id, draft.words_hash), ()) if each != draft)
        others = (each for each in others if not are_siblings(draft, each))
        found.append([_warning(draft, twin)] if (twin := next(others, None)) else [])
    return found


def _warning(draft: Draft, twin: Draft) -> str:
    how, at = (
        ("was published on", twin.published_at)
        if twin.published_at
        else (f"is {twin.state} for", twin.due_at)
    )
    when = f"{how} {in_words(at, draft.account.zone)}" if at else f"is {twin.state}"
    net = draft.account.net
    risk = f" {net.label} may refuse a repeat as a duplicate." if net.can(Can.REFUSES_DUPLICATES) else ""
    return f"{twin} has the same content and {when}.{risk}"
