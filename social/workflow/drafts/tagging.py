"""Tags sort drafts. They are no part of the content, so changing them leaves an approval as it is."""

from collections.abc import Sequence

from django.utils import timezone

from social.contract.actors import Actor
from social.contract.errors import PostdeskError, invalid
from social.contract.plans import MAX_TAG_LENGTH, MAX_TAGS
from social.kernel.plans import cells
from social.models import Draft
from social.workflow.core import audit
from social.workflow.drafts.moves import changing


def cleaned(tags: Sequence[str]) -> tuple[str, ...]:
    """As an import reads them, so that they come back the same from an export."""
    try:
        return cells.tags(list(tags))
    except PostdeskError:
        raise invalid(f"Give a draft at most {MAX_TAGS} tags of up to {MAX_TAG_LENGTH} characters.") from None


def retag(actor: Actor, draft_id: int, tags: Sequence[str], *, step: bool = False) -> Draft:
    """Replaces them, in any state."""
    with changing(actor, draft_id, "tag") as draft:
        lines = Draft.lines_of(cleaned(tags))
        if lines != draft.tag_lines:
            draft.tag_lines, draft.updated_at = lines, timezone.now()
            draft.save(update_fields=["tag_lines", "updated_at"])
            audit.record(actor, "tag", draft, note=", ".join(draft.tags) or "No tags.", step=step)
        return draft
