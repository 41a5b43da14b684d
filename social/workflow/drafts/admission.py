"""The checks on the way from `draft` towards X, and the two places where they lead."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from social.contract.actors import Actor, ActorKind, Right
from social.contract.content import Content
from social.contract.endpoints import CREATE_POST, UPLOAD_IMAGE
from social.contract.errors import forbidden, invalid
from social.contract.policy import Effect, Verdict
from social.contract.states import STOPPED, Approval, State
from social.kernel.validation import validate
from social.models import Account, Agent, Draft
from social.workflow import alerts, audit, verdicts
from social.workflow.actors import check_hourly_limit
from social.workflow.drafts import repeats, storage, timing
from social.workflow.drafts.moves import NOT_APPROVED, amend, move
from social.workflow.gateway import access
from social.workflow.media.limits import check_videos

POLICY = "policy"


def check_postable(account: Account, content: Content) -> None:
    """Whatever would stop it at sending time is said now."""
    has_media = any(part.media for part in content.parts)
    for endpoint in (CREATE_POST, UPLOAD_IMAGE) if has_media else (CREATE_POST,):
        if error := access.obstacle(account, endpoint):
            raise error
    check_videos(account, content)
    if account.daily_limit and len(content.parts) > account.daily_limit:
        raise invalid(
            f"The thread has {len(content.parts)} parts, and {account} may post {account.daily_limit} a day. "
            "Shorten it, or ask an administrator to raise the daily limit."
        )


def admit(actor: Actor, draft: Draft, content: Content, *, allow_repeat: bool = False) -> Verdict:
    validate(content, draft.account.max_length)
    check_postable(draft.account, content)
    if draft.begun and draft.parts.filter(deleted_at__isnull=False).exists():
        raise invalid(f"A posted part of {draft} was deleted, so the rest cannot follow. Write a new draft.")
    if allow_repeat:
        if not (actor.is_staff and actor.may(Right.WRITE)):
            raise forbidden("Only staff may allow a repeat.")
        amend(draft, repeat_allowed=True)
    if not draft.repeat_allowed:
        # A stopped draft may have been written anew and posted, however long ago.
        since = draft.created_at if draft.state in STOPPED else None
        repeats.check(draft.account_id, draft.repeat_hash, draft.pk, since)
    verdict = judge(actor, draft, content)
    verdicts.refuse_if_denied(verdict)
    return verdict


def judge(actor: Actor, draft: Draft, content: Content, when: datetime | None = None) -> Verdict:
    """The rules of every agent that wrote, changed or now handles it apply, and the strictest decides."""
    sources = [verdicts.Source.of(actor, draft), *([verdicts.Source.of(actor)] if actor.is_agent else [])]
    editors = (key.partition(":") for key in draft.editors)
    others = {int(pk) for kind, _, pk in editors if kind == ActorKind.AGENT} - {s.agent_id for s in sources}
    if others:
        sources += [verdicts.Source(row.pk, row.always_review) for row in Agent.objects.filter(pk__in=others)]
    when = when or draft.scheduled_for
    found = (
        verdicts.on_post(source, draft.account, content, when, turned_down=draft.turned_down)
        for source in dict.fromkeys(sources)
    )
    return max(found, key=lambda verdict: list(Effect).index(verdict.effect))


def submit(actor: Actor, draft: Draft, content: Content, verb: str, *, allow_repeat: bool = False) -> None:
    """To `scheduled` or to `pending`, as policy says."""
    verdict = admit(actor, draft, content, allow_repeat=allow_repeat)
    check_hourly_limit(actor)
    if verdict.effect is Effect.ALLOW:
        to_scheduled(draft, content, verdict.reason, reviewer=None)
        audit.record(actor, verb, draft, note=verdict.reason, parameters=audit.post_parameters(content))
    else:
        to_pending(actor, draft, content, verdict.reason, verb)


def approval_fields(content_hash: str, content: Content, reviewer: Actor | None) -> dict[str, Any]:
    return {
        "approved_hash": content_hash,
        "approved_by": reviewer.label if reviewer else POLICY,
        "approved_content": asdict(content),
        "reviewed": reviewer is not None,
    }


def to_scheduled(draft: Draft, content: Content, reason: str, *, reviewer: Actor | None) -> None:
    changes = storage.content_fields(draft.account_id, content) | timing.on_approval(draft, content)
    changes |= approval_fields(changes["content_hash"], content, reviewer)
    move(draft, State.SCHEDULED, reason, **changes)


def to_pending(actor: Actor, draft: Draft, content: Content, reason: str, verb: str) -> None:
    changes = {"not_before": None, "immediate": False}
    move(draft, State.PENDING, reason, **NOT_APPROVED | changes)
    audit.record(
        actor,
        verb,
        draft,
        note=reason,
        status=audit.Status.PENDING,
        approval=Approval.PENDING,
        parameters=audit.post_parameters(content),
    )
    alerts.about(alerts.Kind.REVIEW, draft, "is waiting for review")
