"""Creating and editing drafts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db.models import OuterRef, Subquery

from social.contract.actors import Actor, Right
from social.contract.content import Content, PartContent
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.follow_ups import terms_of, without_terms
from social.contract.states import MOVES, State
from social.contract.vetoes import VetoCause
from social.kernel import unfinished
from social.kernel.fingerprint import approval_hash
from social.kernel.memo import remembering
from social.models import Account, Draft, Part
from social.workflow.core import audit
from social.workflow.core.authorship import authored_by, is_author, may_change, with_editor
from social.workflow.core.locks import locked_account
from social.workflow.drafts import (
    follow_ups,
    parents,
    preflight,
    resolving,
    siblings,
    storage,
    tagging,
    timing,
    vetoes,
)
from social.workflow.drafts import review as reviewing
from social.workflow.drafts.idempotency import Key
from social.workflow.drafts.moves import (
    NOT_APPROVED,
    amend,
    cannot,
    changing,
    move,
    publish_if_complete,
    visible_draft,
)


class EditConflict(PostdeskError):
    def __init__(self, draft: Draft) -> None:
        message = (
            f"Someone changed {draft} while you were editing it. Compare the two versions, then save again."
        )
        super().__init__(Code.INVALID_INPUT, message)


@dataclass(frozen=True)
class Prepared:
    """A new draft whose slow work is done."""

    content: Content
    when: timing.When | None
    tags: tuple[str, ...]
    review: bool
    note: str
    key: Key
    found: preflight.Findings | None  # if it is to be submitted


@remembering()
def create(
    actor: Actor,
    account: Account,
    content: Content,
    *,
    when: timing.When | None = None,
    submit: bool = False,
    idempotency_key: str = "",
    finished: bool = True,
    tags: Sequence[str] = (),
    review: bool = False,
    note: str = "",
) -> Draft:
    """If submitting is refused, no draft is left behind. Unless `finished`, it need not be fit to post.

    With `review` it waits for staff whenever it is submitted. The `note` becomes a comment.
    """
    with audit.recording_refusals(actor, "create", account, content):
        new = prepare(
            actor,
            account,
            content,
            when=when,
            submit=submit,
            idempotency_key=idempotency_key,
            finished=finished,
            tags=tags,
            review=review,
            note=note,
        )
        with locked_account(account.pk) as account:
            return new.key.earlier_draft(actor, account.pk) or store(actor, account, new)


def prepare(
    actor: Actor,
    account: Account,
    content: Content,
    *,
    when: timing.When | None,
    submit: bool,
    idempotency_key: str,
    finished: bool = True,
    tags: Sequence[str] = (),
    review: bool = False,
    note: str = "",
) -> Prepared:
    """The first half of `create`, for a verb that is `remembering` and holds no lock yet."""
    actor.require(Right.WRITE, account.pk)
    content, tags = checked(account, content, finished=finished), tagging.cleaned(tags)
    if content.after_draft_id and when:
        raise parents.has_no_time_of_its_own(content.after_draft_id)
    asked = (review, note) if review or note else ()  # left out, so that the hashes of 0.1.0 match
    key = Key.of(idempotency_key, account.pk, content, "draft", when, submit, *asked, *tags)
    content = resolving.resolved(actor, account, content)
    found = preflight.read_ahead(actor, account, content, review=review) if submit else None
    read_ahead(account, content, finished=finished)
    return Prepared(content, when, tags, review, note, key, found)


def store(actor: Actor, account: Account, new: Prepared) -> Draft:
    """The second half, under the account's lock."""
    times = timing.resolve(account, new.when) if new.when else {}
    draft = save(actor, account, new, step=new.found is not None, **times)
    if new.found:
        reviewing.route(actor, draft, reviewing.check(actor, draft, new.found), "submit")
    return draft


def save(actor: Actor, account: Account, new: Prepared, *, step: bool, **fields: Any) -> Draft:
    """Stores it with the time that `fields` give, and does not submit it."""
    fields |= new.key.fields() | {"tag_lines": Draft.lines_of(new.tags)}
    draft, _ = insert(actor, account, new.content, due_at=fields.get("scheduled_for"), **fields)
    why, parameters = "For review by staff." if new.review else "", audit.post_parameters(new.content)
    audit.record(actor, "create", draft, note=why, parameters=parameters, step=step)
    reviewing.hand_in(actor, draft, new.content, review=new.review, note=new.note)
    return draft


def checked(
    account: Account, content: Content, draft: Draft | None = None, *, finished: bool = True
) -> Content:
    """The content as it is stored."""
    try:
        return preflight.checked(account, content, draft)
    except PostdeskError:
        if finished:
            raise
    return unfinished.checked(content, account.net)


def read_ahead(account: Account, content: Content, draft: Draft | None = None, *, finished: bool) -> None:
    """All the slow work of storing it, for a verb that is `remembering`. A refusal comes in its turn."""
    with suppress(PostdeskError):
        content = checked(account, content, draft, finished=finished)
        storage.hashes(account.pk, content)
        vetoes.of_each_post(content)


