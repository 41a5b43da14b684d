"""Results: how the published posts of one account, or of all, did. Opening the page calls no network."""

from dataclasses import dataclass
from datetime import time
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from social.admin import report_tables
from social.admin.acting import actor_of, showing_errors
from social.admin.charts import Point, bar_chart
from social.admin.site import site
from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.prices import dollars
from social.contract.results import DEFAULT_DAYS, MAX_DAYS, METRICS
from social.models import Account, Slot
from social.workflow.accounts import lookup
from social.workflow.manage import configuration
from social.workflow.results import fetching, hours, report
from social.workflow.results.summary import Summary, period_start, summarise
from social.workflow.results.tally import metrics_of

_PERIODS = (7, DEFAULT_DAYS, MAX_DAYS)
_DAY_TICKS = 4
_HOURS_A_TICK = 6
_WEEK = {f"{weekday}-{hour}": (weekday, time(hour)) for weekday in range(7) for hour in range(24)}


class AgreedCostForm(forms.Form):
    usd = forms.DecimalField(min_value=Decimal(0))


@dataclass(frozen=True)
class Tab:
    key: str
    accounts: list[Account]
    label: str = ""  # of several accounts together

    @property
    def account(self) -> Account | None:
        return None if self.label else self.accounts[0]


@dataclass(frozen=True)
class View:
    """What the address asks for. Whatever in it makes no sense gets its default."""

    tabs: list[Tab]
    tab: Tab
    days: int

    @classmethod
    def of(cls, actor: Actor, asked: QueryDict) -> "View | None":
        accounts = sorted(lookup.usable_by(actor), key=lookup.preference)
        if not accounts:
            return None
        real, sandboxes = report.apart(accounts)
        single = [Tab(str(each.pk), [each]) for each in accounts]
        every = Tab("all", real or sandboxes, "All accounts" if real else "All sandboxes")
        tabs = [every, *single] if every.accounts[1:] else single[:]
        if real and sandboxes[1:]:
            tabs.append(Tab("sandboxes", sandboxes, "All sandboxes"))
        tab = next((each for each in tabs if each.key == asked.get("account")), single[0])
        days = next((each for each in _PERIODS if str(each) == asked.get("days")), DEFAULT_DAYS)
        return cls(tabs, tab, days)


@require_http_methods(["GET", "POST"])
def results(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if not (view := View.of(actor, request.GET)):
        return site.render(request, "desk/results/page.html", "Results")
    account, days = view.tab.account, view.days
    if request.method == "POST":
        with showing_errors(request):
            if account is None:
                raise invalid("Figures are fetched for one account at a time. Choose one.")
            _fetch(request, account, days)
        return redirect(request.get_full_path())
    context: dict[str, Any] = {"view": view, "account": account, "periods": _PERIODS, "days": days}
    with showing_errors(request):
        compared = report.compare(actor, view.tab.accounts, days)
        context |= {"report": compared, "tables": report_tables.tables(compared), "metrics": METRICS}
        if account:
            context |= _of_one(actor, account, days, request.GET.get("metric", ""))
    return site.render(request, "desk/results/page.html", "Results", **context)


@require_GET
def download(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    with showing_errors(request):
        if view := View.of(actor, request.GET):
            body = report_tables.as_csv(report.compare(actor, view.tab.accounts, view.days))
            name = f"postdesk-results-{view.days}-days-{timezone.now():%Y-%m-%d}.csv"
            headers = {"Content-Disposition": f'attachment; filename="{name}"'}
            return HttpResponse(body, content_type="text/csv; charset=utf-8", headers=headers)
    return redirect("admin:results")


@require_POST
def add_slots(request: HttpRequest, account_id: int) -> HttpResponse:
    """Those that the page showed, even if the figures have changed since."""
    actor, asked = actor_of(request), dict.fromkeys(request.POST.getlist("slot"))
    account = next((each for each in lookup.usable_by(actor) if each.pk == account_id), None)
    with showing_errors(request):
        if account is None or not asked or asked.keys() - _WEEK.keys():
            raise invalid("The slots or their account were missing. Use the button again.")
        slots = [Slot(account=account, weekday=_WEEK[key][0], time=_WEEK[key][1]) for key in asked]
        configuration.save_slots(actor, (), (), slots)
        names = ", ".join(map(str, slots))
        messages.success(request, f"The slots of {account} now include {names} ({account.time_zone}).")
    return redirect(reverse("admin:results", query=request.GET.dict() | {"account": str(account_id)}))


def _of_one(actor: Actor, account: Account, days: int, asked: str) -> dict[str, Any]:
    metrics = metrics_of(account)
    metric = asked if asked in metrics else metrics[0]
    summary = summarise(actor, account, days, metric)
    quote = fetching.quote(account, period_start(account, days))
    return _figures(summary, metric, metrics) | {
        "metric": metric,
        "summary": summary,
        "quote": quote,
        "price": dollars(quote.usd),
        "suggestion": hours.suggest(actor, account),
    }


def _fetch(request: HttpRequest, account: Account, days: int) -> None:
    form = AgreedCostForm(request.POST)
    if not form.is_valid():
        raise invalid("The price was missing. Use the button again.")
    usd = form.cleaned_data["usd"]
    fetched = fetching.fetch_now(actor_of(request), account, period_start(account, days), usd)
    network = account.net.label
    sentences = [f"Fetched the figures of {fetched.updated:,} post{pluralize(fetched.updated)}."]
    if fetched.deleted:
        sentences.append(
            f"{fetched.deleted:,} {pluralize(fetched.deleted, 'was,were')} deleted on {network}."
        )
    if fetched.unavailable:
        sentences.append(f"{network} would not show {fetched.unavailable:,} just now.")
    if account.net.priced:
        sentences.append(f"That cost about {dollars(fetched.usd)}.")
    whole = fetched.updated and not (fetched.deleted or fetched.unavailable)
    messages.add_message(request, messages.SUCCESS if whole else messages.WARNING, " ".join(sentences))


def _figures(summary: Summary, metric: str, metrics: tuple[str, ...]) -> dict[str, Any]:
    gap = -(-len(summary.by_day) // _DAY_TICKS)
    by_day = [
        Point(
            f"{day:%a} {day.day} {day:%b}",
            f"{day.day} {day:%b}" if index % gap == (gap - 1) // 2 else "",
            tally.figures[metric],
            tally.posts,
        )
        for index, (day, tally) in enumerate(summary.by_day.items())
    ]
    by_hour = [
        Point(
            f"{hour:02}:00",
            "" if hour % _HOURS_A_TICK else f"{hour:02}:00",
            tally.average(metric) or 0,
            tally.posts,
        )
        for hour, tally in summary.by_hour.items()
    ]
    return {
        "totals": [(name, summary.totals.total(name), summary.totals.average(name)) for name in METRICS],
        "by_day": bar_chart(by_day),
        "by_hour": bar_chart(by_hour),
        "best": [(part, [(name, getattr(part.result, name)) for name in metrics]) for part in summary.best],
        "unmeasured": summary.published - summary.totals.posts,
    }
