"""Django's SQLite backend, with writers waiting in order.

SQLite has a writer sleep and try again, at growing gaps, so whoever has waited longest has the worst chance.
This only decides who asks SQLite next. Its own lock still keeps transactions apart.
"""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from django.db.backends.sqlite3 import base
from filelock import FileLock

from social.workflow.core.lines import Line, Place

# After this long, whoever is ahead may be frozen, and SQLite is asked anyway.
_PATIENCE_SECONDS = 0.5
_DOOR_POLL_SECONDS = 0.002

_writers = Line(longest_turn=_PATIENCE_SECONDS)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._place: Place | None = None
        self.execute_wrappers.append(self._lone_write_in_turn)

    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        """`atomic` turns it off to begin a transaction, and on again afterwards."""
        self._leave_line()
        if autocommit:
            super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
            return
        self.ensure_connection()
        self._place = _writers.take_turn()
        try:
            with self._next_among_processes():
                super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        except BaseException:
            self._leave_line()
            raise

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._leave_line()

    def _lone_write_in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        """A write outside a transaction, such as the heartbeat, would be passed by all who are in line."""
        if self._place or not sql.startswith(("INSERT", "UPDATE", "DELETE")):
            return execute(sql, *rest)
        self._place = _writers.take_turn()
        try:
            with self._next_among_processes():
                return execute(sql, *rest)
        finally:
            self._leave_line()

    def _leave_line(self) -> None:
        if self._place:
            _writers.leave(self._place)
            self._place = None

    def _next_among_processes(self) -> ExitStack:
        """Held only until the transaction begins, so a busy process cannot pass one that is waiting."""
        door = FileLock(f"{self.settings_dict['NAME']}-next.lock")
        held = ExitStack()
        with suppress(OSError):  # a timeout too
            held.enter_context(door.acquire(_PATIENCE_SECONDS, _DOOR_POLL_SECONDS))
        return held
