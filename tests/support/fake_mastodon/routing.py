"""The table of endpoints, filled by the `route` decorator."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.support.fake_x.request import template_pattern

ROUTES = []


@dataclass(frozen=True)
class Route:
    method: str
    template: str
    scope: str  # empty if it needs no token
    handler: Callable

    def allows(self, scopes):
        return self.scope in scopes or self.scope.partition(":")[0] in scopes


def route(method, template, scope=""):
    """Register `handler(server, request, *path_values)`. It returns an Answer, or the body of a 200."""

    def register(handler):
        ROUTES.append(Route(method, template, scope, handler))
        ROUTES.sort(key=lambda known: known.template.count("{"))
        return handler

    return register


def find_route(method, path):
    for known in ROUTES:
        if known.method == method and (match := template_pattern(known.template).fullmatch(path)):
            return known, match.groups()
    return None, ()
