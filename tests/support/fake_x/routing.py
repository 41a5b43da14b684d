"""The table of endpoints, filled by the `route` decorator."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from . import answers
from .auth import USER
from .faults import Answer, Refusal
from .request import template_pattern

ID = r"[0-9]{1,19}"
PATH_PATTERNS = {"username": r"[A-Za-z0-9_]{1,15}", "space_id": r"[a-zA-Z0-9]{1,13}"}
ROUTES = []


@dataclass(frozen=True)
class Route:
    method: str
    template: str
    scopes: frozenset[str]
    auth: frozenset[str]
    handler: Callable

    def call(self, x, request, arguments):
        for name, value in zip(re.findall(r"\{(\w+)\}", self.template), arguments, strict=True):
            check_value(name, value, PATH_PATTERNS.get(name, ID))
        result = self.handler(x, request, *arguments)
        return result if isinstance(result, Answer) else Answer(200, result)


def route(method, template, scopes="", auth=USER, base_scopes="tweet.read users.read"):
    """Register `handler(x, request, *path_values)`. It returns an Answer, or the body of a 200."""

    def register(handler):
        ROUTES.append(Route(method, template, frozenset(f"{base_scopes} {scopes}".split()), auth, handler))
        ROUTES.sort(key=lambda known: known.template.count("{"))  # /2/users/me before /2/users/{id}
        return handler

    return register


def find_route(method, path):
    for known in ROUTES:
        if known.method == method and (match := template_pattern(known.template).fullmatch(path)):
            return known, [unquote(value) for value in match.groups()]
    return None, []


def check_value(name, value, pattern=ID):
    if not re.fullmatch(pattern, value):
        message = f"The `{name}` query parameter value [{value}] is not valid"
        raise Refusal(answers.invalid_request(message, {name: [value]}))
    return value
