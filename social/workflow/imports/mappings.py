"""Remembers the user's choices for a plan's columns, for the next file with the same ones."""

from social.contract.plans import Column, ColumnChoices
from social.kernel.plans.tables import Table
from social.models import ColumnMapping
from social.workflow.imports.report import Report


def remembered(table: Table) -> ColumnChoices:
    stored = ColumnMapping.objects.filter(signature=table.signature).values_list("columns", flat=True).first()
    return {key: Column(value) if value else None for key, value in (stored or {}).items()}


def remember(report: Report) -> None:
    if chosen := {column.key: column.read_as for column in report.columns if column.is_chosen}:
        if report.table.signature:
            ColumnMapping.objects.update_or_create(
                signature=report.table.signature, defaults={"columns": chosen}
            )
    else:
        ColumnMapping.objects.filter(signature=report.table.signature).delete()