def resolve_ahead(
    actor: Actor, account: Account, content: Content, draft: Draft | None = None, *, finished: bool = True
) -> Content:
    """The look-ups, for a verb that is `remembering` and will save it under a lock."""
    try:
        content = checked(account, content, draft, finished=finished)
    except PostdeskError:  # the refusal comes in its turn
        return content
    with audit.recording_refusals(actor, "edit" if draft else "create", draft or account):
        return resolving.resolved(actor, account, content, draft)


def insert(actor: Actor, account: Account, content: Content, **fields: Any) -> tuple[Draft, list[Part]]:
    """Writes the rows of checked content. The caller holds the lock and writes the audit row."""
    fields |= authored_by(actor) | storage.content_fields(account.pk, content)
    fields |= follow_ups.attach(account, content)
    draft = Draft.objects.create(account=account, **fields)
    return draft, storage.add_parts((draft, index, part) for index, part in enumerate(content.parts))


@remembering()
def edit(
    actor: Actor,
    draft_id: int,
    content: Content,
    *,
    based_on: str = "",
    reopen: bool = False,
    finished: bool = True,
    new_terms: bool = False,
) -> Draft:
    """New content withdraws the approval and makes it a draft again.

    `based_on` is the `content_hash` that the editor started from. Unchanged content changes nothing,
    unless `reopen` asks for the move to `draft` all the same. The draft keeps its parent, delay, likes and
    repost, unless `new_terms` says that the content's are meant.
    """
    seen = visible_draft(actor, draft_id)
    content = content if new_terms else replace(content, **terms_of(seen))
    if may_change(actor, seen):
        content = resolve_ahead(actor, seen.account, content, seen, finished=finished)
        read_ahead(seen.account, content, seen, finished=finished)
    with changing(actor, draft_id, "edit") as draft:
        content = content if new_terms else replace(content, **terms_of(draft))
        content = checked(draft.account, content, draft, finished=finished)
        unchanged = approval_hash(draft.account_id, content) == draft.content_hash
        if unchanged and (not reopen or draft.state == State.DRAFT):
            return draft
        if based_on and based_on != draft.content_hash and not unchanged:
            raise EditConflict(draft)
        if not is_editable(draft):
            raise cannot(draft, "edited")
        siblings.to_change(actor, draft)
        before = _replace_parts(draft, content)
        changes = (
            storage.content_fields(draft.account_id, content) | NOT_APPROVED | timing.on_reopening(draft)
        )
        changes |= {"not_before": None, "immediate": False, "repeat_allowed": False}
        changes |= follow_ups.attach(draft.account, content, draft)
        changes["editors"] = draft.editors if unchanged else with_editor(draft, actor)
        if not unchanged:
            changes["submitted_content"] = _as_its_agent_left_it(actor, draft, before)
        withdrawn = "The approval is withdrawn." if draft.approved_hash else ""
        if not (draft.begun and publish_if_complete(draft, "Its unsent parts were removed.", **changes)):
            if draft.state == State.DRAFT:
                amend(draft, **changes)
            else:
                move(draft, State.DRAFT, withdrawn, **changes)
        if draft.veto:
            reviewing.keep_for_review(actor, draft, content, VetoCause(draft.veto))
        verb = "reopen" if unchanged else "edit"
        audit.record(actor, verb, draft, note=withdrawn, parameters=audit.post_parameters(content))
        return draft


def _as_its_agent_left_it(actor: Actor, draft: Draft, before: Content) -> dict[str, Any] | None:
    """Kept through reviewers' edits, for the agent to learn from, until it writes again."""
    if draft.author_agent_id is None or is_author(actor, draft):
        return None
    return draft.submitted_content or asdict(before)


def is_editable(draft: Draft) -> bool:
    return draft.state == State.DRAFT or State.DRAFT in MOVES[draft.state]


def copy(actor: Actor, source: Draft, account: Account | None = None) -> Draft:
    """“Use again”: the same content as a new draft."""
    actor.require(Right.READ_PRIVATE, source.account_id)
    return create(actor, account or source.account, without_terms(storage.load(source)))


def _replace_parts(draft: Draft, content: Content) -> Content:
    """Returns what it held before.

    A changed part gets a new row, so that an id arriving late for the old text is never taken for it.
    """
    rows, before = storage.load_parts(draft)
    retargeted = (before.reply_to, before.quote_of) != (content.reply_to, content.quote_of)
    retargeted |= before.after_draft_id != content.after_draft_id
    kept = set()
    for row in rows:
        index = row.index
        same = index < len(content.parts) and _essence(before.parts[index]) == _essence(content.parts[index])
        if same and not (retargeted and index == 0):
            kept.add(index)
        elif row.tweet_id:
            raise invalid(
                f"Part {index + 1} is already on {draft.account.net.label}. Leave it as it is.",
                tweet_index=index,
            )
    replaced = Part.objects.filter(draft=draft).exclude(index__in=kept)
    # What an attempt may have posted stays known without its part.
    its_words = Part.objects.filter(pk=OuterRef("part")).values("words_hash")
    draft.attempts.filter(part__in=replaced).update(words_hash=Subquery(its_words))
    replaced.delete()
    storage.add_parts((draft, index, part) for index, part in enumerate(content.parts) if index not in kept)
    return before


def _essence(part: PartContent) -> PartContent:
    return replace(part, media=tuple(replace(media, media_id="") for media in part.media))
