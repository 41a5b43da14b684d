"""Saving several drafts at once: all of them, or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.plans import MAX_BATCH
from social.contract.states import State
from social.kernel.memo import remembering
from social.models import Account, Draft
from social.workflow.core import alerts, audit, cancellation
from social.workflow.core.locks import locked_account
from social.workflow.drafts import idempotency, repeats, timing, writing

# Of a whole batch, since the account's other work waits while it is saved.
MAX_POSTS = 1000
MAX_CHARACTERS = 500_000


@dataclass(frozen=True)
class Item:
    content: Content
    when: timing.When | None = None
    tags: tuple[str, ...] = ()
    note: str = ""  # for the reviewer


@contextmanager
def naming_item(index: int) -> Iterator[None]:
    """A refusal inside it says which item it is about."""
    try:
        yield
    except PostdeskError as error:
        error.message = f"drafts[{index}]: {error.message} None of the drafts was saved."
        raise


@remembering()
def create_all(
    actor: Actor,
    account: Account,
    items: Sequence[Item],
    *,
    submit: bool = False,
    review: bool = False,
    idempotency_key: str = "",
) -> list[Draft]:
    """Each is made as a single draft is, in order, so it meets the slots and repeats of those before it."""
    with audit.recording_refusals(actor, "create_batch", account):
        actor.require(Right.WRITE, account.pk)
        _check_size(items)
        idempotency.check(idempotency_key)
        prepared = []
        for index, item in enumerate(items):
            with naming_item(index):
                prepared.append(
                    writing.prepare(
                        actor,
                        account,
                        item.content,
                        when=item.when,
                        submit=submit,
                        idempotency_key=idempotency_key,
                        tags=item.tags,
                        review=review,
                        note=item.note,
                    )
                )
        keys = idempotency.of_batch([new.key for new in prepared])
        cancellation.check()
        with locked_account(account.pk) as account:
            if earlier := idempotency.earlier_batch(actor, account.pk, keys):
                return earlier
            on_the_way = replace(actor, tool="")  # the call's own row is the last one
            saved: list[Draft] = []
            with alerts.about_reviews_together(actor, account):
                for index, (new, key) in enumerate(zip(prepared, keys, strict=True)):
                    with naming_item(index), _in_terms_of_the_batch(saved):
                        saved.append(writing.store(on_the_way, account, replace(new, key=key)))
            note = f"Drafts {', '.join(str(draft.pk) for draft in saved)}"
            audit.record(actor, "create_batch", account, note=note)
            return saved


def repeat_warnings(drafts: Sequence[Draft]) -> list[list[str]]:
    """For each, a word on an earlier one like it. Once that is submitted, `repeats` tells of it."""
    first: dict[str, Draft] = {}
    twins = (first.setdefault(draft.words_hash, draft) for draft in drafts)
    return [
        [f"{twin} has the same content. The network may refuse a repeat as a duplicate."]
        if twin is not draft and twin.state == State.DRAFT
        else []
        for draft, twin in zip(drafts, twins, strict=True)
    ]


def _check_size(items: Sequence[Item]) -> None:
    if not 0 < len(items) <= MAX_BATCH:
        raise invalid(f"Give 1 to {MAX_BATCH} drafts at a time, not {len(items):,}.")
    parts = [part for item in items for part in item.content.parts]
    if len(parts) > MAX_POSTS or sum(len(part.text) for part in parts) > MAX_CHARACTERS:
        raise invalid(
            f"Drafts that are saved together may have {MAX_POSTS:,} posts and {MAX_CHARACTERS:,} characters "
            "in all. None was saved: send fewer at a time."
        )


@contextmanager
def _in_terms_of_the_batch(saved: Sequence[Draft]) -> Iterator[None]:
    """The drafts before this one are about to be undone, so a refusal must not count on them."""
    try:
        yield
    except PostdeskError as error:
        for index, draft in enumerate(saved):
            if error.message == repeats.refusal(draft).message:
                fix = "Leave one out, reword it, or give the two times at least 24 hours apart."
                raise PostdeskError(
                    error.code, f"It has the same content as drafts[{index}]. {fix}"
                ) from None
        if error.code is Code.RATE_LIMITED and saved:
            raise PostdeskError(
                error.code,
                f"Your hourly limit has room for {len(saved)} more submissions. "
                "Send that many, or leave `submit` out and submit them later.",
            ) from None
        raise
