"""Checks of JSON bodies, refused in X's words. A rule is a function of a value and its path."""

import re

from . import answers
from .faults import Refusal
from .routing import ID


def refuse(path, complaint):
    raise Refusal(answers.invalid_request(f"{path}: {complaint}"))


def boolean(value, path):
    if not isinstance(value, bool):
        refuse(path, "boolean expected")


def anything(value, path):
    """For fields that the fake accepts and does not model."""


def string(least=0, most=None, pattern=None):
    def check(value, path):
        if not isinstance(value, str):
            refuse(path, "string expected")
        if len(value) < least:
            refuse(path, f"must be at least {least} characters long")
        if most is not None and len(value) > most:
            refuse(path, f"may only be {most} characters long")
        if pattern and not re.fullmatch(pattern, value):
            refuse(path, f"does not match the regex pattern ^{pattern}$")

    return check


def integer(least, most):
    def check(value, path):
        if type(value) is not int or not least <= value <= most:
            refuse(path, f"must be an integer between {least} and {most}")

    return check


def one_of(*choices):
    def check(value, path):
        if value not in choices:
            refuse(path, f"does not have a value in the enumeration [{', '.join(choices)}]")

    return check


def array(rule, least=0, most=100):
    def check(value, path):
        if not isinstance(value, list) or not least <= len(value) <= most:
            refuse(path, f"must be an array of {least} to {most} items")
        for index, item in enumerate(value):
            rule(item, f"{path}[{index}]")

    return check


def shape(*required, **rules):
    """An object with these keys and no others."""

    def check(value, path="$"):
        if not isinstance(value, dict):
            refuse(path, "object expected")
        for key in required:
            if key not in value:
                refuse(f"{path}.{key}", "is missing but it is required")
        for key, item in value.items():
            if key not in rules:
                refuse(f"{path}.{key}", "is not defined in the schema, which allows no additional properties")
            rules[key](item, f"{path}.{key}")
        return value

    return check


identifier = string(pattern=ID)
