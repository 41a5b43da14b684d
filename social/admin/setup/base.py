"""Stock admin forms whose every save and delete goes through the workflow."""

from decimal import Decimal
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html

from social.admin.acting import actor_of, showing_errors
from social.admin.choosers import name_networks
from social.admin.setup import stock_views
from social.contract.actors import Right
from social.models.search import matching
from social.workflow.manage import configuration

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    ModelForm = forms.ModelForm[Any]
else:
    ModelAdmin, ModelForm = admin.ModelAdmin, forms.ModelForm


class EditsOnlyForm(ModelForm):
    """`changed_data` is what the user edited on the page, not what differs from the database by now."""

    blank_label = "None"  # for the empty choice of a menu

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            shown = not self.is_bound or self.add_initial_prefix(name) in self.data
            field.show_hidden_initial = shown and bool(self.instance.pk) and not field.disabled
            if isinstance(amount := self.initial.get(name), Decimal):
                self.initial[name] = round(amount, 2) if amount == round(amount, 2) else amount.normalize()
            if isinstance(field, forms.ModelChoiceField):
                field.empty_label = field.empty_label and self.blank_label
                name_networks(field)
            elif isinstance(field, forms.TypedChoiceField) and not field.required:
                field.choices = self.instance._meta.get_field(name).get_choices(
                    blank_choice=[("", self.blank_label)]
                )
            if isinstance(field.widget, forms.TextInput | forms.Textarea):
                field.widget.attrs["dir"] = "auto"


class SetupAdmin(ModelAdmin):
    form = EditsOnlyForm
    change_form_template = "desk/setup/form.html"
    change_list_template = "desk/setup/list.html"
    delete_confirmation_template = "desk/setup/delete.html"
    show_facets = admin.ShowFacets.NEVER
    title = ""  # of the list and in the menu, if not the model's name
    intro = ""  # a line under the list's title
    deletable = True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and _manages(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and _manages(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.deletable and super().has_delete_permission(request, obj) and _manages(request)

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def row_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if "%00" in request.GET.urlencode():  # a stock filter would pass it on, and PostgreSQL refuses it
            return HttpResponseRedirect(request.path)
        context = {
            "title": self.title or str(self.opts.verbose_name_plural).capitalize(),
            "intro": self.intro,
        }
        return super().changelist_view(request, context | self.list_context(request))

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        """Each word must be in one of the `search_fields`, whatever its accents and case."""
        for word in search_term.split() if self.search_fields else ():
            queryset = reduce(or_, (matching(queryset, field, word) for field in self.search_fields))
        return queryset, False

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kw: Any) -> Any:
        context["show_save_and_add_another"] = not kw.get("obj")
        if row := kw.get("obj"):
            context |= {"title": str(row), "subtitle": None} | self.row_context(request, row)
        return super().render_change_form(request, context, *args, **kw)

    def changeform_view(
        self, request: HttpRequest, object_id: Any = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        with showing_errors(request):
            return stock_views.change_form(self, request, object_id, form_url, extra_context)
        return HttpResponseRedirect(request.get_full_path())

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        with showing_errors(request):
            return stock_views.delete(self, request, object_id, extra_context)
        return HttpResponseRedirect(request.get_full_path())

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def save_model(self, request: HttpRequest, obj: models.Model, form: ModelForm, change: bool) -> None:
        edited = [field.name for field in self.opts.fields if field.name in form.changed_data]
        sets = [field.name for field in self.opts.many_to_many if field.name in form.changed_data]
        related = {name: form.cleaned_data[name] for name in sets}
        report_recheck(request, configuration.save(actor_of(request), obj, edited, related))

    def save_related(self, request: HttpRequest, form: ModelForm, formsets: Any, change: bool) -> None:
        """`save_model` has set the many-to-many fields."""

    def delete_model(self, request: HttpRequest, obj: models.Model) -> None:
        report_recheck(request, configuration.delete(actor_of(request), obj))


class RecordAdmin(SetupAdmin):
    """For rows that Postdesk writes and staff only read."""

    deletable = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def report_recheck(request: HttpRequest, moved: int) -> None:
    if moved:
        link = reverse("admin:social_draft_changelist") + "?state__exact=pending"
        text = f"{moved} draft{pluralize(moved)} went back to review"
        messages.warning(request, format_html('Because of this, <a href="{}">{}</a>.', link, text))


def badge(label: str, state: str) -> str:
    return format_html('<span class="badge state-{}">{}</span>', state, label)


def _manages(request: HttpRequest) -> bool:
    return actor_of(request).may(Right.MANAGE)
