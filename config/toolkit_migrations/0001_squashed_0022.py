"""Creates the tables as 22 migrations leave them. One by one, those would add seconds to a first start."""

from importlib import import_module
from pkgutil import iter_modules

from django.conf import settings
from django.db import migrations
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState
from oauth2_provider import migrations as originals

APP = "oauth2_provider"
NAMES = sorted(each.name for each in iter_modules(originals.__path__) if each.name < "0023")
MODELS = ("application", "grant", "devicegrant", "idtoken", "accesstoken", "refreshtoken")


def _operations() -> list[Operation]:
    state = ProjectState()
    for name in NAMES:
        for operation in import_module(f"{APP}.migrations.{name}").Migration.operations:
            operation.state_forwards(APP, state)
    # Access and refresh tokens refer to each other, so one key must wait for both tables.
    late_key = state.models[APP, "accesstoken"].fields.pop("source_refresh_token")
    models = [state.models[APP, name] for name in MODELS]
    return [
        *(migrations.CreateModel(each.name, list(each.fields.items()), each.options) for each in models),
        migrations.AddField("accesstoken", "source_refresh_token", late_key),
    ]


class Migration(migrations.Migration):
    initial = True
    replaces = [(APP, name) for name in NAMES]
    dependencies = [migrations.swappable_dependency(settings.AUTH_USER_MODEL)]
    operations = _operations()
