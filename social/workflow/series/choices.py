"""The admin's plain choices as a rule, and a rule as those choices."""

from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from social.kernel.recurrence import MAX_COUNT, MAX_INTERVAL, Frequency, Rule, parse_rule

__all__ = ["MAX_COUNT", "MAX_INTERVAL", "Choices", "Repeat"]


class Repeat(StrEnum):
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"  # on the first date's number
    NTH_WEEKDAY = "nth_weekday"
    LAST_WEEKDAY = "last_weekday"
    LAST_DAY = "last_day"
    YEARLY = "yearly"
    OTHER = "other"  # a rule that is typed


_FREQUENCIES = {
    Repeat.DAILY: Frequency.DAILY,
    Repeat.WEEKLY: Frequency.WEEKLY,
    Repeat.YEARLY: Frequency.YEARLY,
}


@dataclass(frozen=True)
class Choices:
    repeat: Repeat
    every: int = 1
    weekdays: tuple[int, ...] = ()  # for a weekly one. With none, that of the first date
    count: int | None = None
    rule: str = ""

    def as_rule(self, first: date) -> str:
        if self.repeat is Repeat.OTHER:
            return self.rule
        place = (first.day + 6) // 7
        weekdays = {
            Repeat.WEEKLY: tuple((day, 0) for day in sorted(self.weekdays)),
            Repeat.NTH_WEEKDAY: ((first.weekday(), place if place < 5 else -1),),  # few months have a fifth
            Repeat.LAST_WEEKDAY: ((first.weekday(), -1),),
        }.get(self.repeat, ())
        month_days = (-1,) if self.repeat is Repeat.LAST_DAY else ()
        frequency = _FREQUENCIES.get(self.repeat, Frequency.MONTHLY)
        return str(Rule(frequency, self.every, weekdays, month_days, self.count))

    @classmethod
    def of(cls, text: str, first: date) -> "Choices":
        rule = parse_rule(text)
        typed = cls(
            Repeat.OTHER, rule.interval, tuple(day for day, _ in rule.weekdays), rule.count, str(rule)
        )
        plain = (replace(typed, repeat=repeat) for repeat in Repeat)
        return next(each for each in plain if each.as_rule(first) == typed.rule)
