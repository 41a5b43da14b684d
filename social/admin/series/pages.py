"""The list of series, one series with its decisions, and the form with its live dates."""

from datetime import time, timedelta

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of
from social.admin.editorial.listing import page_of
from social.admin.planning import whole_number
from social.admin.series.form import SeriesForm
from social.admin.site import site
from social.contract.actors import Actor, Right
from social.contract.errors import PostdeskError, invalid, noting
from social.models import Series
from social.workflow.accounts import lookup
from social.workflow.core.authorship import may_change, why_not_approve
from social.workflow.series import approving, describing, editing
from social.workflow.series.describing import Outlook

_IN_THE_QUEUE = 15
_OCCURRENCES = 20
_OUTCOMES: dict[str, str] = {
    Series.State.DRAFT: "{} is saved. Nothing goes out until it is submitted.",
    Series.State.PENDING: "{} waits for review.",
    Series.State.ACTIVE: "{} is approved and running.",
    Series.State.REJECTED: "{} is rejected.",
    Series.State.ENDED: "{} has ended.",
}


def waiting_series() -> list[Outlook]:
    """For the review queue."""
    waiting = Series.objects.filter(state=Series.State.PENDING).order_by("pk")
    return describing.outlooks(list(waiting[:_IN_THE_QUEUE]), brief=True)


def series_list(request: HttpRequest) -> HttpResponse:
    rank = Case(When(state=Series.State.PENDING, then=0), When(state=Series.State.ENDED, then=2), default=1)
    page = page_of(request, Series.objects.order_by(rank, "-pk"), "account", size=20)
    outlooks = describing.outlooks(page.rows, brief=True)
    return site.render(request, "desk/series/list.html", "Series", page=page, outlooks=outlooks)


def series_page(request: HttpRequest, series_id: int) -> HttpResponse:
    actor, series = actor_of(request), get_object_or_404(Series, pk=series_id)
    problems: list[PostdeskError] = []
    if request.method == "POST":
        with noting(problems):
            return _done(request, _act(request, actor, series))
        series.refresh_from_db()
    undecided = series.state in (Series.State.DRAFT, Series.State.PENDING)
    why_not = why_not_approve(actor, series.account, series)
    drafts = series.drafts.filter(series_day__isnull=False).order_by("-series_day")
    return site.render(
        request,
        "desk/series/page.html",
        str(series),
        series=series,
        outlook=describing.outlooks([series])[0],
        problems=problems,
        may_change=may_change(actor, series) and series.state != Series.State.ENDED,
        may_approve=undecided and not why_not,
        may_reject=series.state == Series.State.PENDING and actor.may(Right.REVIEW),
        why_not_approve=why_not if undecided and actor.may(Right.REVIEW) else "",
        page=page_of(request, drafts, "parts__attachments", size=_OCCURRENCES),
    )


def _act(request: HttpRequest, actor: Actor, series: Series) -> Series:
    action, seen = request.POST.get("action"), request.POST.get("seen") or "nothing"
    if action == "approve":
        return approving.approve(actor, series.pk, seen=seen)
    if action == "reject":
        return approving.reject(actor, series.pk, request.POST.get("note", ""), seen=seen)
    if action == "submit":
        return editing.update(actor, series.pk, editing.Plan(), submit=True, seen=seen)
    if action == "end":
        return editing.end(actor, series.pk)
    raise invalid("Nothing was done. Use one of the buttons.")


def add(request: HttpRequest) -> HttpResponse:
    return _compose(request, None)


def edit(request: HttpRequest, series_id: int) -> HttpResponse:
    series = get_object_or_404(Series, pk=series_id)
    if not may_change(actor_of(request), series):
        raise PermissionDenied
    return _compose(request, series)


@require_POST
def dates(request: HttpRequest) -> HttpResponse:
    """What the form's script shows beside it."""
    series = Series.objects.filter(pk=whole_number(request.POST.get("series", ""))).first()
    return site.render(request, "desk/series/dates.html", "", **_trial(request, _form(request, series)))


def _compose(request: HttpRequest, series: Series | None) -> HttpResponse:
    actor, form = actor_of(request), _form(request, series)
    problems: list[PostdeskError] = []
    seen = request.POST.get("seen") or (series.content_hash if series else "")
    if form.is_valid():
        sending = {"submit": "send" in request.POST, "review": "review" in request.POST}
        with noting(problems):
            if series:
                return _done(request, editing.update(actor, series.pk, form.plan(), seen=seen, **sending))
            return _done(request, editing.create(actor, form.cleaned_data["account"], form.plan(), **sending))
        if series:
            series.refresh_from_db()
            if seen != series.content_hash:
                problems.append(invalid("Save again to replace that version with yours."))
                seen = series.content_hash
    title = f"Edit series {series.pk}" if series else "New series"
    shown = {"form": form, "series": series, "seen": seen, "problems": problems}
    return site.render(request, "desk/series/form.html", title, **shown)


def _form(request: HttpRequest, series: Series | None) -> SeriesForm:
    accounts = [series.account] if series else lookup.usable_by(actor_of(request))
    today = timezone.localdate(timezone=accounts[0].zone if accounts else None)
    data = request.POST if request.method == "POST" else None
    return SeriesForm(data, accounts, series, first_day=today + timedelta(days=1), time=time(9))


def _trial(request: HttpRequest, form: SeriesForm) -> dict[str, object]:
    if not form.is_valid():
        return {"problems": [f"{field.label}: {field.errors[0]}" for field in form if field.errors]}
    problems: list[PostdeskError] = []
    with noting(problems):
        trial = editing.tried(actor_of(request), form.cleaned_data["account"], form.plan(), form.series)
        return {"outlook": describing.outlooks([trial])[0]}
    return {"problems": problems}


def _done(request: HttpRequest, series: Series) -> HttpResponse:
    messages.success(request, _OUTCOMES[series.state].format(series))
    return redirect("admin:series_page", series.pk)
