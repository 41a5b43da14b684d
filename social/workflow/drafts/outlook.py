"""What would become of the composer's content, told while it is typed. No call to X and no write."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.contract.ids import parse_post_id
from social.contract.policy import Verdict
from social.kernel.fingerprint import repeat_hash
from social.kernel.pricing import estimate
from social.kernel.validation import MAX_TEXT_SIZE, normalise
from social.models import Account, Draft
from social.workflow import spend, verdicts
from social.workflow.authorship import why_not_approve, with_editor
from social.workflow.delivery import claims
from social.workflow.drafts import admission, composing, repeats, timing, writing
from social.workflow.drafts.warnings import Context


@dataclass
class Outlook:
    content: Content  # fit to show, even if it cannot be posted
    cost: Decimal
    warnings: list[str]
    problems: list[str] = field(default_factory=list)  # these stop it from being submitted
    time_problems: list[str] = field(default_factory=list)
    at: datetime | None = None
    verdict: Verdict | None = None  # None while the content is invalid
    twin: Draft | None = None  # has the same content, and is out or on its way
    changed: bool = True
    may_approve: bool = False


def of(actor: Actor, account: Account, work: composing.Composition, draft: Draft | None = None) -> Outlook:
    actor.require(Right.READ_PRIVATE, account.pk)
    content, prices = _presentable(work.content), spend.prices()
    warnings = Context.of([content], prices).warnings(account, content)
    outlook = Outlook(content, estimate(content.parts, prices), warnings)
    with _noting(outlook.time_problems):
        outlook.at = _moment(account, work, draft)
    with _noting(outlook.problems):
        writing.checked(account, work.content)
        outlook.changed = draft is None or work.changes(draft)
        source, turned_down = verdicts.Source.of(actor, draft), bool(draft and draft.turned_down)
        outlook.verdict = verdicts.on_post(source, account, content, outlook.at, turned_down=turned_down)
        if outlook.changed or not (draft and draft.repeat_allowed):
            outlook.twin = repeats.find(account.pk, repeat_hash(content), draft.pk if draft else None)
        admission.check_postable(account, content)
        with _noting(outlook.warnings):
            claims.clear(account, None, content)
    saved = draft or Draft()
    as_saved = Draft(editors=with_editor(saved, actor)) if outlook.changed else saved
    outlook.may_approve = not why_not_approve(actor, account, as_saved)
    return outlook


@contextmanager
def _noting(sentences: list[str]) -> Iterator[None]:
    try:
        yield
    except PostdeskError as error:
        sentences.append(error.message)


def _presentable(content: Content) -> Content:
    """Normalised, without a half-typed target or more text than is ever examined."""
    content = replace(
        content, parts=tuple(replace(part, text=part.text[:MAX_TEXT_SIZE]) for part in content.parts)
    )
    return normalise(replace(content, reply_to=_id_in(content.reply_to), quote_of=_id_in(content.quote_of)))


def _id_in(target: str) -> str:
    with suppress(PostdeskError):
        return parse_post_id(target)
    return ""


def _moment(account: Account, work: composing.Composition, draft: Draft | None) -> datetime | None:
    if work.when == timing.NEXT_SLOT:
        return timing.next_free_slot(account, draft.pk if draft else None)
    if draft and draft.scheduled_for and draft.scheduled_for > timezone.now() and work.keeps_time_of(draft):
        return draft.scheduled_for
    return composing.typed_moment(account, work.when) if work.when else None
