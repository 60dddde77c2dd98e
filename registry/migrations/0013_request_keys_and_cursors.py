import secrets
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_cursors(apps: Any, schema_editor: Any) -> None:
    """Those that were given out go on working. Later ones are larger than any key."""
    last = apps.get_model("registry", "FeedItem").objects.aggregate(last=models.Max("pk", default=0))["last"]
    offset = 2**40 + secrets.randbelow(2**49)
    apps.get_model("registry", "Installation").objects.update(cursor_offset=offset, plain_cursors_through=last)


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0012_deliveries"),
    ]

    operations = [
        migrations.AddField(model_name="installation", name="cursor_offset", field=models.BigIntegerField(default=0)),
        migrations.AddField(
            model_name="installation", name="plain_cursors_through", field=models.BigIntegerField(default=0)
        ),
        migrations.RunPython(keep_cursors, migrations.RunPython.noop),
        migrations.CreateModel(
            name="RequestKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=32, unique=True)),
                ("sha256", models.CharField(max_length=64)),
                ("options", models.CharField(blank=True, max_length=32)),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.submission",
                    ),
                ),
            ],
        ),
        migrations.RunSQL(
            "INSERT INTO registry_requestkey (digest, sha256, options, submission_id)"
            " SELECT s.request_key, COALESCE(o.sha256, ''), s.request_options, s.id"
            " FROM registry_submission s LEFT JOIN registry_original o ON o.id = s.original_id"
            " WHERE s.request_key IS NOT NULL ORDER BY s.id",
            migrations.RunSQL.noop,
        ),
        migrations.RemoveField(model_name="submission", name="request_key"),
        migrations.RemoveField(model_name="submission", name="request_options"),
    ]
