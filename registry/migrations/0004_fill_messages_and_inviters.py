from typing import Any

from django.db import migrations, models

# Their forms said that the organiser sees the reason.
TOLD = (
    "event.declined", "event.cancelled", "event.move-declined", "series.declined",
    "result.returned", "result.rejected", "result.reversed",
)  # fmt: skip


def fill(apps: Any, schema_editor: Any) -> None:
    actions = apps.get_model("registry", "Action").objects
    actions.filter(verb__in=TOLD).update(message=models.F("why"))
    for invitation in apps.get_model("registry", "Invitation").objects.filter(used_at=None):
        # A later link for the same address has ended any earlier one.
        made = actions.filter(verb="person.invited", what__startswith=f"Invited {invitation.email} (").order_by("pk")
        invitation.invited_by_id = made.values_list("user", flat=True).last()
        invitation.save()


class Migration(migrations.Migration):
    dependencies = [("registry", "0003_messages_and_inviters")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
