"""One short row a draft, for an agent that looks over many."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Left

from social.contract.times import iso_utc
from social.models import Draft, Part
from social.workflow.drafts.describing import times

EXCERPT = 100


def summarise(drafts: Sequence[Draft]) -> list[dict[str, Any]]:
    """One query for any number, if they come with their accounts."""
    opening = Part.objects.filter(draft=OuterRef("pk"), index=0).values_list(Left("text", EXCERPT + 1))
    rows = Draft.objects.filter(pk__in=[draft.pk for draft in drafts])
    facts = rows.values_list("pk").annotate(opening=Subquery(opening), part_count=Count("parts"))
    found = {pk: (text or "", count) for pk, text, count in facts}
    return [_row(draft, *found.get(draft.pk, ("", 0))) for draft in drafts]


def _row(draft: Draft, text: str, part_count: int) -> dict[str, Any]:
    return {
        "id": draft.pk,
        "state": str(draft.state),
        **({"changes_requested": True} if draft.changes_requested else {}),
        **times("scheduled_for", draft.scheduled_for, draft.account),
        "text": f"{text[:EXCERPT]}…" if text[EXCERPT:] else text,
        "part_count": part_count,
        "tags": draft.tags,
        "updated_at": iso_utc(draft.updated_at),
        **({"after_draft_id": draft.after_draft_id} if draft.after_draft_id else {}),
    }
