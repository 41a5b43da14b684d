"""Lets a verb do its slow reading of a text before it takes a lock, and use the results under it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from social.contract.errors import PostdeskError

P = ParamSpec("P")
T = TypeVar("T")

# Not a cache of the process: other threads cannot crowd a result out, and no text outlives its verb.
_results: ContextVar[dict[object, Any] | None] = ContextVar("results", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Goes around a verb. One that runs inside another shares its results."""
    outer = _results.get()
    token = _results.set({} if outer is None else outer)
    try:
        yield
    finally:
        _results.reset(token)


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """For a pure function of hashable arguments. While `remembering`, it works out each answer once."""

    @wraps(function)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        results = _results.get()
        if results is None:
            return function(*args, **kwargs)
        key = (function, args, *kwargs.items())
        if key not in results:
            try:
                results[key] = function(*args, **kwargs)
            except PostdeskError as refusal:
                results[key] = refusal
        if isinstance(result := results[key], PostdeskError):
            raise result
        return cast(T, result)

    return recall
