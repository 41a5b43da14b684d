"""The drafts of one group: which of them a verb covers, and who may act on them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.db.models import Exists, OuterRef, Q, QuerySet

from social.contract.actors import Actor
from social.contract.errors import PostdeskError, forbidden
from social.contract.policy import Effect, Verdict
from social.contract.states import STOPPED, TURNED_DOWN, State
from social.models import Account, Draft
from social.workflow.core.authorship import may_change

UNDECIDED = (State.DRAFT, State.PENDING)
# It names no account, since whoever reads it may not be allowed to know of that one.
WAITS = Verdict(Effect.REVIEW, "one review for a group", "Another draft of its group needs review")


def in_groups(groups: Iterable[str]) -> QuerySet[Draft]:
    # The last condition lets both databases use the partial index.
    return Draft.objects.filter(group__in=set(groups), group__gt="").order_by("pk")


def of(draft: Draft) -> list[Draft]:
    """The others of its group, as they now stand."""
    if not draft.group:
        return []
    return list(in_groups([draft.group]).exclude(pk=draft.pk).select_related("account"))


def visible(actor: Actor, draft: Draft) -> list[Draft]:
    """It and those of the others that the actor may see, in the order in which they were made."""
    return _in_order([draft, *(each for each in of(draft) if actor.may_use(each.account_id))])


def by_group(drafts: Iterable[Draft]) -> dict[str, list[Draft]]:
    """All the members of their groups, in one query at most."""
    found = defaultdict(list)
    if groups := {draft.group for draft in drafts if draft.group}:
        for member in in_groups(groups).select_related("account"):
            found[member.group].append(member)
    return dict(found)


def one_each(drafts: QuerySet[Draft]) -> QuerySet[Draft]:
    """Of these, the first of each group and every draft that is in none."""
    earlier = drafts.filter(group=OuterRef("group"), group__gt="", pk__lt=OuterRef("pk"))
    return drafts.filter(Q(group="") | ~Exists(earlier))


def holds_others(draft: Draft) -> bool:
    return draft.state == State.PENDING and not draft.waits_alone


def one_waits(draft: Draft) -> bool:
    """Whether another of its group keeps it waiting. A thread that has begun is finished all the same."""
    if not draft.group or draft.begun:
        return False
    waiting = in_groups([draft.group]).filter(state=State.PENDING, waits_alone=False)
    return waiting.exclude(pk=draft.pk).exists()


def as_one(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The verdicts on drafts that are submitted together."""
    waits = any(each.effect is Effect.REVIEW for each in verdicts)
    return [WAITS if waits and each.effect is Effect.ALLOW else each for each in verdicts]


def is_on_its_own(draft: Draft) -> bool:
    """Its sending has gone wrong, and mending that is no business of the others."""
    return draft.state != State.PENDING and (draft.state in STOPPED or draft.begun or draft.resend_allowed)


def covered(draft: Draft, others: Iterable[Draft], states: Collection[str]) -> list[Draft]:
    """It, and those of the others in these states that go along with it."""
    along = (each for each in others if each.state in states and not is_on_its_own(each))
    return [draft] if is_on_its_own(draft) else _in_order([draft, *along])


def to_change(actor: Actor, draft: Draft, states: Collection[str] = ()) -> list[Draft]:
    """`covered`, for a verb. Any change can send the others back to review, so all must be the actor's."""
    others = of(draft)
    for each in others:
        if each.state in (State.PUBLISHED, *TURNED_DOWN):
            continue
        if not actor.may_use(each.account_id):
            raise forbidden(
                f"{draft} is in a group with a draft for an account that {actor.name} may not use. "
                "Ask a reviewer on the staff."
            )
        if not may_change(actor, each):
            raise forbidden(f"{each}, of the same group, is {each.author}'s. Ask its author or a reviewer.")
    return covered(draft, others, states)


def token(members: Iterable[Draft]) -> str:
    """Changes with the content or the time of any, and with which of them an approval would cover."""
    facts = [
        (
            each.pk,
            each.content_hash,
            each.scheduled_for and each.scheduled_for.timestamp(),
            each.state in UNDECIDED,
        )
        for each in _in_order(members)
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


@contextmanager
def naming(account: Account, *, among: int) -> Iterator[None]:
    """A refusal inside it says which of several accounts it is about."""
    try:
        yield
    except PostdeskError as error:
        if among < 2:
            raise
        # A copy, since a remembered refusal may be raised again for another account.
        named = PostdeskError.__new__(type(error))
        vars(named).update(vars(error), message=f"For {account}: {error.message}")
        named.args = (named.message,)
        raise named from None


def _in_order(drafts: Iterable[Draft]) -> list[Draft]:
    return sorted(drafts, key=lambda draft: draft.pk)
