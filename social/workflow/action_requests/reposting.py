"""Reposting a post as it is, and undoing that, on any network."""

from social.contract.actors import Actor, Right
from social.contract.catalogue.writes import WRITES
from social.contract.endpoints import REPOST, UNDO_REPOST
from social.contract.policy import Action
from social.contract.records import Call
from social.models import Account, ActionRequest
from social.workflow.action_requests import building
from social.workflow.action_requests.requesting import Change, request
from social.workflow.reads import queries

_X_ROWS = {row.endpoint.method: row for row in WRITES if row.action is Action.REPOST}


def repost(actor: Actor, account: Account, link: str, *, undo: bool = False) -> ActionRequest:
    endpoint = UNDO_REPOST if undo else REPOST
    if account.uses_x_api:
        return building.change(actor, account, _X_ROWS[endpoint.method], {"tweet_id": link})
    actor.require(Right.WRITE, account.pk)
    post_id = queries.named_post(actor, account, link)
    summary = f"Undo {account}'s repost of post {post_id}" if undo else f"Repost post {post_id} as {account}"
    call = Call(endpoint.method, f"repost of {post_id}")
    return request(actor, account, Change(Action.REPOST, endpoint, call, summary, post_id))
