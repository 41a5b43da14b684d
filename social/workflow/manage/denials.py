"""Approved work that a deny rule now matches. A reviewer's approval stands until staff send it back."""

from collections.abc import Collection
from dataclasses import dataclass

from social.contract.actors import Actor, Right, system
from social.contract.policy import Effect
from social.contract.states import WAITING_TO_GO, RequestState, State
from social.kernel.policy import actions_of
from social.models import ActionRequest, Draft, PolicyRule
from social.workflow.action_requests import requesting
from social.workflow.action_requests.moves import locked_request, to_pending
from social.workflow.drafts import review, storage, verdicts
from social.workflow.drafts.moves import locked_draft

_APPROVED = (*WAITING_TO_GO, State.HELD)


@dataclass(frozen=True)
class Matches:
    drafts: list[Draft]
    requests: list[ActionRequest]

    def __len__(self) -> int:
        return len(self.drafts) + len(self.requests)


def matches(rule: PolicyRule) -> Matches:
    if not rule.enabled or rule.effect != Effect.DENY:
        return Matches([], [])
    judge = system("policy")  # the rules of whoever is looking do not apply
    drafts = Draft.objects.filter(state__in=_APPROVED).select_related("account").order_by("due_at", "pk")
    requests = ActionRequest.objects.filter(state=RequestState.APPROVED, immediate=False).order_by("pk")
    return Matches(
        [each for each in drafts.prefetch_related("parts__attachments") if _denies(judge, each, rule.name)],
        [each for each in requests.select_related("account") if requesting.denied_by(judge, each, rule.name)],
    )


def _denies(actor: Actor, draft: Draft, rule: str) -> bool:
    content, sources = draft.content(), verdicts.sources_of(actor, draft)
    facts = verdicts.Facts.of(sources, draft.account, draft.due_at, actions=actions_of(content))
    return facts.denied_by(rule, content)


def send_back(
    actor: Actor, rule: PolicyRule, draft_ids: Collection[int], request_ids: Collection[int]
) -> int:
    """Those of the chosen that the rule still matches wait for review again. Returns how many."""
    actor.require(Right.REVIEW)
    found, moved = matches(rule), 0
    reason = f"{actor.name} sent it back, because a rule now forbids this (rule: {rule.name})"
    for seen in (each for each in found.drafts if each.pk in draft_ids):
        with locked_draft(seen.account_id, seen.pk) as draft:
            if draft.state in _APPROVED:
                review.to_pending(actor, draft, storage.load(draft), reason)
                moved += 1
    for chosen in (each for each in found.requests if each.pk in request_ids):
        with locked_request(chosen.account_id, chosen.pk) as request:
            if request.state == RequestState.APPROVED:
                to_pending(actor, request, reason)
                moved += 1
    return moved
