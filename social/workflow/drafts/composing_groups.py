"""Saving what the composer holds for one account or several: all of it, or nothing."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.states import WAITING_TO_GO, State
from social.contract.times import as_typed
from social.kernel.memo import remembering
from social.models import Account, Draft, SavedForm
from social.workflow.core import audit
from social.workflow.drafts import composing, groups, review, siblings, storage, writing
from social.workflow.drafts.composing import Composition, Step
from social.workflow.drafts.moves import changing, locked_accounts, visible_draft

# The first account's time is the group's.
Works = dict[Account, Composition]


@dataclass
class Saved:
    drafts: list[Draft]
    kept: list[Draft] = field(default_factory=list)  # copies of the versions that were saved over


def edited_together(actor: Actor, draft: Draft) -> list[Draft]:
    """It first, then its group, less those that have gone out, stopped or been cancelled alone."""
    if siblings.is_on_its_own(draft) or not writing.is_editable(draft):
        return [draft]
    others = [
        each
        for each in siblings.visible(actor, draft)
        if each.pk != draft.pk
        and writing.is_editable(each)
        and not siblings.is_on_its_own(each)
        and (each.state != State.CANCELLED or draft.state == State.CANCELLED)
    ]
    return [draft, *others]


def saved_forms(actor: Actor, accounts: Collection[Account], form_token: str) -> dict[int, SavedForm]:
    """By account: what this form has made for these accounts, and for the rest of their group."""
    made = [form.draft for each in accounts if (form := composing.saved_form(actor, each, form_token))]
    # One that was taken out of the group since is cancelled, and no longer leads to the rest.
    drafts = (
        siblings.visible(actor, min(made, key=lambda each: each.state == State.CANCELLED)) if made else []
    )
    forms = {each.account_id: composing.saved_form(actor, each.account, form_token) for each in drafts}
    return {account_id: form for account_id, form in forms.items() if form}


@remembering()
def create(actor: Actor, works: Works, step: Step, form_token: str = "") -> Saved:
    """As `composing.create`: one form makes one group, whichever accounts are ticked the next time."""
    first = next(iter(works))
    forms = saved_forms(actor, works, form_token)
    if len(works) == 1 and not any(form.draft.group for form in forms.values()):
        return Saved([composing.create(actor, first, works[first], step, form_token)])
    earlier = next((form.draft for form in forms.values()), None)
    asked = [(account.pk, work.content, work.when) for account, work in works.items()]
    request_hash = hashlib.sha256(ascii((asked, step.value)).encode()).hexdigest()
    with audit.recording_refusals(actor, "create", first):
        members = _read_ahead(actor, works, step, earlier)
        others = [each.account_id for each in siblings.of(earlier)] if earlier else []
        with locked_accounts([*(account.pk for account in works), *forms, *others]):
            forms = saved_forms(actor, works, form_token)
            if not forms:
                drafts = groups.create(actor, members, finished=step is not Step.SAVE)
                saved = Saved(_go_on(actor, drafts, works, step))
            elif all(form.request_hash == request_hash for form in forms.values()):
                return Saved([form.draft for form in forms.values()])
            else:
                saved = _update_again(actor, works, step, forms)
            for draft in saved.drafts:
                composing.remember_form(actor, draft, form_token, request_hash)
            return saved


def _update_again(actor: Actor, works: Works, step: Step, forms: dict[int, SavedForm]) -> Saved:
    works = {
        account: replace(work, based_on=form.based_on, when_was=form.when_was)
        if (form := forms.get(account.pk))
        else work
        for account, work in works.items()
    }
    unticked = {pk: form.based_on for pk, form in forms.items() if pk not in [each.pk for each in works]}
    SavedForm.objects.filter(pk__in=[forms[pk].pk for pk in unticked]).delete()
    named = next(forms[account.pk] for account in works if account.pk in forms)
    return _update(actor, named.draft_id, works, step, unticked)


@remembering()
def update(actor: Actor, draft_id: int, works: Works, step: Step, unticked: dict[int, str]) -> Saved:
    """`unticked` has the accounts to take out of the group, each with the `content_hash` that was seen."""
    seen = visible_draft(actor, draft_id)
    if len(works) == len(edited_together(actor, seen)) == 1:
        draft, kept = composing.update(actor, draft_id, works[seen.account], step)
        return Saved([draft], [kept] if kept else [])
    with audit.recording_refusals(actor, "edit", seen):
        _read_ahead(actor, works, step, seen)
    return _update(actor, draft_id, works, step, unticked)


def _read_ahead(actor: Actor, works: Works, step: Step, draft: Draft | None) -> list[groups.Member]:
    groups.check_accounts(actor, list(works))
    members = [groups.Member(account, work.content) for account, work in works.items()]
    return groups.read_ahead(actor, members, draft, finished=step is not Step.SAVE)


def _update(actor: Actor, draft_id: int, works: Works, step: Step, unticked: dict[int, str]) -> Saved:
    with changing(actor, draft_id, "edit", also=[account.pk for account in works]) as draft:
        siblings.to_change(actor, draft)
        stored = {each.account: each for each in siblings.visible(actor, draft)}
        together = edited_together(actor, draft)
        leaving = [each for each in together if each.account not in works]
        if any(unticked.get(each.account_id) != each.content_hash for each in leaving):
            raise writing.EditConflict(draft)
        kept = []
        for account, work in works.items():
            if (old := stored.get(account)) is None and not work.based_on:
                continue
            if old is None or not work.based_on:  # it has left, or joined, since the page was opened
                raise writing.EditConflict(draft)
            if old in together:
                with siblings.naming(account, among=len(works)):
                    kept.append(composing.rewrite(actor, old, work, step)[1])
            elif work.changes(old):
                raise invalid(f"{old}, for {account}, is {old.state} by now. Untick it to save the others.")
        if leaving or works.keys() - stored.keys():
            _regroup(actor, draft, works, leaving)
        named = next(each for each in together if each not in leaving)
        now = {each.account: each for each in edited_together(actor, visible_draft(actor, named.pk))}
        drafts = _go_on(actor, [now[account] for account in works if account in now], works, step)
        return Saved(drafts, list(filter(None, kept)))


def _regroup(actor: Actor, draft: Draft, works: Works, leaving: Sequence[Draft]) -> None:
    contents = {account: work.content for account, work in works.items()}
    stored = siblings.visible(actor, visible_draft(actor, draft.pk))
    contents |= {each.account: storage.load(each) for each in stored if each not in leaving}
    groups.edit(actor, draft.pk, [groups.Member(*each) for each in contents.items()], finished=False)


def _go_on(actor: Actor, drafts: list[Draft], works: Works, step: Step) -> list[Draft]:
    """The verbs that submit, approve and schedule cover the group, so each is called once."""
    for draft in drafts:
        if works[draft.account].allow_repeat and (step is not Step.SAVE or draft.state != State.DRAFT):
            review.check(actor, draft, None, allow_repeat=True)
    work = works[drafts[0].account]
    if step is not Step.PUBLISH_NOW and not work.keeps_time_of(drafts[0]):
        is_past = step is Step.SAVE and composing.past_moment(drafts[0].account, work.when)
        for draft in drafts if is_past or not work.when else drafts[:1]:  # neither of those is scheduling
            composing.retime(actor, draft, works[draft.account], step)
    drafts = _as_they_stand(actor, drafts)
    if step is not Step.SAVE:
        named = min(drafts, key=lambda each: (each.state != State.DRAFT, each.state in WAITING_TO_GO))
        its_time = as_typed(named.scheduled_for, named.account.zone)
        composing.go_on(actor, named, Composition(works[named.account].content, its_time), step, None)
    review.keep_together(_as_they_stand(actor, drafts[:1])[0])
    return _as_they_stand(actor, drafts)


def _as_they_stand(actor: Actor, drafts: list[Draft]) -> list[Draft]:
    return [visible_draft(actor, each.pk) for each in drafts]
