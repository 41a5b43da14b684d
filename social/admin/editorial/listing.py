"""Filters and pages for tables too large to count."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any, Generic, TypeVar

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.http import urlencode

from social.admin.planning import whole_number
from social.models import Account
from social.templatetags.desk import with_network

Row = TypeVar("Row", bound=Model)
PAGE_SIZE = 50
_LAST_PAGE = 10_000
_FIRST_DAY, _LAST_DAY = date(2000, 1, 1), date(2999, 1, 1)


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    previous: int | None
    next: int | None


def page_of(request: HttpRequest, ordered: QuerySet[Row], *related: str, size: int = PAGE_SIZE) -> Page[Row]:
    """Sorts ids alone, which an index can supply, and then reads just that page's rows."""
    number = min(whole_number(request.GET.get("page", "")) or 1, _LAST_PAGE)
    ids = list(ordered.values_list("pk", flat=True)[(number - 1) * size : number * size + 1])
    rows = ordered.model._default_manager.prefetch_related(*related).in_bulk(ids[:size])
    return Page([rows[pk] for pk in ids[:size]], number - 1 or None, number + 1 if len(ids) > size else None)


def choice(label: str, everything: str, options: list[tuple[Any, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", everything), *options])


class Filters(forms.Form):
    """A list's query string. A bad value shows its error and matches nothing."""

    def __init__(self, request: HttpRequest) -> None:
        self.query = request.GET.copy()
        super().__init__(self.query, label_suffix="")
        accounts = [(account.pk, with_network(account)) for account in Account.objects.all()]
        self.fields["account__id__exact"] = choice("Account", "All accounts", accounts)

    def export_query(self) -> str:
        """The same filters, under the short names that an export's address has."""
        filled = {_short(name): self.query.getlist(name) for name in self.fields if self.query.get(name)}
        return urlencode(filled, doseq=True)

    def read_export_query(self) -> None:
        """The reverse of `export_query`. Call it before the form is validated."""
        for name in self.fields:
            if _short(name) in self.query:
                self.query.setlist(name, self.query.getlist(_short(name)))

    def narrow(self, rows: QuerySet[Row], **lookups: str) -> QuerySet[Row]:
        """`lookups` gives the lookup of each field that is to filter as it stands."""
        if not self.is_valid():
            return rows.none()
        lookups["account__id__exact"] = "account"
        values = self.cleaned_data
        return rows.filter(**{lookup: values[name] for name, lookup in lookups.items() if values[name]})


class DatedFilters(Filters):
    def add_days(self, **before: forms.Field) -> None:
        """Adds `since` and `until`, after any field that says which date they mean."""
        self.fields |= before | {"since": _day("From (UTC)"), "until": _day("To (UTC)")}

    def read_export_query(self) -> None:
        """A program may give a very early or late day, to mean no limit."""
        super().read_export_query()
        for name in ("since", "until"):
            with suppress(ValueError):
                day = date.fromisoformat(self.query.get(name, ""))
                self.query[name] = min(max(day, _FIRST_DAY), _LAST_DAY).isoformat()

    def clean(self) -> None:
        start, end = self.days()
        if start and end and start > end:
            self.add_error("until", "This day is before the first. Swap the two days.")

    def days(self) -> tuple[datetime | None, datetime | None]:
        """The first moment and the last."""
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        return (
            since and datetime.combine(since, time.min, UTC),
            until and datetime.combine(until, time.max, UTC),
        )


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
        validators=[MinValueValidator(_FIRST_DAY), MaxValueValidator(_LAST_DAY)],
        error_messages={"invalid": "Enter a valid date, such as 2030-01-31."},
    )


def _short(name: str) -> str:
    return name.partition("__")[0]
