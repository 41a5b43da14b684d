"""Accounts: their health, their settings and their weekly slots."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest

from social.admin.acting import actor_of
from social.admin.setup.base import EditsOnlyForm, SetupAdmin
from social.admin.setup.long_select import LongSelect
from social.admin.setup.money import Meter, credit_facts
from social.admin.setup.server_forms import FORMS
from social.contract.auth import AuthMode
from social.contract.features import features_within
from social.contract.media import megabytes
from social.contract.networks import Can
from social.contract.prices import dollars
from social.models import Account, Slot
from social.workflow.gateway import environment, spend
from social.workflow.manage import configuration, connecting, connection_check, consent, joining, upgrading
from social.workflow.results import spend_report

if TYPE_CHECKING:
    TabularInline = admin.TabularInline[Slot, Account]
else:
    TabularInline = admin.TabularInline

_SIGN_IN = {
    AuthMode.OAUTH2: "OAuth 2.0",
    AuthMode.OAUTH1: "OAuth 1.0a keys from the environment",
    AuthMode.APP_ONLY: "App-only token, for public reads",
    AuthMode.TOKEN: "A token, stored encrypted",
    AuthMode.SANDBOX: "None: nothing reaches {}",
    AuthMode.NONE: "None",
}


@dataclass(frozen=True)
class Health:
    """An account as its card shows it."""

    account: Account

    @property
    def status(self) -> dict[str, str]:
        account = self.account
        statuses = (
            (account.archived, "Archived", "cancelled"),
            (account.auth_mode == AuthMode.NONE, "Disconnected", "failed"),
            (account.paused_at, "Paused", "held"),
            (True, "Active", "published"),
        )
        return next({"label": label, "state": state} for applies, label, state in statuses if applies)

    @property
    def sign_in(self) -> str:
        return _SIGN_IN[AuthMode(self.account.auth_mode)].format(self.account.net.label)

    @property
    def posts(self) -> bool:
        return self.account.auth_mode != AuthMode.APP_ONLY

    @property
    def can_pause(self) -> bool:
        return self.posts and not self.account.archived and self.account.auth_mode != AuthMode.NONE

    @property
    def connect_label(self) -> str:
        if not consent.can_connect(self.account):
            return ""
        return "Upgrade to OAuth 2.0" if self.account.auth_mode == AuthMode.OAUTH1 else "Reconnect"

    @property
    def can_disconnect(self) -> bool:
        return connecting.can_disconnect(self.account)

    @property
    def can_check(self) -> bool:
        return connection_check.can_check(self.account)

    @property
    def check_cost(self) -> str:
        return dollars(connection_check.estimate(self.account)) if self.can_check else ""

    @property
    def has_plan(self) -> bool:
        return self.account.net.can(Can.X_API)

    @property
    def limits(self) -> list[tuple[str, str]]:
        """Where staff do not set them."""
        net = self.account.net
        most = net.limits
        facts = [
            ("Length", f"{most.length:,} characters"),
            ("Images", f"{most.images} a post, made to fit {megabytes(most.image_bytes)}"),
            ("Alt text", f"{most.alt_text:,} characters"),
            ("Video", megabytes(most.video_bytes)),
            ("Polls", f"Up to {most.poll_options} options" if net.can(Can.POLL) else "Not offered"),
            ("Quotes", "Offered" if net.can(Can.QUOTE) else "Not offered"),
        ]
        return [] if self.has_plan else facts

    @property
    def meter(self) -> Meter:
        return Meter(spend.account_budget(self.account))


@cache
def _zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


class AccountForm(EditsOnlyForm):
    blank_label = "Not set"
    time_zone = forms.ChoiceField(
        widget=LongSelect,
        help_text="Slots and rules' hours follow it. Drafts that are already scheduled keep their moment.",
        error_messages={"invalid_choice": "That is not a time zone. Choose one such as Europe/Berlin."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(field := self.fields.get("time_zone"), forms.ChoiceField):
            field.choices = [(name, name) for name in sorted(_zone_names() | {self.instance.time_zone})]
        if "fetch_results" in self.fields and not self.instance.net.priced:
            self.fields["fetch_results"].help_text = "Likes, reposts and replies. Reading them costs nothing."

    class Meta:
        labels = {"max_video_megabytes": "Largest video (MB)", "max_video_seconds": "Longest video (seconds)"}
        help_texts = {"max_length": "X refuses longer posts from an account without Premium."}


class SlotInline(TabularInline):
    model = Slot
    extra = 0
    verbose_name_plural = "Weekly slots, in the account's time zone"
    formfield_overrides = {models.TimeField: {"widget": forms.TimeInput({"type": "time"}, format="%H:%M")}}


class AccountAdmin(SetupAdmin):
    form = AccountForm
    change_list_template = "desk/setup/accounts.html"
    change_form_template = "desk/setup/account.html"
    intro = "Where posts go out, and on what terms."
    deletable = False
    ordering = ["archived", "id"]
    fieldsets = [
        ("Review", {"fields": ["review_mode", "staff_only", "second_person"]}),
        ("For writers", {"fields": ["brief"]}),
        ("Limits", {"fields": ["monthly_budget", "daily_limit"]}),
        ("Posting", {"fields": ["time_zone", "max_length", "max_video_megabytes", "max_video_seconds"]}),
        ("Plan with X", {"fields": ["tier", "owns_app", "fetch_results"]}),
        ("Archive", {"fields": ["archived"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # an account comes from connecting, from keys, or as a sandbox

    def get_fieldsets(self, request: HttpRequest, obj: Account | None = None) -> Any:
        if obj and not Health(obj).posts:
            return [("Settings", {"fields": ["monthly_budget", "tier", "archived"]})]
        if obj and not Health(obj).has_plan:
            return [
                ("Review", {"fields": ["review_mode", "staff_only", "second_person"]}),
                ("For writers", {"fields": ["brief"]}),
                ("Posting", {"fields": ["time_zone", "daily_limit", "fetch_results"]}),
                ("Archive", {"fields": ["archived"]}),
            ]
        if obj and not obj.uses_x_api:
            return self.fieldsets
        sections: list[Any] = list(self.fieldsets or ())
        sections.insert(-1, ("Unconfirmed posts", {"fields": ["send_once_more"]}))
        return sections

    def get_inlines(self, request: HttpRequest, obj: Account | None) -> list[Any]:
        return [SlotInline] if obj and Health(obj).posts else []

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        for slots in formsets:
            slots.save(commit=False)
            moved = [slot for slot, _ in slots.changed_objects]
            configuration.save_slots(actor_of(request), slots.deleted_objects, moved, slots.new_objects)

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        cards = [Health(account) for account in self.get_queryset(request)]
        paused = [bool(card.account.paused_at) for card in cards if card.can_pause]
        return {"cards": cards, "any_running": not all(paused), "any_paused": any(paused)}

    def row_context(self, request: HttpRequest, row: Account) -> dict[str, Any]:
        account = Account.objects.get(pk=row.pk)  # an invalid form has written its values on `row`
        scopes = sorted(account.scopes.values_list("scope", flat=True))
        context = {"health": Health(account), "scopes": scopes, "features": features_within(scopes)}
        context |= {"can_upgrade": upgrading.can_upgrade(account), "oauth1_ends": environment.OAUTH1_ENDS}
        if account.auth_mode == AuthMode.TOKEN and (form := FORMS.get(account.network)):
            context |= {
                "optional_secret": form.optional_secret,
                "keeps_secret": joining.keeps_secret(account),
            }
        if account.net.priced and request.user.has_perm("social.view_draft"):
            report = spend_report.report(actor_of(request), account)
            context["credits"] = credit_facts(report.balance)
            context["spenders"] = [(each.name, dollars(each.usd)) for each in report.by_agent[:5]]
        return context
