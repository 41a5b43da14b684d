"""The entry point behind `manage.py` and `postdesk`."""

import gc
import os
import sys
from importlib import import_module

from config.environment import IN_CHECKOUT, ROOT, SettingError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would print its own
        print(f"Postdesk {_version()}")
        return
    if sys.argv[1:2] == ["run_mcp"]:
        # Standard output belongs to the protocol: a stray print at start-up must not reach it.
        sys.stdout = sys.stderr
        gc.disable()  # until it serves: while it loads, there is much to scan and little to free
    try:
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except SettingError as error:
        sys.exit(f"Postdesk cannot start. {error}")

    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    from social.contract.errors import PostdeskError

    try:
        execute_from_command_line()
    except PostdeskError as error:
        sys.exit(str(error))
    except DatabaseError as error:  # Django's own commands, and a database that goes away midway
        if "--traceback" in sys.argv:
            raise
        from social.workflow.core.database import unusable

        sys.exit(str(unusable(error)))
    except KeyboardInterrupt:
        sys.exit(130)


def _version() -> str:
    import tomllib
    from importlib.metadata import version

    if IN_CHECKOUT:
        return str(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"])
    return version("postdesk")
