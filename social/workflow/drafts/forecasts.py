"""The preflight's findings as a dry run and the composer tell them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.contract.follow_ups import check_terms
from social.contract.policy import Effect, Verdict
from social.kernel.memo import remembering
from social.models import Account, Draft
from social.workflow.core.authorship import why_not_approve, with_editor
from social.workflow.core.glance import glance
from social.workflow.drafts import composing, display, parents, preflight, resolving, timing
from social.workflow.drafts.warnings import link_for_quote


@dataclass(frozen=True)
class DryRun:
    content: Content
    lengths: list[int]
    verdict: Verdict
    cost: Decimal
    warnings: list[str]
    would_go_out: bool  # at once, if posted now
    can_reach_x: bool
    refused: bool = False  # if it were submitted


@dataclass
class Outlook:
    content: Content  # fit to show, even if it cannot be posted
    cost: Decimal
    warnings: list[str]
    problems: list[str] = field(default_factory=list)  # these stop it from being submitted
    time_problems: list[str] = field(default_factory=list)
    at: datetime | None = None
    verdict: Verdict | None = None  # None while the content is invalid
    twin: Draft | None = None  # has the same content, and is out or on its way too close to it
    changed: bool = True
    may_approve: bool = False
    delayed: bool = False  # it could not go out right now, and the warnings say why
    link_for_quote: str = ""  # to offer in place of a quote that X would refuse
    answer: Draft | None = None  # already answers the same mention
    backdated: bool = False  # a saved draft is being given a time that has passed


@remembering()
@glance()
def dry_run(
    actor: Actor,
    account: Account,
    content: Content,
    *,
    when: datetime | None = None,
    in_slot: bool = False,
    unknown_media_ids: Sequence[str] = (),
    review: bool = False,
) -> DryRun:
    """Invalid content is an error. Whatever else would stop the real call is a warning."""
    actor.require(Right.READ_PRIVATE, account.pk)
    if content.after_draft_id:
        check_terms(content)
        if when:
            raise parents.has_no_time_of_its_own(content.after_draft_id)
        when = parents.time_of(account, content)
    found = preflight.check(actor, account, content, when=when, in_slot=in_slot, review=review)
    verdict, unreachable = found.verdict or found.require(), found.unreachable
    stops = [
        f"Media {media_id} was not uploaded through Postdesk, so it cannot be reviewed or posted."
        for media_id in unknown_media_ids
    ]
    if verdict.effect is not Effect.ALLOW:
        outcome = "It would be refused" if verdict.effect is Effect.DENY else "It would wait for review"
        stops.append(f"{outcome}. {verdict.reason}.")
    stops += [error.message for error in (*found.obstacles, *found.delays)]
    notes = [*stops, *([unreachable.message] if unreachable else []), *found.warnings]
    return DryRun(
        content=found.content,
        lengths=[
            display.count(part.text, account.net, found.content.content_warning)
            for part in found.content.parts
        ],
        verdict=verdict,
        cost=found.cost,
        warnings=list(dict.fromkeys(notes)),
        # With no account yet, the question is what a new one would do.
        would_go_out=not (stops or content.after_draft_id) and not (unreachable and account.pk),
        can_reach_x=unreachable is None,
        refused=bool(found.obstacles or unknown_media_ids or verdict.effect is Effect.DENY),
    )


@remembering()
@glance()
def while_composing(
    actor: Actor, account: Account, work: composing.Composition, draft: Draft | None = None
) -> Outlook:
    """What would become of the composer's content if it were submitted."""
    actor.require(Right.READ_PRIVATE, account.pk)
    try:
        at, time_problems = _moment(account, work, draft), []
    except PostdeskError as error:
        at, time_problems = None, [error.message]
    # The page shows a twin beside the box that allows it, and not among the problems.
    in_slot = (
        draft.in_slot
        if draft and work.keeps_time_of(draft)
        else work.in_slot or work.when == timing.NEXT_SLOT
    )
    content = resolving.as_before(draft, work.content) if draft else work.content
    found = preflight.check(actor, account, content, draft, when=at, in_slot=in_slot, allow_repeat=True)
    delays = [] if found.obstacles else [error.message for error in found.delays]
    changed = draft is None or work.changes(draft)
    saved = draft or Draft()
    as_saved = Draft(editors=with_editor(saved, actor)) if changed else saved
    return Outlook(
        found.content,
        found.cost,
        [*found.warnings, *delays],
        problems=[error.message for error in found.obstacles],
        time_problems=time_problems,
        backdated=bool(draft and not work.keeps_time_of(draft) and composing.past_moment(account, work.when)),
        at=at,
        verdict=found.verdict,
        twin=found.twin,
        answer=found.answer,
        changed=changed,
        may_approve=not why_not_approve(actor, account, as_saved),
        delayed=bool(delays),
        link_for_quote=link_for_quote(account, found.content),
    )


def _moment(account: Account, work: composing.Composition, draft: Draft | None) -> datetime | None:
    if work.when == timing.NEXT_SLOT:
        return timing.next_free_slot(account, draft.pk if draft else None)
    if draft and draft.after_draft_id and work.keeps_time_of(draft):
        return draft.scheduled_for
    if draft and draft.awaits_parent:
        raise parents.has_no_time_of_its_own(draft.after_draft_id)
    if draft and draft.scheduled_for and draft.scheduled_for > timezone.now() and work.keeps_time_of(draft):
        return draft.scheduled_for
    return composing.typed_moment(account, work.when) if work.when else None
