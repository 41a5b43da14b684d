"""What the tools for writing drafts and those for reviewing them share."""

from collections.abc import Sequence

from mcp_bridge.presenting import routed
from mcp_bridge.tool import Argument, Call, Data, Kind
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.ids import is_row_id
from social.contract.states import WAITING_TO_GO, State
from social.models import Account, ActionRequest, Draft, Series

DRAFT_ID = Argument("draft_id", Kind.INTEGER, required=True)
PAGING = (Argument("limit", Kind.INTEGER, default=20, minimum=1, maximum=100), Argument("cursor", Kind.ID))

NO_WORKER = "No worker is running, so this will not go out. Ask an administrator to start `serve`."


def listed_account(call: Call) -> Account | None:
    """The account that a list is of. Until one is set up, a list is not narrowed, and not an error."""
    try:
        return call.account_on_record()
    except PostdeskError as error:
        if error.code is not Code.NOT_CONFIGURED:
            raise
        return None


def check_account(call: Call, work: Draft | ActionRequest | Series) -> None:
    """An id needs no `account`, but one that is given must be the right one."""
    from social.workflow.accounts import lookup

    # A change must not rest on a guess at whose the keys are.
    named = lookup.find(call.actor, call.handle) if call["account"] else None
    call.touch(work.account)
    if named and named.pk != work.account_id:
        raise invalid(f"{work} belongs to {work.account}, not {named}. Check the id.")


def named_draft(call: Call, argument: str = DRAFT_ID.name) -> Draft:
    from social.workflow.drafts.moves import visible_draft

    draft = visible_draft(call.actor, call[argument])
    check_account(call, draft)
    return draft


def present_draft(draft: Draft) -> Data:
    from social.workflow.drafts import describing

    return _for_their_writer([draft], [describing.describe(draft)])[0]


def present_with_group(call: Call, draft: Draft) -> Data:
    """With the others of its group that the caller may see, since its `review_token` covers them."""
    from social.workflow.drafts import siblings

    others = [each for each in siblings.visible(call.actor, draft) if each is not draft]
    return present_draft(draft) | ({"siblings": present_drafts(others)} if others else {})


def present_drafts(drafts: Sequence[Draft]) -> list[Data]:
    from social.workflow.drafts import describing

    return _for_their_writer(drafts, describing.describe_all(drafts))


def _for_their_writer(drafts: Sequence[Draft], found: list[Data]) -> list[Data]:
    from social.workflow.core.heartbeat import worker_health
    from social.workflow.drafts import review, siblings

    unattended = any(draft.state in WAITING_TO_GO for draft in drafts) and not worker_health().alive
    groups = siblings.by_group(drafts)
    for draft, described in zip(drafts, found, strict=True):
        described["review_token"] = review.token_among(draft, groups.get(draft.group, ()))
        if unattended and draft.state in WAITING_TO_GO:
            described["warnings"].append(NO_WORKER)
        if draft.state == State.PENDING:
            described.update(routed(draft))
    return found


def before_id(call: Call) -> int | None:
    cursor = call["cursor"]
    if cursor and not is_row_id(cursor):
        raise invalid("That is not a cursor. Pass the `next_cursor` of the page before, or leave it out.")
    return int(cursor) if cursor else None


def next_cursor(last_id: int | None) -> str | None:
    return None if last_id is None else str(last_id)
