"""Agents: their limits, their HTTP token, and the configuration that a client needs."""

import json
import sys
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.timesince import timesince
from django.views.decorators.http import require_POST

import social
from social.admin.acting import actor_of, showing_errors
from social.admin.setup.base import EditsOnlyForm, SetupAdmin, badge
from social.admin.setup.money import Meter
from social.admin.site import site
from social.contract.auth import AuthMode
from social.contract.prices import dollars
from social.contract.toolsets import DEFAULT_TOOLSETS, DESK, TOOLSETS, parse_toolsets
from social.models import Agent, Connection
from social.workflow.accounts import agents, connections
from social.workflow.core.addresses import public_url
from social.workflow.gateway import spend
from social.workflow.manage import configuration

PROFILES = [
    ("readonly", "readonly: public reads"),
    ("api-readonly", "api-readonly: also drafts, spend and dry runs"),
    ("write", "write: also posting and its own drafts"),
    ("admin", "admin: also review and anyone's drafts"),
]
_VERSION_LENGTH = 8


class AgentForm(EditsOnlyForm):
    profile = forms.ChoiceField(
        choices=[("", "Not set: its --profile flag decides (write over HTTP)"), *PROFILES],
        required=False,
        help_text="The most it may do.",
    )
    toolsets = forms.MultipleChoiceField(
        choices=[(name, name) for name in TOOLSETS],
        widget=forms.CheckboxSelectMultiple({"class": "checks"}),
        required=False,
        help_text=f"With none ticked, its --toolsets flag decides, or else: {', '.join(DEFAULT_TOOLSETS)}.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["toolsets"] = list(parse_toolsets(self.instance.toolsets))
        if not self.instance.pk:
            self.initial.setdefault("profile", "write")
            self.initial["toolsets"] = [DESK]

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("all_accounts") and self.cleaned_data.get("accounts"):
            self.add_error(
                "accounts", "Untick “May use every account” to limit it to these, or untick these."
            )

    class Meta:
        widgets = {"accounts": forms.CheckboxSelectMultiple({"class": "checks"})}
        help_texts = {
            "name": "What its --agent flag says. It cannot be changed later.",
            "disabled": "Refuses its next call, and ends its connections. "
            "What it scheduled without a reviewer goes back to review.",
        }


class AgentAdmin(SetupAdmin):
    form = AgentForm
    change_form_template = "desk/setup/agent.html"
    intro = "Who may call over MCP, and how much. A change binds a connection that is already open."
    deletable = False
    list_display = ["name", "status", "highest_profile", "allowed", "spent", "seen"]
    fieldsets = [
        ("Access", {"fields": ["name", "profile", "toolsets", "all_accounts", "accounts", "disabled"]}),
        ("Limits", {"fields": ["monthly_budget", "hourly_limit", "always_review"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("accounts")

    def get_readonly_fields(self, request: HttpRequest, obj: Agent | None = None) -> list[str]:
        # Under its old name, a renamed agent would come back as a new one with no limits.
        return ["name"] if obj else []

    def row_context(self, request: HttpRequest, row: Agent) -> dict[str, Any]:
        agent = Agent.objects.get(pk=row.pk)
        return {
            "agent": agent,
            "last_seen": self.seen(agent),
            "meter": Meter(spend.agent_budget(agent, sandbox=False)),
            "sandbox_spent": dollars(sandbox_spent)
            if (sandbox_spent := spend.agent_budget(agent, sandbox=True).spent)
            else "",
            "stdio_configuration": _stdio_configuration(agent),
            **_http_configurations(),
            "token_version": agent.token_hash[:_VERSION_LENGTH],
            "mcp_url": public_url("/mcp"),
            "connections": connections.of(agent),
        }

    @admin.display(description="Status")
    def status(self, agent: Agent) -> str:
        if agent.disabled:
            return badge("Disabled", "cancelled")
        return badge("Always reviewed", "pending") if agent.always_review else badge("Active", "published")

    @admin.display(description="Profile")
    def highest_profile(self, agent: Agent) -> str:
        return agent.profile or "As it asks"

    @admin.display(description="Accounts")
    def allowed(self, agent: Agent) -> str:
        return accounts_of(agent)

    @admin.display(description="This month")
    def spent(self, agent: Agent) -> str:
        meter = Meter(spend.agent_budget(agent, sandbox=False))
        return f"{meter.spent} of {meter.limit}" if meter.limit else meter.spent

    @admin.display(description="Last seen", ordering="last_seen")
    def seen(self, agent: Agent) -> str:
        if agent.last_seen is None:
            return "Never"
        recent = timezone.now() - agent.last_seen < agents.SEEN_EVERY
        return "Just now" if recent else f"{timesince(agent.last_seen, depth=1)} ago"


def accounts_of(agent: Agent) -> str:
    if agent.all_accounts:
        return "All"
    named = [str(each) for each in agent.accounts.all() if each.auth_mode != AuthMode.APP_ONLY]
    return ", ".join(named) or "None"


@require_POST
def issue_token(request: HttpRequest, agent_id: int) -> HttpResponse:
    agent = get_object_or_404(Agent, pk=agent_id)
    version = agent.token_hash[:_VERSION_LENGTH]
    # Reloading the page that shows a token must not end that token.
    if request.POST.get("replaces", version) != version:
        messages.warning(request, "A token is shown only once, and it still works. If it is lost, rotate it.")
    else:
        with showing_errors(request):
            token = agents.issue_token(actor_of(request), agent.name)
            shown = {"agent": agent, "token": token, **_http_configurations()}
            return site.render(request, "desk/setup/token.html", f"New token for {agent}", **shown)
    return redirect("admin:social_agent_change", agent_id)


@require_POST
def revoke_token(request: HttpRequest, agent_id: int) -> HttpResponse:
    agent = get_object_or_404(Agent, pk=agent_id)
    with showing_errors(request):
        configuration.revoke_token(actor_of(request), agent)
        messages.success(request, f"The token of {agent} no longer works.")
    return redirect("admin:social_agent_change", agent_id)


@require_POST
def end_connection(request: HttpRequest, agent_id: int, connection_id: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=connection_id, agent=agent_id)
    with showing_errors(request):
        connections.end(actor_of(request), connection)
        messages.success(request, f"The connection of {connection} has ended.")
    return redirect("admin:social_agent_change", agent_id)


def _stdio_configuration(agent: Agent) -> str:
    manage = Path(social.__file__).resolve().parents[1] / "manage.py"
    program = (
        [sys.executable, str(manage)]
        if manage.is_file()
        else [str(Path(sys.executable).with_name("postdesk"))]
    )
    flags = ["--agent", agent.name, *(["--profile", agent.profile] if agent.profile else [])]
    env = {"POSTDESK_DATA_DIR": str(settings.POSTDESK_DATA_DIR)}
    return _as_json({"command": program[0], "args": [*program[1:], "run_mcp", *flags], "env": env})


def _http_configurations() -> dict[str, str]:
    """These files get committed, so they name a variable. Each client has its own way to write one."""

    def server(variable: str) -> dict[str, Any]:
        return {"url": public_url("/mcp"), "headers": {"Authorization": f"Bearer {variable}"}}

    return {
        "claude_configuration": _as_json({"type": "http", **server("${POSTDESK_TOKEN}")}),
        "cursor_configuration": _as_json(server("${env:POSTDESK_TOKEN}")),
    }


def _as_json(server: dict[str, Any]) -> str:
    """One line for each of the server's keys."""
    lines = ",\n".join(f"      {json.dumps(key)}: {json.dumps(value)}" for key, value in server.items())
    return f'{{\n  "mcpServers": {{\n    "postdesk": {{\n{lines}\n    }}\n  }}\n}}'
