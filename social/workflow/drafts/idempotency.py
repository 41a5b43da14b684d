"""Lets an agent repeat a call safely: a key names one draft, or one batch, of one agent on one account."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.errors import invalid
from social.contract.states import State
from social.kernel.fingerprint import approval_hash
from social.models import Draft

MAX_KEY = 200


def check(value: str) -> None:
    if len(value) > MAX_KEY or not value.isprintable():
        raise invalid(f"idempotency_key must be at most {MAX_KEY} printable characters. A UUID will do.")


@dataclass(frozen=True)
class Key:
    value: str = ""
    arguments_hash: str = ""

    @classmethod
    def of(cls, value: str, account_id: int, content: Content, *arguments: object) -> "Key":
        if not value:
            return cls()
        check(value)
        digest = hashlib.sha256(repr((approval_hash(account_id, content), arguments)).encode())
        return cls(value, digest.hexdigest())

    def fields(self) -> dict[str, str]:
        return {"idempotency_key": self.value, "idempotency_hash": self.arguments_hash}

    def earlier_draft(self, actor: Actor, account_id: int) -> Draft | None:
        """The first call's draft, unless that call provably sent nothing. Hold the account's lock."""
        if not self.value:
            return None
        # The last condition lets both databases use the partial index.
        keyed = Draft.objects.filter(
            account_id=account_id,
            author_agent=actor.agent_id,
            idempotency_key=self.value,
            idempotency_key__gt="",
        )
        draft = keyed.select_related("account").first()
        if draft is None:
            return None
        if draft.idempotency_hash != self.arguments_hash:
            raise invalid(
                f"This idempotency_key was used with other arguments, for draft {draft.pk}. "
                "Use a new key for a new post."
            )
        if draft.state == State.FAILED and draft.immediate and not draft.begun:
            keyed.update(idempotency_key="")
            return None
        return draft


def of_batch(keys: Sequence[Key]) -> list[Key]:
    """From the key that each would have alone. The first keeps its value, and all hash the whole batch."""
    value = keys[0].value
    if not value:
        return list(keys)
    whole = hashlib.sha256(repr([key.arguments_hash for key in keys]).encode()).hexdigest()
    stem = hashlib.sha256(value.encode()).hexdigest()
    # No caller's own key has a line break.
    return [Key(f"{stem}\n{index}" if index else value, whole) for index in range(len(keys))]


def of_group(keys: Sequence[Key]) -> list[Key]:
    """From the key that each would have alone. Every account gets one that hashes the whole group."""
    if len(keys) == 1 or not keys[0].value:
        return list(keys)
    whole = hashlib.sha256(repr(sorted(key.arguments_hash for key in keys)).encode()).hexdigest()
    return [Key(key.value, whole) for key in keys]


def earlier_batch(actor: Actor, account_id: int, keys: Sequence[Key]) -> list[Draft]:
    """The first call's drafts, in their order. Hold the account's lock."""
    if keys[0].earlier_draft(actor, account_id) is None:
        return []
    keyed = Draft.objects.filter(
        account_id=account_id,
        author_agent=actor.agent_id,
        idempotency_key__in=[key.value for key in keys],
        idempotency_key__gt="",
    )
    return list(keyed.select_related("account").order_by("pk"))
