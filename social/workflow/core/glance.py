"""Lets an answer that changes nothing ask for the same fact many times, and read it once.

Nothing outlives the answer, so whatever staff change binds the next call in every process.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from social.workflow.core import locks

P = ParamSpec("P")
T = TypeVar("T")

_seen: ContextVar[dict[object, Any] | None] = ContextVar("seen", default=None)


@contextmanager
def glance() -> Iterator[None]:
    """Goes around work that writes nothing and waits for nothing, such as a dry run.

    One that runs inside another shares what it has seen.
    """
    outer = _seen.get()
    token = _seen.set({} if outer is None else outer)
    try:
        yield
    finally:
        _seen.reset(token)


def read_once(read: Callable[P, T]) -> Callable[P, T]:
    """For a query with hashable arguments. Outside a `glance`, and under an account's lock, it always runs.

    Its callers share the result, so they must not change it.
    """

    @wraps(read)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        seen = _seen.get()
        if seen is None or locks.is_held():
            return read(*args, **kwargs)
        key = (read, args, *kwargs.items())
        if key not in seen:
            seen[key] = read(*args, **kwargs)
        return cast(T, seen[key])

    return recall
