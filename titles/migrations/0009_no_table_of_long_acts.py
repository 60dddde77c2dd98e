"""A long act's form is now part of its job. One that still waits is carried over; finished ones were only for showing."""

from typing import Any

from django.db import migrations


def carry_over(apps: Any, schema_editor: Any) -> None:
    for waiting in apps.get_model("titles", "LongAct").objects.filter(state="waiting"):
        job = waiting.job
        job.private = {"data": waiting.data, "key": "", "then": ""}
        job.arguments = {
            "user": waiting.user_id,
            "path": waiting.address.partition("?")[0],
            "page": waiting.page,
            "act": waiting.slug,
            "subject": waiting.subject_id,
            "confirmed": waiting.confirmed,
            "sent": "",
        }
        job.save()


class Migration(migrations.Migration):
    dependencies = [("titles", "0008_balance_counts"), ("registry", "0031_private_part_of_jobs")]

    operations = [migrations.RunPython(carry_over), migrations.DeleteModel("LongAct")]
