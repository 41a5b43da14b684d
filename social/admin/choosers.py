"""Menus of accounts name each one's network."""

from typing import Any

from django import forms

from social.models import Account
from social.templatetags.desk import with_network


def name_networks(field: "forms.ModelChoiceField[Any]") -> "forms.ModelChoiceField[Any]":
    if field.queryset is not None and field.queryset.model is Account:
        field.label_from_instance = with_network  # type: ignore[method-assign, assignment]
    return field
