from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from social.contract.actors import Actor
from social.contract.states import State
from social.management.exporting import ExportCommand
from social.workflow import exports


class Command(ExportCommand):
    help = "Writes drafts as CSV or JSON. --since and --until go by the day a draft was created."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--state", choices=[state.value for state in State])

    def pieces(
        self, actor: Actor, form: exports.Format, scope: exports.Scope, options: dict[str, Any]
    ) -> Iterator[str]:
        return exports.drafts(actor, form, scope, options["state"] or "")
