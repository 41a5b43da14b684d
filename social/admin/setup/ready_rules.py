"""Rules that one press adds."""

from django.contrib import messages
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import report_recheck
from social.contract.errors import invalid
from social.contract.policy import Action, Effect
from social.models import PolicyRule
from social.workflow.manage import configuration

_READY = {
    "mentions": {"name": "Review mentions", "mentions": "*"},
    "links": {"name": "Review links", "link_domains": "*"},
}
_LATE = 1000  # well after the priority that a new rule starts with


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    with showing_errors(request):
        fields = _READY.get(request.POST.get("rule", ""))
        if fields is None:
            raise invalid("There is no such ready-made rule. Reload the page and press one of its buttons.")
        if there := PolicyRule.objects.filter(name=fields["name"]).first():
            advice = "" if there.enabled else " It is off: open it to turn it on."
            messages.info(request, f"“{there}” is already among the rules.{advice}")
        else:
            # It goes last: the first match decides, so ahead of a rule that denies it would soften that one.
            last = PolicyRule.objects.aggregate(last=Max("priority", default=_LATE))["last"]
            rule = PolicyRule(effect=Effect.REVIEW, action=Action.POST, priority=max(last, _LATE), **fields)
            moved = configuration.save(actor_of(request), rule)
            messages.success(request, f"“{rule}” is added. Your other rules are tried before it.")
            report_recheck(request, moved)
    return redirect("admin:social_policyrule_changelist")
