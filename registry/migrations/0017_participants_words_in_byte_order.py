from typing import Any

from django.db import migrations


def collate(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        # Search takes ranges of words, which needs byte order whatever the database's locale.
        editor.execute('ALTER TABLE registry_participantword ALTER COLUMN word TYPE varchar(40) COLLATE "C"')


class Migration(migrations.Migration):
    dependencies = [("registry", "0016_private_reasons")]
    operations = [migrations.RunPython(collate, migrations.RunPython.noop)]
