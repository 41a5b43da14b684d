"""The form for a series: plain choices in, a plan out."""

from typing import Any

from django import forms
from django.http import QueryDict

from social.models import Account, Series, Slot
from social.workflow.drafts.occurrences import recurrence_of
from social.workflow.series.choices import MAX_COUNT, MAX_INTERVAL, Choices, Repeat
from social.workflow.series.editing import Plan

_REPEATS = (
    (Repeat.DAILY, "Daily"),
    (Repeat.WEEKLY, "Weekly"),
    (Repeat.MONTHLY, "Monthly, on the same date"),
    (Repeat.NTH_WEEKDAY, "Monthly, as in “the second Tuesday”"),
    (Repeat.LAST_WEEKDAY, "Monthly, as in “the last Friday”"),
    (Repeat.LAST_DAY, "Monthly, on the last day"),
    (Repeat.YEARLY, "Yearly"),
    (Repeat.OTHER, "By a rule that I type"),
)


def _day(label: str, *, required: bool) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, required=required, input_formats=["%Y-%m-%d"], widget=widget)


class SeriesForm(forms.Form):
    account = forms.ModelChoiceField(Account.objects.none(), empty_label=None)
    repeat = forms.ChoiceField(label="Repeats", choices=_REPEATS, initial=Repeat.WEEKLY)
    every = forms.IntegerField(label="Every", min_value=1, max_value=MAX_INTERVAL, initial=1, required=False)
    weekdays = forms.TypedMultipleChoiceField(
        coerce=int,
        choices=list(enumerate(Slot.WEEKDAYS)),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    rule = forms.CharField(
        required=False, widget=forms.TextInput({"placeholder": "FREQ=MONTHLY;BYMONTHDAY=1,15"})
    )
    first_day = _day("First day", required=True)
    time = forms.TimeField(label="Time of day", widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    last_day = _day("Last day (optional)", required=False)
    count = forms.IntegerField(
        label="How many times (optional)", min_value=1, max_value=MAX_COUNT, required=False
    )

    def __init__(
        self, data: QueryDict | None, accounts: list[Account], series: Series | None, **initial: Any
    ) -> None:
        super().__init__(data, initial=_as_stored(series) if series else initial, label_suffix="")
        field = self.fields["account"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = Account.objects.filter(pk__in=[account.pk for account in accounts])
        field.disabled = series is not None
        self.series = series
        typed = data.getlist("text") if data is not None else series.texts if series else []
        self.texts = [text.replace("\r\n", "\n") for text in typed if text.strip()]

    def plan(self) -> Plan:
        """Of a valid form. What was left as it was shown stays as it is stored, to the second."""
        typed, series = self.cleaned_data, self.series
        first, weekdays = typed["first_day"], tuple(typed["weekdays"])
        chosen = Choices(
            Repeat(typed["repeat"]), typed["every"] or 1, weekdays, typed["count"], typed["rule"]
        )
        same_zone = series is not None and series.time_zone == series.account.time_zone
        clock = typed["time"]
        if series and clock == series.time_of_day.replace(second=0):
            clock = series.time_of_day
        same_end = same_zone and not {"last_day", "time"}.intersection(self.changed_data)
        until = None if same_end else str(typed["last_day"] or "")
        return Plan(self.texts, chosen.as_rule(first), f"{first}T{clock:%H:%M:%S}", until)


def _as_stored(series: Series) -> dict[str, Any]:
    return vars(Choices.of(series.rule, series.start_day)) | {
        "account": series.account_id,
        "first_day": series.start_day,
        "time": series.time_of_day.replace(second=0),
        "last_day": series.until and recurrence_of(series).last_day,
    }
