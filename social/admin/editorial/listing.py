"""Filters and pages for tables too large to count."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django import forms
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.http import urlencode

from social.admin.planning import whole_number
from social.models import Account

Row = TypeVar("Row", bound=Model)
PAGE_SIZE = 50
_LAST_PAGE = 10_000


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
        super().__init__(request.GET, label_suffix="")
        accounts = [(account.pk, str(account)) for account in Account.objects.all()]
        self.fields["account__id__exact"] = choice("Account", "All accounts", accounts)

    def export_query(self) -> str:
        """The same filters as an export names them. It ignores those that it lacks."""
        filled = {name: self.data[name] for name in self.fields if self.data.get(name)}
        return urlencode({name.partition("__")[0]: value for name, value in filled.items()})

    def narrow(self, rows: QuerySet[Row], **lookups: str) -> QuerySet[Row]:
        """`lookups` gives the lookup of each field that is to filter as it stands."""
        if not self.is_valid():
            return rows.none()
        lookups["account__id__exact"] = "account"
        values = self.cleaned_data
        return rows.filter(**{lookup: values[name] for name, lookup in lookups.items() if values[name]})
