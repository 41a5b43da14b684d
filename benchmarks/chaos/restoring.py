"""A backup while everything runs, and a restore of it with the tools that the manual names."""

import subprocess

from django.db import connection

from social.contract.actors import system
from social.workflow.install import backups
from social.workflow.install.installation import prepare
from tests.support.postgres import programs


def back_up(installation):
    if installation.database_url:
        _run("pg_dump", "--format=custom", "--file", _file(installation), installation.database_url)
    else:
        backups.back_up(system("backup"), _file(installation))


def restore(installation):
    """Every other process has stopped."""
    if installation.database_url:
        connection.close()
        _run("pg_restore", "--clean", "--dbname", installation.database_url, _file(installation))
        prepare()
    else:
        backups.restore(system("restore"), _file(installation), replace=True)


def _file(installation):
    return installation.folder / "backup.zip"


def _run(program, *arguments):
    subprocess.run([programs() / program, *arguments], check=True)
