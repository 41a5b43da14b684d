import inspect
import json
import sqlite3
from contextlib import closing

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from social.contract.errors import Code
from social.workflow.install import installation
from tests.support.drafts import refused
from tests.support.installed import refusal
from tests.support.processes import Installation


def test_a_database_from_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("social", "9999_from_the_future")
    with refused(Code.NOT_CONFIGURED, "newer Postdesk"):
        installation.prepare()


def shape_of_tables():
    from django.db import connection

    look, shape = connection.introspection, []
    with connection.cursor() as cursor:
        for table in look.table_names():
            for column in look.get_table_description(cursor, table):
                shape.append([table, column.name, column.type_code, column.display_size, column.null_ok])
            for rule in look.get_constraints(cursor, table).values():
                shape.append([table, *(rule[key] for key in ("columns", "unique", "foreign_key", "check"))])
    return sorted(str(row) for row in shape if row[0].startswith(("social_", "oauth2_")))


@pytest.mark.slow
@pytest.mark.both_databases
def test_a_first_start_makes_the_tables_that_the_migrations_make(db):
    with Installation() as desk:
        made = desk.python(
            f"{inspect.getsource(shape_of_tables)}import json; print(json.dumps(shape_of_tables()))"
        )
        assert desk.run("migrate", "--check").returncode == 0
    assert json.loads(made) == shape_of_tables() != []


@pytest.mark.slow
def test_the_file_is_copied_before_a_migration_and_at_no_other_start():
    with Installation(database_server="") as desk:
        desk.python("from django.core.management import call_command as c; c('migrate', 'sessions', 'zero')")
        assert not (desk.data_dir / "backups").exists()
        desk.python("")
        desk.python("from django.contrib.sessions.models import Session; Session.objects.count()")
        (copy,) = (desk.data_dir / "backups").iterdir()
        with closing(sqlite3.connect(copy)) as db:
            apps = {app for (app,) in db.execute("SELECT app FROM django_migrations")}
        assert ("social" in apps, "sessions" in apps) == (True, False)


@pytest.mark.slow
def test_a_file_that_is_no_database_gets_one_line_and_is_left_alone():
    with Installation(database_server="") as desk:
        desk.data_dir.mkdir()
        (desk.data_dir / "postdesk.sqlite3").write_text("Not a database. " * 100)
        done = desk.run("qcluster", check=False)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
        assert "restore a backup" in done.stderr
        assert (desk.data_dir / "postdesk.sqlite3").read_text() == "Not a database. " * 100


@pytest.mark.slow
def test_djangos_own_commands_name_the_fix_too_and_a_migration_by_hand_is_enough():
    with Installation() as desk:
        assert "`migrate`" in refusal(desk, "clearsessions")
        desk.run("migrate", "auth")
        desk.run("migrate")
        count = "print(Group.objects.filter(permissions__codename='view_draft').count())"
        assert desk.run("shell", "--verbosity", 0, "--command", count).stdout == "3\n"
        desk.env["DATABASE_URL"] = "postgres://desk@127.0.0.1:1/desk"
        assert "DATABASE_URL" in refusal(desk, "clearsessions")
