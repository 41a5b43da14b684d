"""Results: how one account's published posts did. Opening the page never calls a network."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from social.admin.acting import actor_of, showing_errors
from social.admin.charts import Point, bar_chart
from social.admin.site import site
from social.contract.errors import invalid
from social.contract.networks import Can
from social.contract.prices import dollars
from social.contract.results import DEFAULT_DAYS, MAX_DAYS, METRICS
from social.models import Account
from social.workflow.accounts import lookup
from social.workflow.results import fetching
from social.workflow.results.summary import Summary, period_start, summarise

_PERIODS = (7, DEFAULT_DAYS, MAX_DAYS)
_DAY_TICKS = 4
_HOURS_A_TICK = 6


class AgreedCostForm(forms.Form):
    usd = forms.DecimalField(min_value=Decimal(0))


@require_http_methods(["GET", "POST"])
def results(request: HttpRequest) -> HttpResponse:
    actor, asked = actor_of(request), request.GET
    accounts = sorted(lookup.usable_by(actor), key=lookup.preference)
    if not accounts:
        return site.render(request, "desk/results/page.html", "Results")
    account = next((each for each in accounts if str(each.pk) == asked.get("account")), accounts[0])
    days = next((each for each in _PERIODS if str(each) == asked.get("days")), DEFAULT_DAYS)
    metric = next((each for each in METRICS if each == asked.get("metric")), METRICS[0])
    if request.method == "POST":
        with showing_errors(request):
            _fetch(request, account, days)
        return redirect(request.get_full_path())
    context: dict[str, Any] = {"accounts": accounts, "account": account, "periods": _PERIODS, "days": days}
    with showing_errors(request):
        summary = summarise(actor, account, days, metric)
        quote = fetching.quote(account, period_start(account, days))
        context |= {"summary": summary, "quote": quote, "price": dollars(quote.usd)}
        context |= _figures(summary, metric) | {"has_clicks": account.net.can(Can.X_API)}
    return site.render(request, "desk/results/page.html", "Results", metric=metric, **context)


def _fetch(request: HttpRequest, account: Account, days: int) -> None:
    form = AgreedCostForm(request.POST)
    if not form.is_valid():
        raise invalid("The price was missing. Use the button again.")
    usd = form.cleaned_data["usd"]
    fetched = fetching.fetch_now(actor_of(request), account, period_start(account, days), usd)
    sentences = [f"Fetched the figures of {fetched.updated:,} post{pluralize(fetched.updated)}."]
    if fetched.deleted:
        were = pluralize(fetched.deleted, "was,were")
        sentences.append(f"{fetched.deleted:,} {were} deleted on {account.net.label}.")
    if fetched.unavailable:
        sentences.append(f"{account.net.label} would not show {fetched.unavailable:,} just now.")
    if account.net.priced:
        sentences.append(f"That cost about {dollars(fetched.usd)}.")
    whole = fetched.updated and not (fetched.deleted or fetched.unavailable)
    messages.add_message(request, messages.SUCCESS if whole else messages.WARNING, " ".join(sentences))


def _figures(summary: Summary, metric: str) -> dict[str, Any]:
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
            tally.average(metric),
            tally.posts,
        )
        for hour, tally in summary.by_hour.items()
    ]
    return {
        "totals": [(name, summary.totals.figures[name], summary.totals.average(name)) for name in METRICS],
        "by_day": bar_chart(by_day),
        "by_hour": bar_chart(by_hour),
        "best": [(part, [(name, getattr(part.result, name)) for name in METRICS]) for part in summary.best],
        "unmeasured": summary.published - summary.totals.posts,
    }
