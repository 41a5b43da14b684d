"""What the export commands share."""

import io
import os
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from social.contract.actors import Actor, system
from social.contract.errors import PostdeskError
from social.workflow import exports
from social.workflow.install import installation


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a day. Write it as 2030-01-31.") from None


class ExportCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        formats = [form.value for form in exports.Format]
        parser.add_argument("--format", choices=formats, help="default: json for a .json output, else csv")
        parser.add_argument("--output", "-o", metavar="FILE", help="default: standard output")
        parser.add_argument("--account", metavar="HANDLE", help="default: every account")
        parser.add_argument("--since", type=day, metavar="DAY", help="the first day (UTC), as 2030-01-31")
        parser.add_argument("--until", type=day, metavar="DAY", help="the last day (UTC)")

    def pieces(
        self, actor: Actor, form: exports.Format, scope: exports.Scope, options: dict[str, Any]
    ) -> Iterator[str]:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        installation.prepare()
        output = None if options["output"] in (None, "-") else Path(options["output"])
        implied = "json" if output and output.suffix.lower() == ".json" else "csv"
        form = exports.Format(options["format"] or implied)
        try:
            account = exports.account_named(options["account"]) if options["account"] else None
            scope = exports.Scope(account, options["since"], options["until"])
            pieces = self.pieces(system("export"), form, scope, options)
            if output:
                _write_file(output, exports.as_file(form, pieces))
            else:
                self._print(pieces)
        except PostdeskError as error:
            raise CommandError(error.message) from None
        except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            raise CommandError(
                f"The export cannot be written ({error.strerror}). Choose another --output."
            ) from None

    def _print(self, pieces: Iterator[str]) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for piece in pieces:
            self.stdout.write(piece, ending="")
        self.stdout.flush()


def _write_file(path: Path, pieces: Iterator[bytes]) -> None:
    """An export that fails leaves an earlier one as it was."""
    is_device = path.exists() and not path.is_file()
    path = path if is_device else path.resolve()
    partial = path if is_device else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(pieces)
        if not is_device:
            partial.replace(path)
    finally:
        if not is_device:
            partial.unlink(missing_ok=True)
