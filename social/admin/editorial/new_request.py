"""The page on which staff ask to repost a post, undo that, or delete one, on any network."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from social.admin.acting import actor_of
from social.admin.site import site
from social.contract.actors import Actor
from social.contract.errors import PostdeskError, invalid
from social.models import Account, ActionRequest
from social.workflow.accounts import lookup
from social.workflow.action_requests import deleting, reposting

_CHANGES: dict[str, tuple[str, Callable[[Actor, Account, str], ActionRequest]]] = {
    "repost": ("Repost it", reposting.repost),
    "undo_repost": ("Undo the repost", partial(reposting.repost, undo=True)),
    "delete": ("Delete it for good", deleting.delete_post),
}


def new_request(request: HttpRequest) -> HttpResponse:
    actor, problem = actor_of(request), ""
    accounts = {str(each.pk): each for each in sorted(lookup.usable_by(actor), key=lookup.preference)}
    typed = {name: request.POST.get(name, "") for name in ("account", "link", "change")}
    if request.method == "POST":
        try:
            if typed["account"] not in accounts or typed["change"] not in _CHANGES:
                raise invalid("Choose an account, and what to do with the post.")
            _, verb = _CHANGES[typed["change"]]
            made = verb(actor, accounts[typed["account"]], typed["link"])
        except PostdeskError as error:
            problem = error.message
        else:
            return redirect("admin:social_actionrequest_change", made.pk)
    changes = {name: label for name, (label, _) in _CHANGES.items()}
    context = {"accounts": accounts, "changes": changes, "typed": typed, "problem": problem}
    return site.render(request, "desk/new_request.html", "Repost or delete a post", **context)
