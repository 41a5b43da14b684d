"""The page on which an administrator lets an MCP client in, as an agent."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.views.decorators.clickjacking import xframe_options_deny
from django.views.decorators.http import require_http_methods

from social.admin.acting import actor_of
from social.admin.setup.agents import PROFILES, AgentForm, accounts_of
from social.admin.site import site
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import is_row_id
from social.models import Account, Agent
from social.workflow.manage.oauth_clients import consenting, protocol
from social.workflow.manage.oauth_clients.consenting import Ask

NEW = "new"


class NewAgentForm(AgentForm):
    profile = forms.ChoiceField(choices=PROFILES)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["always_review"] = True
        self.fields["toolsets"].required = True
        accounts = self.fields["accounts"]
        assert isinstance(accounts, forms.ModelMultipleChoiceField)
        accounts.queryset = Account.for_posting()

    def validate_unique(self) -> None:
        """The workflow does, since it can tell a taken name from a second press."""

    class Meta(AgentForm.Meta):
        model = Agent
        fields = [
            "name",
            "profile",
            "toolsets",
            "all_accounts",
            "accounts",
            "monthly_budget",
            "always_review",
        ]


@require_http_methods(["GET", "POST"])
@xframe_options_deny
def consent(request: HttpRequest) -> HttpResponse:
    """The form is sent to the same address, so the client's request is checked again with the answer."""
    issuer, query = protocol.issuer_at(request.get_host()), request.GET.urlencode()
    try:
        ask = consenting.read(actor_of(request), issuer, query, may_fetch=request.method == "GET")
    except PostdeskError as error:
        return _refused(request, error)
    if ask.refusal:  # not redirected: anyone can register an address, and send a faulty request
        back = ask.way_back(error=ask.refusal.error, error_description=ask.refusal.message)
        return _refused(request, ask.refusal, ask=ask, way_back=back)
    if "deny" in request.POST:
        return _to_client(ask.way_back(error="access_denied"))
    chosen, problem = request.POST.get("agent", NEW), ""
    form = NewAgentForm(initial={"name": consenting.free_name(ask)})
    if "allow" in request.POST:
        try:
            if chosen != NEW:
                return _to_client(consenting.allow(actor_of(request), ask, _existing(chosen)))
            if (form := NewAgentForm(request.POST)).is_valid():
                accounts = form.cleaned_data["accounts"]
                return _to_client(consenting.allow(actor_of(request), ask, form.instance, accounts))
        except PostdeskError as error:
            problem = error.message
    return _page(request, ask, form, chosen, problem)


def _existing(chosen: str) -> Agent:
    if is_row_id(chosen) and (agent := Agent.objects.filter(pk=chosen).first()):
        return agent
    raise invalid("Choose an agent from the list.")


def _page(request: HttpRequest, ask: Ask, form: NewAgentForm, chosen: str, problem: str) -> HttpResponse:
    enabled = Agent.objects.filter(disabled=False).prefetch_related("accounts")
    agents = [(agent, accounts_of(agent), str(agent.pk) == chosen) for agent in enabled]
    is_new = not any(is_chosen for *_, is_chosen in agents)
    shown = {"ask": ask, "form": form, "agents": agents, "is_new": is_new, "problem": problem}
    response = site.render(request, "desk/setup/client_consent.html", "Connect a client", **shown)
    response["Content-Security-Policy"] = "frame-ancestors 'none'"
    return response


def _refused(request: HttpRequest, error: PostdeskError, **shown: Any) -> HttpResponse:
    title = "The client cannot connect"
    response = site.render(request, "desk/setup/client_refused.html", title, problem=error.message, **shown)
    response.status_code = 400
    return response


def _to_client(address: str) -> HttpResponse:
    """Django's own redirect refuses the scheme of a desktop app."""
    return HttpResponse(status=302, headers={"Location": address})
