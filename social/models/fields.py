from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models


def choices(values: Iterable[StrEnum]) -> list[tuple[str, str]]:
    return [(value.value, value.value.replace("_", " ").capitalize()) for value in values]


def money(label: str | None = None, **options: Any) -> "models.DecimalField[Decimal, Decimal]":
    """US dollars."""
    return models.DecimalField(
        label,
        max_digits=12,
        decimal_places=4,
        default=Decimal(0),
        validators=[MinValueValidator(0)],
        **options,
    )
