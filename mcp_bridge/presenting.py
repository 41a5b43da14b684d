"""Changes that may wait for review, as tools report them."""

from mcp_bridge.tool import Data
from social.contract.states import RequestState
from social.models import ActionRequest, Draft
from social.workflow.core.addresses import review_url


def routed(work: Draft | ActionRequest) -> Data:
    key, model = ("draft_id", "draft") if isinstance(work, Draft) else ("request_id", "actionrequest")
    return {
        "routed_to_approval": True,
        key: work.pk,
        "state": str(work.state),
        "reason": work.reason,
        "review_url": review_url(model, work.pk),
    }


def request_outcome(request: ActionRequest, done: Data | None = None) -> Data:
    """For what `requesting.request` returned: `done` (else X's own `data`), or that the change waits."""
    from social.workflow.action_requests.describing import consequences

    if request.state != RequestState.DONE:
        return routed(request) | consequences(request)
    answer = (request.result or {}).get("data") if done is None else done
    data = answer if isinstance(answer, dict) else {"result": answer}
    return {**data, "request_id": request.pk, **consequences(request)}
