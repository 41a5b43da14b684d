"""Posting at once, previewing and deleting, which the `twitter` and `publish` toolsets word differently."""

from typing import TYPE_CHECKING

from mcp_bridge.content import IDEMPOTENCY_KEY, ContentReader
from mcp_bridge.presenting import request_outcome
from mcp_bridge.tool import Call, Data
from social.contract.policy import Effect
from social.models import ActionRequest, Draft
from social.workflow.core.addresses import tweet_url

if TYPE_CHECKING:
    from social.workflow.drafts.forecasts import DryRun


def post_now(call: Call, media_lists: str = "thread_media_ids") -> Draft:
    from social.workflow.delivery import immediate

    account = call.account()
    content = ContentReader(call, account).read(media_lists=media_lists)
    return immediate.post_now(call.actor, account, content, idempotency_key=call[IDEMPOTENCY_KEY.name] or "")


def posted(draft: Draft) -> list[Data]:
    return [
        {"id": tweet_id, "text": text, "url": tweet_url(draft.account, draft.pk, tweet_id)}
        for tweet_id, text in draft.parts.values_list("tweet_id", "text")
    ]


def preview(call: Call, media_lists: str = "thread_media_ids") -> "DryRun":
    from social.workflow.drafts import forecasts

    account = call.account_for_dry_run()
    reader = ContentReader(call, account, dry_run=True)
    content = reader.read(media_lists=media_lists)
    return forecasts.dry_run(call.actor, account, content, unknown_media_ids=reader.unknown_media_ids)


def forecast(preview: "DryRun") -> Data:
    return {
        "policy_would_allow": preview.would_go_out,
        "x_client_available": preview.can_reach_x,
        "requires_approval": preview.verdict.effect is Effect.REVIEW,
        "estimated_cost_usd": float(preview.cost),
        "warnings": preview.warnings,
        "policy_rule": preview.verdict.rule,
    }


def delete(call: Call) -> ActionRequest:
    from social.workflow.action_requests import deleting

    return deleting.delete_post(call.actor, call.account(), call["tweet_id"])


def delete_and_report(call: Call) -> Data:
    request = delete(call)
    return request_outcome(request, {"deleted": True, "tweet_id": request.target_post_id})
