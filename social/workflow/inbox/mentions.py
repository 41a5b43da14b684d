"""The stored mentions: listing, dismissing and forgetting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.ids import is_row_id
from social.contract.inbox import MentionState
from social.contract.networks import Can
from social.contract.states import State
from social.contract.times import iso_local, iso_utc
from social.models import Account, Draft, InboxMention, SeenPost
from social.workflow.core import audit
from social.workflow.core.locks import locked_account
from social.workflow.drafts import answers

KEEP = timedelta(days=30)


@dataclass(frozen=True)
class Entry:
    mention: InboxMention
    text: str | None  # None once a post of X's has been forgotten
    answer: Draft | None

    @property
    def state(self) -> MentionState:
        if self.answer:
            return MentionState.ANSWERED
        return MentionState.DISMISSED if self.mention.dismissed_at else MentionState.OPEN

    @property
    def url(self) -> str:
        return self.mention.account.net.link_to(self.mention.post_id, self.mention.author_handle)

    def as_data(self) -> dict[str, Any]:
        mention, account, answer = self.mention, self.mention.account, self.answer
        return {
            "id": str(mention.pk),
            "state": self.state.value,
            "account": account.handle,
            "network": account.network,
            "sandbox": account.is_sandbox,
            "tweet_id": mention.post_id,
            "url": self.url or None,
            "author_username": mention.author_handle,
            "text": self.text,
            "content_warning": mention.content_warning,
            "visibility": mention.visibility or "public",
            "media_count": mention.media_count,
            "created_at": iso_utc(mention.posted_at),
            "created_at_local": iso_local(mention.posted_at, account.time_zone),
            "draft": answer and {"id": answer.pk, "state": answer.state, "author": answer.author},
            "dismissed_by": mention.dismissed_by or None,
            "reply_with": {"account": account.handle} | reply_fields(mention),
        }


def reply_fields(mention: InboxMention) -> dict[str, str]:
    """What a reply starts from. Where a post has an audience, it reaches only those whom its text names."""
    fields = {"reply_to": mention.post_id}
    if mention.account.net.can(Can.VISIBILITY):
        fields["text"] = mention.author_handle and f"@{mention.author_handle} "
        fields["visibility"] = mention.visibility
    return {name: value for name, value in fields.items() if value}


def listed(actor: Actor, accounts: Sequence[Account], state: MentionState) -> QuerySet[InboxMention]:
    """Newest first."""
    return _of(actor, accounts).filter(_in_state(state)).order_by("-posted_at", "-pk")


def older_than(rows: QuerySet[InboxMention], last: InboxMention) -> QuerySet[InboxMention]:
    """Unlike an offset, this skips nothing when mentions are answered between two pages."""
    return rows.filter(Q(posted_at__lt=last.posted_at) | Q(posted_at=last.posted_at, pk__lt=last.pk))


def counts(actor: Actor, accounts: Sequence[Account]) -> dict[str, int]:
    """Looking for each mention's answer is the slow part, so it is done once.

    As a filter inside one aggregate, it would make PostgreSQL read every draft for each mention.
    """
    rows, figures = _of(actor, accounts), {"all": Count("pk"), "dismissed": Count("dismissed_at")}
    every = rows.aggregate(**figures)
    answered = rows.filter(_in_state(MentionState.ANSWERED)).aggregate(**figures)
    dismissed = every["dismissed"] - answered["dismissed"]
    return {
        MentionState.OPEN.value: every["all"] - answered["all"] - dismissed,
        MentionState.ANSWERED.value: answered["all"],
        MentionState.DISMISSED.value: dismissed,
    }


def entries(mentions: Sequence[InboxMention]) -> list[Entry]:
    """Two queries for any number of mentions, whose accounts are loaded."""
    replies = answers.standing().filter(reply_to__in={each.post_id for each in mentions})
    # Of several answers, one that was submitted says more than one that was only saved.
    by_rank = sorted(replies, key=lambda draft: (draft.state == State.DRAFT, draft.pk), reverse=True)
    drafts = {(draft.account_id, draft.reply_to): draft for draft in by_rank}
    seen = SeenPost.objects.filter(post_id__in={each.post_id for each in mentions if each.text is None})
    texts = {(post.post_id, post.realm): post.text for post in seen}
    return [
        Entry(
            each,
            texts.get((each.post_id, each.account.realm)) if each.text is None else each.text,
            drafts.get((each.account_id, each.post_id)),
        )
        for each in mentions
    ]


def find(actor: Actor, mention_id: str) -> InboxMention:
    actor.require(Right.READ_PRIVATE)
    rows = InboxMention.objects.filter(account__archived=False).select_related("account")
    mention = rows.filter(pk=int(mention_id)).first() if is_row_id(mention_id) else None
    if mention is None or not actor.may_use(mention.account_id):
        raise _gone()
    return mention


def replied_to(actor: Actor, account: Account, post_id: str) -> Entry | None:
    """For showing a mention beside the reply that is being written."""
    rows = _of(actor, [account]).filter(post_id=post_id).select_related("account")
    return entries(list(rows))[0] if account.net.is_post_id(post_id) and rows else None


def dismiss(actor: Actor, mention_id: str, *, undo: bool = False) -> Entry:
    """Doing either twice changes nothing."""
    verb, seen = "reopen_mention" if undo else "dismiss_mention", find(actor, mention_id)
    with audit.recording_refusals(actor, verb, seen), locked_account(seen.account_id):
        actor.require(Right.WRITE, seen.account_id)
        (entry,) = entries([find(actor, mention_id)])
        mention = entry.mention
        if entry.answer and not undo:
            raise invalid(f"{entry.answer} answers this mention. To leave it unanswered, cancel that draft.")
        if undo == bool(mention.dismissed_at):
            mention.dismissed_at, mention.dismissed_by = (None, "") if undo else (timezone.now(), actor.label)
            mention.save(update_fields=["dismissed_at", "dismissed_by"])
            audit.record(actor, verb, mention, note=f"Post {mention.post_id}")
        return entry


def forget_old() -> None:
    """A mention with an unsent reply stays without its words, so that the reply is still checked."""
    old = InboxMention.objects.filter(fetched_at__lt=timezone.now() - KEEP)
    old.exclude(Exists(_answers().filter(begun=False))).delete()
    old.exclude(text=None).update(text=None, content_warning="")


def _of(actor: Actor, accounts: Sequence[Account]) -> QuerySet[InboxMention]:
    for account in accounts:
        actor.require(Right.READ_PRIVATE, account.pk)
    return InboxMention.objects.filter(account__in=accounts)


def _answers() -> QuerySet[Draft]:
    replies = answers.standing().filter(reply_to__gt="")  # which spares PostgreSQL all the other drafts
    return replies.filter(account=OuterRef("account"), reply_to=OuterRef("post_id"))


def _in_state(state: MentionState) -> Q:
    answered = Q(Exists(_answers()))
    if state is MentionState.ANSWERED:
        return answered
    return ~answered & Q(dismissed_at__isnull=state is MentionState.OPEN)


def _gone() -> PostdeskError:
    return PostdeskError(
        Code.NOT_FOUND,
        f"The inbox has no such mention. Give the mention's own id, not its post's. Mentions are kept for "
        f"{KEEP.days} days.",
    )
