"""How a page calls the workflow."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from social.contract.actors import Actor
from social.contract.errors import PostdeskError
from social.workflow.core.actors import staff_actor


def actor_of(request: HttpRequest) -> Actor:
    return staff_actor(request.user)


@contextmanager
def showing_errors(request: HttpRequest, about: str = "") -> Iterator[None]:
    """Turns the workflow's refusal into a message on the next page."""
    try:
        yield
    except PostdeskError as error:
        messages.error(request, f"{about}: {error.message}" if about else error.message)
