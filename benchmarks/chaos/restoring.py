"""A backup while everything runs, and a restore of it with the tools that the manual names."""

import subprocess
from contextlib import suppress

from django.db import connection

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.workflow.install import backups, folder_lock
from social.workflow.install.installation import prepare
from tests.support.postgres import programs
from tests.support.processes import wait_for


def back_up(installation):
    if installation.database_url:
        _run("pg_dump", "--format=custom", "--file", _file(installation), installation.database_url)
    else:
        backups.back_up(system("backup"), _file(installation))


def restore(installation):
    wait_for(_all_others_have_ended, "the killed processes to end")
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


def _all_others_have_ended():
    with suppress(PostdeskError), folder_lock.alone():
        return True
    return False
