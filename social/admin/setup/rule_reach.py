"""Says in plain words what a rule will do, while it is being written."""

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from social.admin.planning import whole_number
from social.contract.policy import Action, Effect
from social.contract.terms import split_terms
from social.models import Account, Agent

_COVERED = {
    Action.POST: "posts and threads, including replies to strangers and quotes of their posts",
    Action.REPLY: "replies, including replies to strangers",
    Action.QUOTE: "quotes of anyone's posts",
    Action.DELETE: "deletes of any of the account's posts",
    Action.BOOKMARK: "bookmarks",
    Action.REPOST: "reposts",
    Action.LIKE: "likes",
    Action.FOLLOW: "follows and unfollows",
    Action.LIST: "changes to lists",
    Action.MUTE: "mutes",
    Action.HIDE_REPLY: "hiding replies",
}
_WITH_TEXT = {Action.POST, Action.REPLY, Action.QUOTE, Action.LIST}


@require_POST
def reach(request: HttpRequest) -> HttpResponse:
    """For the rule's form as it stands, finished or not. It saves nothing."""
    typed = request.POST
    action, words = typed.get("action", ""), split_terms(typed.get("words", ""))
    domains, handles = (
        typed.get(name, "").replace(",", " ").split() for name in ("link_domains", "mentions")
    )
    actions = [
        each for each in _COVERED if each == action or not (action or each in (Action.REPLY, Action.QUOTE))
    ]
    if words or domains or handles:
        actions = [each for each in actions if each in _WITH_TEXT]
    start, end = typed.get("from_hour"), typed.get("until_hour")
    context = {
        "allows": typed.get("effect") == Effect.ALLOW,
        "enabled": "enabled" in typed,
        "covered": [_COVERED[each] for each in actions],
        "any_action": not action,
        "raw": action == Action.RAW,
        "agent": Agent.objects.filter(pk=whole_number(typed.get("agent", ""))).first(),
        "account": Account.objects.filter(pk=whole_number(typed.get("account", ""))).first(),
        "hours": (start or end) and f"from {start or 0}:00 until {end or 24}:00",
        "words": words,
        "domains": domains,
        "handles": handles,
    }
    return TemplateResponse(request, "desk/setup/rule_reach.html", context)
