import secrets
from typing import Any

from django.core.management import call_command
from django.db import migrations


def set_up(apps: Any, editor: Any) -> None:
    apps.get_model("registry", "Installation").objects.create(pk=1, erasure_key=secrets.token_hex(32))
    call_command("createcachetable", "wbfpoints_cache", database=editor.connection.alias, verbosity=0)
    if editor.connection.vendor == "postgresql":
        # Search takes ranges of words, which needs byte order whatever the database's locale.
        editor.execute('ALTER TABLE registry_nameword ALTER COLUMN word TYPE varchar(40) COLLATE "C"')


class Migration(migrations.Migration):
    dependencies = [("registry", "0001_initial")]
    operations = [migrations.RunPython(set_up)]
