from typing import Any

from django.db import migrations, models


def copy_from_the_log(apps: Any, schema_editor: Any) -> None:
    """Only the log had a special table that was refused."""
    decisions = apps.get_model("registry", "Action").objects.filter(
        verb__in=("event.notified", "event.approved", "series.approved"), details__has_key="proposed_table"
    )
    for subject_type, pk, details in list(
        decisions.order_by("pk").values_list("subject_type", "subject_id", "details")
    ):
        if table := details["proposed_table"]:
            apps.get_model(subject_type).objects.filter(pk=pk).update(proposed_table=table)


class Migration(migrations.Migration):
    dependencies = [("registry", "0031_private_part_of_jobs")]

    operations = [
        migrations.AddField("event", "proposed_table", models.JSONField(null=True)),
        migrations.AddField("series", "proposed_table", models.JSONField(null=True)),
        migrations.RunPython(copy_from_the_log, migrations.RunPython.noop),
    ]
