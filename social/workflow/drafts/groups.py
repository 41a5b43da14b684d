"""Writing once for several accounts: one ordinary draft for each, all saved or none.

Submitting, approving and moving any of them covers the group; `siblings` says how.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.errors import invalid
from social.contract.states import MOVES, TURNED_DOWN, State
from social.kernel.memo import remembering
from social.models import Account, Draft
from social.workflow.core import audit, cancellation
from social.workflow.core.authorship import may_change, with_editor
from social.workflow.drafts import forecasts, idempotency, parents, siblings, tagging, timing, writing
from social.workflow.drafts import review as reviewing
from social.workflow.drafts.moves import amend, cannot, changing, locked_accounts, visible_draft

MAX_ACCOUNTS = 20


@dataclass(frozen=True)
class Member:
    account: Account
    content: Content


def new_name() -> str:
    return secrets.token_hex(16)


def check_count(count: int) -> None:
    if not 0 < count <= MAX_ACCOUNTS:
        raise invalid(f"Give 1 to {MAX_ACCOUNTS} accounts, not {count:,}.")


def check_accounts(actor: Actor, accounts: Sequence[Account], right: Right = Right.WRITE) -> None:
    check_count(len(accounts))
    for index, account in enumerate(accounts):
        actor.require(right, account.pk)
        if account.pk in [each.pk for each in accounts[:index]]:
            raise invalid(f"{account} is named twice. Give each account once.")


@remembering()
def create(
    actor: Actor,
    members: Sequence[Member],
    *,
    when: timing.When | None = None,
    submit: bool = False,
    idempotency_key: str = "",
    finished: bool = True,
    tags: Sequence[str] = (),
    review: bool = False,
    note: str = "",
) -> list[Draft]:
    """As `writing.create`, in the members' order. A time without an offset is in the first account's zone."""
    accounts, size = [each.account for each in members], len(members)
    with audit.recording_refusals(actor, "create", next(iter(accounts), None)):
        check_accounts(actor, accounts)
        if size > 1 and any(each.content.after_draft_id for each in members):
            raise parents.is_for_one_account()
        idempotency.check(idempotency_key)
        tags, prepared = tagging.cleaned(tags), []
        for member in members:
            with siblings.naming(member.account, among=size):
                prepared.append(
                    writing.prepare(
                        actor,
                        member.account,
                        member.content,
                        when=when,
                        submit=submit,
                        idempotency_key=idempotency_key,
                        finished=finished,
                        tags=tags,
                        review=review,
                        note=note,
                    )
                )
        keys = idempotency.of_group([new.key for new in prepared])
        cancellation.check()
        with locked_accounts(account.pk for account in accounts) as fresh:
            accounts = [fresh[account.pk] for account in accounts]
            earlier = [key.earlier_draft(actor, each.pk) for key, each in zip(keys, accounts, strict=True)]
            if any(earlier):
                return list(filter(None, earlier))
            times = timing.resolve_for_all(accounts, when) if when else [{}] * size
            group, drafts = new_name() if size > 1 else "", []
            for account, new, key, fields in zip(accounts, prepared, keys, times, strict=True):
                step = submit or account is not accounts[-1]
                with siblings.naming(account, among=size):
                    drafts.append(
                        writing.save(actor, account, replace(new, key=key), step=step, group=group, **fields)
                    )
            if submit:
                reviewing.route_all(actor, drafts, [new.found for new in prepared])
            return drafts


@remembering()
def edit(
    actor: Actor,
    draft_id: int,
    members: Sequence[Member],
    *,
    based_on: Mapping[int, str] | None = None,
    reopen: bool = False,
    finished: bool = True,
) -> list[Draft]:
    """Makes the draft's group, which may be the draft alone, hold just these members, in their order.

    Each is edited as by `writing.edit`. A new account gets a draft, and the draft of one that is left out is
    cancelled and leaves the group. `based_on` has the `content_hash` that the editor saw, by account id.
    """
    seen, size = visible_draft(actor, draft_id), len(members)
    with audit.recording_refusals(actor, "edit", seen):
        check_accounts(actor, [each.account for each in members])
    if may_change(actor, seen):
        members = read_ahead(actor, members, seen, finished=finished)
    with changing(actor, draft_id, "edit", also=[each.account.pk for each in members]) as draft:
        siblings.to_change(actor, draft)
        stored = {each.account_id: each for each in siblings.visible(actor, draft)}
        if based_on is not None and based_on.keys() != stored.keys():
            raise writing.EditConflict(draft)
        drafts = []
        for member in members:
            with siblings.naming(member.account, among=size):
                if old := stored.pop(member.account.pk, None):
                    started = (based_on or {}).get(old.account_id, "")
                    new = writing.edit(
                        actor, old.pk, member.content, based_on=started, reopen=reopen, finished=finished
                    )
                else:
                    new = _add(actor, draft, member, finished=finished)
                drafts.append(new)
        for left_out in stored.values():
            if based_on and based_on[left_out.account_id] != left_out.content_hash:
                raise writing.EditConflict(left_out)
            _remove(actor, left_out)
        group = (draft.group or new_name()) if size > 1 else ""
        for each in drafts:
            if each.group != group:
                amend(each, group=group)
        reviewing.keep_together(drafts[0], drafts)
        return drafts


def read_ahead(
    actor: Actor, members: Sequence[Member], draft: Draft | None = None, *, finished: bool = True
) -> list[Member]:
    """The look-ups and the slow reading, for a verb that is `remembering` and holds no lock yet."""
    stored, ready = {each.account_id: each for each in siblings.visible(actor, draft)} if draft else {}, []
    for member in members:
        account, old = member.account, stored.get(member.account.pk)
        with siblings.naming(account, among=len(members)):
            content = writing.resolve_ahead(actor, account, member.content, old, finished=finished)
        writing.read_ahead(account, content, old, finished=finished)
        ready.append(Member(account, content))
    return ready


def _add(actor: Actor, draft: Draft, member: Member, *, finished: bool) -> Draft:
    """Its words came from the group, so it has the group's writers, and what reviewers said of it."""
    if draft.after_draft_id:
        raise parents.is_for_one_account()
    content = writing.checked(member.account, member.content, finished=finished)
    added, _ = writing.insert(actor, member.account, content)
    shared = ("author", "author_user_id", "author_agent_id", "veto", "turned_down", "tag_lines")
    fields = {name: getattr(draft, name) for name in (*shared, "scheduled_for", "past_time")}
    amend(added, editors=with_editor(draft, actor), **fields)
    audit.record(actor, "create", added, note=f"With {draft}.", parameters=audit.post_parameters(content))
    return added


