"""The audit log, to read and to filter."""

import json
from datetime import datetime, timedelta

from django import forms
from django.db import connection
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from social.admin.editorial.listing import DatedFilters, page_of
from social.admin.site import site
from social.models import AuditLog
from social.models.fields import choices
from social.models.search import fold
from social.workflow.core.audit import Status

_MOST_CHOICES = 500
# Ids rise with time, give or take this. So days also bound the id, which the other filters' indexes hold.
_ID_ORDER_MARGIN = timedelta(days=1)


class AuditFilters(DatedFilters):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Note, name, action or post id", "dir": "auto"}),
    )
    object_type = forms.CharField(required=False, max_length=20, widget=forms.HiddenInput)
    object_id = forms.CharField(required=False, max_length=64, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.known = {column: _values_of(column) for column in ("actor", "action")}
        self._add_menu("actor", "Who", "Everyone", self.known["actor"])
        self._add_menu("action", "Action", "All actions", self.known["action"])
        self._add_menu("status", "Result", "All results", choices(Status))
        self.order_fields(["q", "actor", "action", "status", "account__id__exact"])
        self.add_days()

    def _add_menu(self, name: str, label: str, everything: str, options: list[tuple[str, str]]) -> None:
        """A value that no entry has yet is no mistake: it matches nothing."""
        asked = self.query.get(name, "")
        unknown = [(asked, asked)] if asked and asked not in dict(options) else []
        menu = forms.Select(choices=[("", everything), *options, *unknown])
        self.fields[name] = forms.CharField(label=label, required=False, widget=menu)

    def _holding(self, words: str) -> Q:
        wanted = Q(folded_note__contains=words) | Q(tweet_id=words)
        for column, values in self.known.items():
            wanted |= Q(**{f"{column}__in": [value for value, _ in values if words in fold(value)]})
        return wanted

    def entries(self) -> QuerySet[AuditLog]:
        exact = ("actor", "action", "status", "object_type", "object_id")
        found = self.narrow(AuditLog.objects.all(), **{name: name for name in exact})
        if words := fold(self.cleaned_data.get("q", "")):
            found = found.filter(self._holding(words))
        start, end = self.days()
        if start:
            found = _from(found, start)
        if end:
            found = _until(found, end)
        # Newest first either way, in the order of the index that serves the filter.
        return found.order_by("-at", "-pk") if self.cleaned_data.get("actor") else found.order_by("-pk")


def audit_log(request: HttpRequest) -> HttpResponse:
    filters = AuditFilters(request)
    page = page_of(request, filters.entries(), "account")
    return site.render(request, "desk/audit_log.html", "Audit log", filters=filters, page=page)


def audit_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(AuditLog, pk=entry_id)
    parameters = json.dumps(entry.parameters, indent=2, ensure_ascii=False) if entry.parameters else ""
    return site.render(
        request, "desk/audit_entry.html", f"Audit entry {entry.pk}", entry=entry, parameters=parameters
    )


def _from(entries: QuerySet[AuditLog], start: datetime) -> QuerySet[AuditLog]:
    earlier = AuditLog.objects.filter(at__lt=start - _ID_ORDER_MARGIN).order_by("-at").first()
    return entries.filter(at__gte=start, pk__gt=earlier.pk if earlier else 0)


def _until(entries: QuerySet[AuditLog], end: datetime) -> QuerySet[AuditLog]:
    later = AuditLog.objects.filter(at__gt=end + _ID_ORDER_MARGIN).order_by("at").first()
    return entries.filter(at__lte=end, **{"pk__lt": later.pk} if later else {})


def _values_of(column: str) -> list[tuple[str, str]]:
    """Steps through the column's index from one value to the next, where DISTINCT would read every row."""
    table, column = AuditLog._meta.db_table, connection.ops.quote_name(column)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH RECURSIVE found(name) AS (
                SELECT MIN({column}) FROM {table}
                UNION ALL
                SELECT (SELECT MIN({column}) FROM {table} WHERE {column} > name)
                FROM found WHERE name IS NOT NULL
            )
            SELECT name FROM found WHERE name IS NOT NULL LIMIT {_MOST_CHOICES}
            """
        )
        return [(name, name) for (name,) in cursor.fetchall()]
