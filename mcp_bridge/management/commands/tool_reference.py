from typing import Any

from django.core.management.base import BaseCommand

from mcp_bridge.reference import render


class Command(BaseCommand):
    help = "Prints the reference of MCP tools, resources and prompts as Markdown."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(render(), ending="")
