import json
import os
from argparse import ArgumentParser
from typing import Any, TextIO

from django.core.management.base import BaseCommand
from django.db import connection

from mcp_bridge import schemas
from mcp_bridge.callers import Caller
from social.contract.actors import Profile
from social.contract.networks import parse_any_handle
from social.contract.toolsets import ALL, DEFAULT_TOOLSETS, TOOLSETS, parse_toolsets
from social.workflow.accounts import agents
from social.workflow.install import installation


class Command(BaseCommand):
    help = "Serves MCP to one agent over standard input and output."
    requires_system_checks = []  # they would load every admin page

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--profile", default=Profile.WRITE, help=f"{', '.join(Profile)}. Default: write.")
        parser.add_argument(
            "--toolsets",
            default="",
            metavar="A,B",
            help=f"{', '.join(TOOLSETS)}, or {ALL}. Default: {','.join(DEFAULT_TOOLSETS)}.",
        )
        parser.add_argument("--agent", default="local", metavar="NAME", help="Its name in the admin.")
        parser.add_argument("--account", default="", metavar="HANDLE", help="The only account it may use.")
        parser.add_argument("--manifest", action="store_true", help="Print every tool's needs as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        profile = agents.parse_profile(options["profile"])
        toolsets = parse_toolsets(options["toolsets"].split(","))
        account = options["account"] and parse_any_handle(options["account"])
        wire = _claim_standard_output()
        if options["manifest"]:
            print(json.dumps(schemas.manifest(), indent=2), file=wire, flush=True)
            return
        installation.prepare()
        agent = agents.admit(options["agent"])
        caller = Caller(agent.pk, local=True, profile=profile, toolsets=toolsets, account=account)
        caller.check_account()
        agents.note_seen(agent)
        connection.close()  # calls run on other threads

        from mcp_bridge import stdio

        stdio.serve(caller, wire)


def _claim_standard_output() -> TextIO:
    """Whatever else writes to it from here on, even a child process, reaches standard error."""
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    return wire
