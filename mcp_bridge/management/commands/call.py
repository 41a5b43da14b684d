import asyncio
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from mcp_bridge import scripting, wire
from mcp_bridge.callers import Caller
from mcp_bridge.results import Result, refused
from mcp_bridge.threads import DatabaseThreads
from mcp_bridge.tool import Data
from social.contract.actors import Profile
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.toolsets import ALL, TOOLSETS, parse_toolsets
from social.workflow.accounts import agents
from social.workflow.install import installation


class Command(BaseCommand):
    help = "Calls one tool as an agent, and prints its result as JSON. Exits with 1 if that is an error."
    requires_system_checks = []  # they would load every admin page

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        # Otherwise no name=value could follow a flag.
        parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
        return parser

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tool", metavar="TOOL", help="Such as create_draft or get_capabilities.")
        parser.add_argument(
            "pairs", nargs="*", default=[], metavar="name=value", help="An argument. Write a list as JSON."
        )
        parser.add_argument(
            "--json",
            action="append",
            metavar="ARGS",
            help="Arguments as a JSON object, or - to read that from standard input.",
        )
        parser.add_argument("--agent", default="local", metavar="NAME", help="Its name in the admin.")
        parser.add_argument("--profile", help=f"{', '.join(Profile)}. Default: the agent's, else write.")
        parser.add_argument(
            "--toolsets", default="", metavar="A,B", help=f"{', '.join(TOOLSETS)}, or {ALL}. As for run_mcp."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            result = _call(options)
        except PostdeskError as error:
            result = refused(error)
        # As bytes: a terminal's encoding must not lose the result of a post that has gone out.
        sys.stdout.buffer.write(result.as_json(indent=2) + b"\n")
        sys.stdout.buffer.flush()
        if result.error:
            self.stderr.write(result.error.message)  # for the log of a script that captures the result
            sys.exit(1)


def _call(options: Data) -> Result:
    arguments = _arguments(options["pairs"], options["json"] or [])
    profile = None if options["profile"] is None else agents.parse_profile(options["profile"])
    toolsets = parse_toolsets(options["toolsets"].split(","))
    installation.prepare()
    agent = agents.admit(options["agent"], by="call")
    caller = Caller(agent.pk, local=True, profile=profile, toolsets=toolsets)
    with _cancelled_by_signals() as cancelled, DatabaseThreads(1) as threads:
        return asyncio.run(scripting.call(threads, caller, options["tool"], arguments, cancelled))


def _arguments(pairs: Sequence[str], objects: Sequence[str]) -> Data:
    """A value stays a string. The tool's declaration says whether it is read as something else."""
    given = [item for each in objects for item in _object(each).items()]
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise invalid(f'{quoted(pair)} is not name=value. Quote a value with spaces: text="Hello there".')
        given.append((name, value))
    arguments: Data = {}
    for name, value in given:
        if name in arguments:
            raise invalid(f"{quoted(name)} is given twice. Give it once, and write a list as JSON.")
        arguments[name] = value
    return arguments


def _object(source: str) -> Data:
    if source == "-":
        message = sys.stdin.buffer.read(wire.MAX_BYTES + 1)
    else:
        message = source.encode(errors="surrogateescape")
    return scripting.arguments_in(wire.admit(message))


@contextmanager
def _cancelled_by_signals() -> Iterator[Event]:
    """A call that waits then stops. A post in flight is finished, and its result is printed."""
    cancelled = Event()
    stops = (signal.SIGINT, signal.SIGTERM)
    earlier = {number: signal.signal(number, lambda *_: cancelled.set()) for number in stops}
    try:
        yield cancelled
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
