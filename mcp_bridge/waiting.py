"""Lets calls wait for events on the event loop. One poller asks the database for all of them."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any

from mcp_bridge.results import Result
from mcp_bridge.threads import DatabaseThreads
from social.contract.actors import Actor
from social.contract.errors import Code, PostdeskError
from social.workflow.core import cancellation

logger = logging.getLogger(__name__)

MAX_WAITING = 1000
POLL_SECONDS = 0.2


class NothingYet(dict[str, Any]):
    """A handler's data, where the caller would rather wait for an event than have it now."""

    def __init__(self, data: Mapping[str, Any], actor: Actor, position: int, seconds: float) -> None:
        super().__init__(data)
        self.actor, self.position, self.seconds = actor, position, seconds


def nothing_yet(result: Result) -> NothingYet | None:
    data = result.body.get("data")
    return data if isinstance(data, NothingYet) else None


@dataclass(eq=False)
class _Waiter:
    threads: DatabaseThreads
    repeat: Callable[[str], Result]
    cancelled: Event
    deadline: float
    result: Result  # the latest
    data: NothingYet
    done: asyncio.Event = field(default_factory=asyncio.Event)

    def is_answered(self, news: Mapping[int, int]) -> bool:
        """`news` has the position of each account's newest event."""
        data, out_of_time = self.data, time.monotonic() >= self.deadline
        its_own = any(at > data.position and data.actor.may_use(pk) for pk, at in news.items())
        if not (its_own or out_of_time):
            data.position = max([data.position, *news.values()])  # not its cursor: it may gain accounts
            return False
        self.result = self.repeat(data["cursor"])  # the whole call, so that its rights are read afresh
        if (still_nothing := nothing_yet(self.result)) is None:
            return True
        self.data = still_nothing
        return out_of_time


class _Poller:
    def __init__(self) -> None:
        self.waiters: list[_Waiter] = []
        self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        try:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                self._release([each for each in self.waiters if _has_left(each)])
                if not self.waiters:
                    return
                self._release(await self.waiters[0].threads.run(partial(_finished, list(self.waiters))))
        except Exception as error:
            # Their cursors still hold, and the next call says what is wrong.
            logger.warning("Waiting for events was cut short (%s).", type(error).__name__)
        finally:
            self._release(self.waiters)
            del _pollers[asyncio.get_running_loop()]

    def _release(self, waiters: list[_Waiter]) -> None:
        for waiter in waiters:
            waiter.done.set()
        self.waiters = [each for each in self.waiters if not each.done.is_set()]


_pollers: dict[asyncio.AbstractEventLoop, _Poller] = {}


async def wait(
    threads: DatabaseThreads, result: Result, repeat: Callable[[str], Result], cancelled: Event
) -> Result:
    """Returns at once unless the result asks to wait. `repeat` makes the call again from a cursor."""
    if (data := nothing_yet(result)) is None:
        return result
    loop = asyncio.get_running_loop()
    if loop not in _pollers:
        _pollers[loop] = _Poller()
    waiters = _pollers[loop].waiters
    if len(waiters) >= MAX_WAITING:
        message = (
            f"{MAX_WAITING:,} calls are waiting for events already. Try again, or leave out wait_seconds."
        )
        raise PostdeskError(Code.RATE_LIMITED, message, retryable=True, retry_after_ms=1000)
    waiter = _Waiter(threads, repeat, cancelled, time.monotonic() + data.seconds, result, data)
    waiters.append(waiter)
    try:
        await waiter.done.wait()
    except asyncio.CancelledError:
        cancelled.set()
        raise
    return waiter.result


def _has_left(waiter: _Waiter) -> bool:
    return waiter.cancelled.is_set() or cancellation.stopping.is_set()


def _finished(waiters: list[_Waiter]) -> list[_Waiter]:
    """One job on one thread, however many wake, so that no other call queues behind them."""
    from social.workflow.events import feed

    news = feed.news_after(min(waiter.data.position for waiter in waiters))
    with feed.sharing_reads():
        return [waiter for waiter in waiters if waiter.is_answered(news)]
