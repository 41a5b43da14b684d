from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from social.contract.actors import Actor
from social.management.exporting import ExportCommand
from social.workflow import exports
from social.workflow.core.audit import Status


class Command(ExportCommand):
    help = "Writes the audit log as CSV or JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--actor", help="such as staff:admin or agent:writer")
        parser.add_argument("--action", help="an MCP tool or a verb, such as x_post_tweet or approve")
        parser.add_argument("--status", choices=[status.value for status in Status])

    def pieces(
        self, actor: Actor, form: exports.Format, scope: exports.Scope, options: dict[str, Any]
    ) -> Iterator[str]:
        return exports.audit_log(actor, form, scope, options)
