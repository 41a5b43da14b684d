import io
import json
import re
import sys
import time
from datetime import time as time_of_day
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from social.contract.actors import system
from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import MAX_BYTES, Choices, Column, DateOrder, NeedsMapping, RowError, Similar
from social.contract.times import iso_local
from social.workflow.drafts.describing import times
from social.workflow.imports.preview import check
from social.workflow.imports.report import Entry, Report
from social.workflow.imports.saving import import_file
from social.workflow.install import installation

_PROGRESS_SECONDS = 2
_MOST_LISTED = 20
_ORDER_HINT = " Pass --day-first or --month-first."
_TIME_HINT = " Or pass --default-time HH:MM."
_MAPPING_HINT = (
    " Pass --column FIELD=NAME to read a column, or --ignore-column NAME to leave it out. "
    f"The fields are: {', '.join(Column)}."
)
_SIMILAR_HINT = "Pass --similar update to update those drafts that are still unsubmitted, or skip or add."


class Command(BaseCommand):
    help = "Adds a content plan (CSV, TSV, xlsx, xls or ods) as drafts: all of its rows, or none."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="or - for standard input")
        parser.add_argument("--account", metavar="HANDLE", default="", help="for rows that name none")
        parser.add_argument("--dry-run", action="store_true", help="check the file; save and fetch nothing")
        parser.add_argument("--json", action="store_true", help="print the outcome as JSON")
        order = parser.add_mutually_exclusive_group()
        order.add_argument("--day-first", action="store_true", help="03/04/2030 is 3 April")
        order.add_argument("--month-first", action="store_true", help="03/04/2030 is March 4")
        parser.add_argument(
            "--column",
            metavar="FIELD=NAME",
            action="append",
            default=[],
            help="read that column as that field",
        )
        parser.add_argument(
            "--ignore-column", metavar="NAME", action="append", default=[], help="leave that column out"
        )
        parser.add_argument("--default-time", metavar="HH:MM", help="for rows with only a date")
        parser.add_argument(
            "--similar",
            choices=[each.value for each in Similar],
            help="for rows that look like earlier drafts",
        )

    def handle(self, *args: Any, file: str, account: str, dry_run: bool, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        installation.prepare()
        order = next((each for each in DateOrder if options[each.name.lower()]), None)
        self._shown_at = time.monotonic()
        actor = system("import")
        try:
            choices, data, progress = _choices(options), _read(file), self._show_progress
            if dry_run:
                report = check(actor, data, account, order, progress, choices=choices)
            else:
                report = import_file(actor, data, Path(file).name, account, order, progress, choices=choices)
        except PostdeskError as error:
            message = error.message + (_MAPPING_HINT if isinstance(error, NeedsMapping) else "")
            if options["json"]:
                self._print_json(Report(), dry_run, [{"row": None, "message": message}])
            raise CommandError(message) from None
        errors = [{"row": error.row, "message": _with_hint(error)} for error in report.errors]
        if report.similar and not choices.similar:
            report.notes.append(_SIMILAR_HINT)
        if options["json"]:
            self._print_json(report, dry_run, errors)
        else:
            self._print_text(report, dry_run, errors)
        if errors:
            raise CommandError(
                f"Nothing was imported. Fix {len(errors):,} error{pluralize(errors)} and try again."
            )

    def _show_progress(self, step: str, done: int, total: int) -> None:
        if total and time.monotonic() - self._shown_at > _PROGRESS_SECONDS:
            self._shown_at = time.monotonic()
            self.stderr.write(f"{step}: {done:,} of {total:,}", style_func=str)

    def _print_json(self, report: Report, dry_run: bool, errors: list[dict[str, Any]]) -> None:
        new = [] if errors else report.new
        outcome = {
            "success": not errors,
            "dry_run": dry_run,
            "created": 0 if dry_run else len(new),
            "updated": 0 if dry_run or errors else len(report.updated),
            "skipped": report.skipped,
            "errors": errors,
            "notes": report.notes,
            "drafts": [_described(entry) for entry in new],
            "similar": [
                {
                    "row": each.rows[0],
                    "draft_id": each.earlier.draft_id,
                    "can_update": each.earlier.can_update,
                }
                for each in report.similar
                if each.earlier
            ],
        }
        self.stdout.write(json.dumps(outcome, indent=2))

    def _print_text(self, report: Report, dry_run: bool, errors: list[dict[str, Any]]) -> None:
        for note in report.notes:
            self.stderr.write(note, style_func=self.style.WARNING)
        for error in errors:
            self.stderr.write(f"Row {error['row']}: {error['message']}")
        if errors:
            return
        new = report.new
        for entry in new[:_MOST_LISTED]:
            self.stdout.write(_line(entry))
        if len(new) > _MOST_LISTED:
            self.stdout.write(f"and {len(new) - _MOST_LISTED:,} more")
        already = f" {report.skipped:,} already here." if report.skipped else ""
        if updated := report.updated:
            already += f" {'Would update' if dry_run else 'Updated'} {len(updated):,}."
        self.stdout.write(
            f"{'Would import' if dry_run else 'Imported'} {len(new):,} draft{pluralize(new)}.{already}"
        )


def _choices(options: dict[str, Any]) -> Choices:
    columns: dict[str, Column | None] = dict.fromkeys(options["ignore_column"])
    for pair in options["column"]:
        field, _, name = pair.partition("=")
        field = field.strip().lower()
        if not name or field not in list(Column):
            raise invalid(
                f"Write --column {quoted(pair)} as FIELD=NAME. The fields are: {', '.join(Column)}."
            )
        if name in columns:
            raise invalid(
                f"The column {quoted(name)} is named twice. Give it one --column or --ignore-column."
            )
        columns[name] = Column(field)
    clock = options["default_time"]
    if clock and not re.fullmatch(r"(?:[01]?[0-9]|2[0-3]):[0-5][0-9]", clock):
        raise invalid(f"Write --default-time {quoted(clock)} as HH:MM, such as 09:00.")
    return Choices(
        columns or None,
        default_time=time_of_day.fromisoformat(clock.zfill(5)) if clock else None,
        similar=Similar(options["similar"]) if options["similar"] else None,
    )


def _with_hint(error: RowError) -> str:
    return error.message + (_ORDER_HINT if error.needs_date_order else _TIME_HINT if error.needs_time else "")


def _read(file: str) -> bytes:
    """One byte past the limit is enough to have the file refused."""
    if file == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with Path(file).open("rb") as source:
            return source.read(MAX_BYTES + 1)
    except OSError as error:
        raise invalid(f"{file} cannot be read ({error.strerror}). Check its path.") from None


def _described(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.draft_id,
        "rows": list(dict.fromkeys(entry.rows)),
        "account": entry.account.handle or None,
        **({"group": entry.group} if entry.group else {}),
        **times("scheduled_for", entry.scheduled_for, entry.account),
        "tags": entry.tags,
        "parts": [
            {
                "text": part.text,
                "media": [{"alt_text": each.alt_text} for each in part.media],
                "poll": part.poll and {"options": part.poll.options, "duration_minutes": part.poll.minutes},
            }
            for part in entry.content.parts
        ],
    }


def _line(entry: Entry) -> str:
    when = iso_local(entry.scheduled_for, entry.account.time_zone) if entry.scheduled_for else "no time"
    thread = f", thread of {len(entry.rows)}" if len(entry.rows) > 1 else ""
    return f"{entry.account}, {when}{thread}: {quoted(entry.content.parts[0].text)}"
