"""The app's credit balance, which X does not offer to every app."""

from ..auth import NO_OAUTH1
from ..faults import Answer
from ..routing import route


@route("GET", "/2/usage/credits", auth=NO_OAUTH1, base_scopes="")
def balance(x, request):
    if x.credits is None:
        return Answer(404)
    return {"data": {"total_balance": max(x.credits, 0), "prepaid_balance": x.credits, "free_balance": 0}}
