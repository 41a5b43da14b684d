"""Policy rules, sensitive terms, and “Try a text”."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.text import Truncator

from social.admin.acting import actor_of, showing_errors
from social.admin.choosers import name_networks
from social.admin.planning import whole_number
from social.admin.setup.base import EditsOnlyForm, SetupAdmin, badge
from social.admin.site import site
from social.contract.actors import Profile
from social.contract.auth import AuthMode
from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.contract.ids import quoted
from social.contract.networks import parse_any_handle
from social.contract.policy import Effect
from social.contract.prices import dollars
from social.contract.terms import one_a_line, rule_words, split_terms
from social.models import Account, Agent, PolicyRule, SensitiveTerm
from social.workflow.accounts import lookup
from social.workflow.core.actors import agent_actor
from social.workflow.drafts import forecasts
from social.workflow.manage import denials

_DOMAIN = re.compile(r"\*|(\*\.)?[\w-]+(\.[\w-]+)*")
_ACCOUNTS = Account.for_posting().order_by(Case(When(auth_mode=AuthMode.SANDBOX, then=1), default=0), "id")
_EFFECTS = {
    Effect.ALLOW: ("Allow", "published"),
    Effect.REVIEW: ("Require review", "pending"),
    Effect.DENY: ("Deny", "failed"),
}
_LISTING = 'Commas separate words and phrases. Put one that holds a comma in double quotes: "yes, please".'
_OUTCOMES = {Effect.ALLOW: "Needs no review", Effect.REVIEW: "Waits for review", Effect.DENY: "Refused"}


class RuleForm(EditsOnlyForm):
    """Refuses a condition that could never match: a rule that silently does nothing is worse than none."""

    blank_label = "Any"

    def clean_link_domains(self) -> str:
        text: str = self.cleaned_data["link_domains"]
        for domain in text.replace(",", " ").split():
            if not _DOMAIN.fullmatch(domain):
                raise forms.ValidationError(f"{quoted(domain)} is not a domain. Write it as example.com.")
        return text

    def clean_mentions(self) -> str:
        text: str = self.cleaned_data["mentions"]
        try:
            for handle in set(text.replace(",", " ").split()) - {"*"}:
                parse_any_handle(handle)
        except PostdeskError as error:
            raise forms.ValidationError(error.message) from None
        return text

    def clean(self) -> None:
        super().clean()
        words = self.cleaned_data.get("words", "")
        if rule_words(words, self.cleaned_data.get("effect", "")) != split_terms(words):
            # Store what the page has said that the rule matches.
            self.cleaned_data["words"] = one_a_line(words)
            self.changed_data.append("words")
        if (self.cleaned_data.get("from_hour") or 0) == self.cleaned_data.get("until_hour"):
            self.add_error("until_hour", "Choose two different hours, or leave both empty for any time.")

    class Meta:
        widgets = {name: forms.Textarea({"rows": 3}) for name in ("words", "link_domains", "mentions")}
        help_texts = {
            "effect": "Allow never lifts review mode all, sensitive content or an agent's “always review”.",
            "action": "Post covers replies and quotes too. Any also covers deletes, follows and the rest.",
            "words": f"Any of them matches. {_LISTING}",
        }


class TermForm(EditsOnlyForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if field := self.fields.get("term"):
            del field.widget.attrs["maxlength"]  # a browser would cut a pasted list short without a word

    class Meta:
        help_texts = {"term": f"A post with any of them waits for a reviewer. {_LISTING}"}


class TrialForm(forms.Form):
    text = forms.CharField(widget=forms.Textarea({"rows": 3, "dir": "auto"}), strip=False)
    account = name_networks(forms.ModelChoiceField(_ACCOUNTS, required=False, empty_label=None))
    agent = forms.ModelChoiceField(
        Agent.objects.all(), label="Written by", required=False, empty_label="Staff"
    )
    hour = forms.TypedChoiceField(
        label="Going out",
        choices=[("", "Now"), *((hour, f"At {hour:02}:00") for hour in range(24))],
        coerce=int,
        empty_value=None,
        required=False,
    )
    reply_to = forms.CharField(label="In reply to (link or id)", required=False)


class RuleAdmin(SetupAdmin):
    form = RuleForm
    change_form_template = "desk/setup/rule.html"
    change_list_template = "desk/setup/rules.html"
    intro = "The first rule that matches decides. With no match, the account's review mode does."
    list_display = ["name", "priority", "conditions", "outcome"]
    list_select_related = ["agent", "account"]
    sortable_by = ()
    fieldsets = [
        (None, {"fields": ["name", "effect", "priority", "enabled"]}),
        (
            "When",
            {
                "description": "Every condition that you fill in must hold. With none, it always matches.",
                "fields": [
                    *("action", "agent", "account", "words", "link_domains", "mentions"),
                    *("from_hour", "until_hour"),
                ],
            },
        ),
    ]

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        return {"trial": TrialForm()}

    def response_add(
        self, request: HttpRequest, obj: PolicyRule, post_url_continue: Any = None
    ) -> HttpResponse:
        return _to_matches(request, obj, super().response_add(request, obj, post_url_continue))

    def response_change(self, request: HttpRequest, obj: PolicyRule) -> HttpResponse:
        return _to_matches(request, obj, super().response_change(request, obj))

    @admin.display(description="When")
    def conditions(self, rule: PolicyRule) -> str:
        timed = rule.from_hour is not None or rule.until_hour is not None
        until = 24 if rule.until_hour is None else rule.until_hour
        conditions = {
            "action": rule.action.replace("_", " ") or (rule.effect == Effect.ALLOW and "any"),
            "by": rule.agent,
            "on": rule.account,
            "says": " or ".join(f"“{word}”" for word in rule_words(rule.words, rule.effect)),
            "links to": rule.link_domains,
            "mentions": rule.mentions,
            "from": timed and f"{rule.from_hour or 0:02}:00 until {until:02}:00",
        }
        said = [
            f"{name} {Truncator(', '.join(str(value).splitlines())).chars(60)}"
            for name, value in conditions.items()
            if value
        ]
        return " · ".join(said) or "always"

    @admin.display(description="Then")
    def outcome(self, rule: PolicyRule) -> str:
        return badge(*_EFFECTS[Effect(rule.effect)]) if rule.enabled else badge("Off", "cancelled")


class TermAdmin(SetupAdmin):
    intro = "A post that holds one of these words or phrases always waits for a reviewer."
    form = TermForm
    list_display = ["term", "read_as"]
    search_fields = ["term"]

    @admin.display(description="Matches")
    def read_as(self, row: SensitiveTerm) -> str:
        return " or ".join(f"“{term}”" for term in split_terms(row.term))


def _to_matches(request: HttpRequest, rule: PolicyRule, usual: HttpResponse) -> HttpResponse:
    shown = request.user.has_perm("social.approve_draft") and denials.matches(rule)
    return redirect("admin:rule_matches", rule.pk) if shown else usual


def rule_matches(request: HttpRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(PolicyRule, pk=rule_id)
    if request.method == "POST":
        drafts, requests = (
            set(map(whole_number, request.POST.getlist(name))) for name in ("draft", "request")
        )
        with showing_errors(request):
            moved = denials.send_back(actor_of(request), rule, drafts, requests)
            level = messages.SUCCESS if moved else messages.WARNING
            messages.add_message(request, level, f"{moved} went back to review.")
        return redirect(request.path)
    title = f"Approved work that “{rule}” matches"
    return site.render(request, "desk/setup/rule_matches.html", title, matches=denials.matches(rule))


def try_text(request: HttpRequest) -> HttpResponse:
    form, context = TrialForm(request.POST if request.method == "POST" else None), {}
    if form.is_valid():
        try:
            context = _try(request, **form.cleaned_data)
        except PostdeskError as error:
            form.add_error(None, error.message)
    return site.render(request, "desk/setup/try.html", "Try a text", trial=form, **context)


def _try(
    request: HttpRequest,
    text: str,
    account: Account | None,
    agent: Agent | None,
    hour: int | None,
    reply_to: str,
) -> dict[str, Any]:
    actor = agent_actor(agent, Profile.WRITE) if agent else actor_of(request)
    account = account or lookup.for_dry_run(actor)
    content = replace(Content.of(text), reply_to=account.net.parse_post_id(reply_to) if reply_to else "")
    preview = forecasts.dry_run(actor, account, content, when=None if hour is None else _next(hour, account))
    verdict = preview.verdict
    return {
        "verdict": verdict,
        "outcome": badge(_OUTCOMES[verdict.effect], _EFFECTS[verdict.effect][1]),
        "rule": PolicyRule.objects.filter(name=verdict.rule).first(),
        "cost": dollars(preview.cost) if account.net.priced else "",
        "warnings": [warning for warning in preview.warnings if verdict.reason not in warning],
    }


def _next(hour: int, account: Account) -> datetime:
    """Two days on, if the clocks skip that hour tomorrow."""
    coming = (timezone.now() + timedelta(hours=ahead) for ahead in range(49))
    return next(moment for moment in coming if moment.astimezone(account.zone).hour == hour)
