"""Reposting a post as it is, and undoing that, on any network."""

from social.contract.actors import Actor, Right
from social.contract.catalogue.writes import WRITES
from social.contract.endpoints import REPOST, UNDO_REPOST
from social.contract.policy import Action
from social.contract.records import Call
from social.kernel.arguments import checked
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
    return request(actor, account, _off_x(account, post_id, undo=undo))


def of_own_post(account: Account, post_id: str) -> Change:
    """The same change as `repost` asks for. It calls nobody: an account that has posted knows its id."""
    if account.uses_x_api:
        row = _X_ROWS[REPOST.method]
        return building.of_row(account, row, checked(row, {"tweet_id": post_id}), account.x_user_id)
    return _off_x(account, post_id, undo=False)


def _off_x(account: Account, post_id: str, *, undo: bool) -> Change:
    endpoint = UNDO_REPOST if undo else REPOST
    summary = f"Undo {account}'s repost of post {post_id}" if undo else f"Repost post {post_id} as {account}"
    call = Call(endpoint.method, f"repost of {post_id}")
    return Change(Action.REPOST, endpoint, call, summary, post_id)