def _remove(actor: Actor, draft: Draft) -> None:
    if draft.state not in TURNED_DOWN:
        if State.CANCELLED not in MOVES[draft.state] or draft.state == State.UNCONFIRMED:
            raise cannot(draft, "taken out of its group")
        draft = reviewing.cancel(actor, draft.pk)
    amend(draft, group="")
    audit.record(actor, "ungroup", draft, step=True)


@remembering()
def dry_run(
    actor: Actor,
    members: Sequence[Member],
    *,
    when: timing.When | None = None,
    review: bool = False,
    unknown_media_ids: Sequence[str] = (),
) -> list[forecasts.DryRun]:
    """What submitting them together would do. No call to a network and no write."""
    accounts = [each.account for each in members]
    check_accounts(actor, accounts, Right.READ_PRIVATE)
    times, runs = timing.resolve_for_all(accounts, when) if when else [{}] * len(members), []
    for member, fields in zip(members, times, strict=True):
        with siblings.naming(member.account, among=len(members)):
            runs.append(
                forecasts.dry_run(
                    actor,
                    member.account,
                    member.content,
                    when=fields.get("scheduled_for"),
                    in_slot=fields.get("in_slot", False),
                    review=review,
                    unknown_media_ids=unknown_media_ids,
                )
            )
    refused = [f"{account}" for account, run in zip(accounts, runs, strict=True) if run.refused]
    for index, verdict in enumerate(siblings.as_one([run.verdict for run in runs])):
        run, stops = runs[index], []
        if verdict != run.verdict:
            stops.append(f"It would wait for review. {verdict.reason}.")
        if refused and not run.refused:
            stops.append(f"None would be saved, since the one for {refused[0]} would be refused.")
        if stops:
            runs[index] = replace(run, verdict=verdict, would_go_out=False, warnings=stops + run.warnings)
    return runs
