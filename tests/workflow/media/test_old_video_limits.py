from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from social import migrations
from social.models import Account
from tests.support.drafts import configure


def test_the_old_defaults_are_widened_and_what_staff_set_stays(account, sandbox):
    configure(account, max_video_megabytes=512, max_video_seconds=600)
    configure(sandbox, max_video_megabytes=100, max_video_seconds=140)
    (path,) = Path(migrations.__file__).parent.glob("0003_*.py")

    import_module(f"social.migrations.{path.stem}").widen_video_limits(
        apps, SimpleNamespace(connection=connection)
    )

    limits = [
        (each.max_video_megabytes, each.max_video_seconds)
        for each in Account.objects.filter(pk__in=[account.pk, sandbox.pk])
    ]
    assert limits == [(4000, 600), (100, None)]
