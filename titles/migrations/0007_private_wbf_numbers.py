from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_private(apps: Any, schema_editor: Any) -> None:
    """Every number on record: nothing tells which were entered while the form said "It is not published"."""
    players = apps.get_model("registry", "Player").objects.filter(erased=False)
    in_editions = apps.get_model("titles", "EditionLine").objects.exclude(wbf_number="").values("player")
    numbered = players.filter(~models.Q(wbf_number="") | models.Q(pk__in=in_editions))
    private = apps.get_model("titles", "PrivateWbfNumber")
    private.objects.bulk_create(private(player_id=pk) for pk in numbered.values_list("pk", flat=True))


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0015_private_reasons"),
        ("titles", "0006_long_acts"),
    ]

    operations = [
        migrations.CreateModel(
            name="PrivateWbfNumber",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="private_wbf_number",
                        serialize=False,
                        to="registry.player",
                    ),
                ),
            ],
        ),
        migrations.RunPython(keep_private, migrations.RunPython.noop),
    ]
