"""Runs one tool call from raw arguments to result. Both transports, and every tool, pass through here."""

import logging
import time
from collections.abc import Mapping
from threading import Event
from typing import Any

from django.db import DatabaseError, Error

from mcp_bridge import hints, mistaken_ids, registry, waiting
from mcp_bridge.callers import Caller, Permissions
from mcp_bridge.content import as_attempted
from mcp_bridge.results import OWN_FAULT, Result, present
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.tool import Call, Data, Impact, Progress, Tool, ignore_progress
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.networks.x import is_x_tool
from social.models import AuditLog
from social.workflow.accounts import agents
from social.workflow.core import audit, cancellation, database

logger = logging.getLogger(__name__)


def list_tools(caller: Caller) -> tuple[Tool, ...]:
    return caller.shown(registry.all_tools())


async def call(
    threads: DatabaseThreads,
    caller: Caller,
    name: str,
    arguments: Mapping[str, Any],
    progress: Progress = ignore_progress,
    cancelled: Event | None = None,
) -> Result:
    """`call_tool` on one of the threads, and then any wait for events, which holds none of them."""
    started, cancelled = time.monotonic(), cancelled or Event()
    result = await threads.run(lambda: call_tool(caller, name, arguments, progress, cancelled), cancelled)
    if waiting.nothing_yet(result) is None:
        return result
    try:
        result = await waiting.wait(
            threads,
            result,
            lambda cursor: call_tool(caller, name, {**arguments, "cursor": cursor}),
            cancelled,
        )
    except PostdeskError as error:
        result = present(error, registry.tools_by_name()[name], elapsed_ms=0, sandbox=False)
    result.body["meta"]["elapsed_ms"] = round((time.monotonic() - started) * 1000)
    return result


def call_tool(
    caller: Caller,
    name: str,
    arguments: Mapping[str, Any],
    progress: Progress = ignore_progress,
    cancelled: Event | None = None,
) -> Result:
    """Raises only if there is no such tool. Whatever else goes wrong is in the result. It never waits."""
    started = time.monotonic()
    tool = registry.tools_by_name().get(name)
    if tool is None:
        raise _no_such_tool(caller, name)
    run = _Run(tool, arguments, progress)
    with cancellation.watching(cancelled):
        outcome = run.outcome(caller)
    account = run.call.touched if run.call else None
    return present(
        outcome,
        tool,
        elapsed_ms=round((time.monotonic() - started) * 1000),
        sandbox=account is not None and account.is_sandbox,
    )


def _no_such_tool(caller: Caller, name: str) -> PostdeskError:
    nearest = hints.nearest_tool(name, [tool.name for tool in list_tools(caller)])
    hint = f"The nearest is {nearest}." if nearest else "List the tools to see what there is."
    return invalid(f"There is no tool {quoted(name)}. {hint}")


class _Run:
    def __init__(self, tool: Tool, arguments: Mapping[str, Any], progress: Progress) -> None:
        self.tool, self.arguments, self.progress = tool, arguments, progress
        self.permissions: Permissions | None = None
        self.call: Call | None = None
        self.rows: list[AuditLog] = []  # that the handler wrote

    def outcome(self, caller: Caller) -> Data | PostdeskError:
        outcome: Data | PostdeskError
        try:
            self.permissions = caller.permissions(self.tool.name)
            self.permissions.require(self.tool)
            self.call = self.permissions.call(self.tool.arguments, self.arguments)
            self.call.progress = self.progress
            self.call.x_only = is_x_tool(self.tool.name)
            outcome = self._handle(self.call)
        except PostdeskError as error:
            outcome = error
        except Exception as error:
            logger.exception("The tool %s stopped unexpectedly.", self.tool.name)
            # Every change, and every post, has its row before anything is sent.
            untouched = isinstance(error, Error) and not self.rows
            outcome = database.nothing_sent() if untouched else self._crash()
        try:
            self._keep_record(caller, outcome)
        except DatabaseError:
            # The caller must still learn what became of its post.
            logger.exception("The call to %s could not be put on record.", self.tool.name)
        return outcome

    def _handle(self, call: Call) -> Data:
        cancellation.check()  # it may have waited long for this thread
        if self.tool.mutation:
            mistaken_ids.refuse_draft_ids(call)
        try:
            with audit.watching() as self.rows:
                return self.tool.handler(call)
        except PostdeskError as error:
            if error.code is Code.NOT_FOUND:
                error.message += mistaken_ids.hint(call)
            elif error.code is Code.INVALID_MEDIA_ID and error.data is None:
                error.message += hints.media_tools([tool.name for tool in call.tools])
            raise

    def _is_dry_run(self) -> bool:
        """Judged from the raw argument, since a call that is refused may never have been decoded."""
        flag = next((each for each in self.tool.arguments if each.name == "dry_run"), None)
        if flag is None:
            return self.tool.dry_run
        given = self.arguments.get("dry_run")
        return bool(flag.default) if given is None else str(given).strip()[:10].lower() != "false"

    def _keep_record(self, caller: Caller, outcome: Data | PostdeskError) -> None:
        if isinstance(outcome, PostdeskError) and self.tool.mutation:
            self._record_refusal(caller, outcome)
        if self.permissions and not self._is_dry_run():
            agents.note_seen(self.permissions.agent)

    def _record_refusal(self, caller: Caller, error: PostdeskError) -> None:
        actor = self.permissions.actor if self.permissions else caller.without_rights(self.tool.name)
        content = as_attempted(self.arguments)
        if self._is_dry_run():
            if self.tool.impact is Impact.POSTS:
                audit.journal_dry_run(actor, content, error.code)
        elif not self._is_on_record(error):
            account = self.call.touched if self.call else None
            audit.record_refusal(actor, "refuse", error, account, audit.post_parameters(content))

    def _is_on_record(self, error: PostdeskError) -> bool:
        """A verb has recorded it, or it is the outcome of a draft or request, whose own rows tell of it."""
        return error.data is not None or any(
            row.error_code and row.action == self.tool.name for row in self.rows
        )

    def _crash(self) -> PostdeskError:
        """Says nothing of the exception, which may hold anything."""
        if self.call is None or not self.tool.mutation or self._is_dry_run():
            return PostdeskError(Code.API_ERROR, f"{OWN_FAULT} Tell an administrator.")
        if self.tool.impact is Impact.POSTS:
            return PostdeskError(
                Code.OUTCOME_UNKNOWN,
                f"{OWN_FAULT} The post may be live: do not repeat the call. Look for it with list_drafts.",
            )
        return PostdeskError(
            Code.API_ERROR, f"{OWN_FAULT} Check whether the change was made before repeating it."
        )
