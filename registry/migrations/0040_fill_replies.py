"""Each query learns its latest reply, so that one that bounced before this release is reopened too."""

from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    Mail, Request = (apps.get_model("registry", name) for name in ("Mail", "Request"))
    mails = Mail.objects.filter(key__startswith="query:").order_by("pk").values_list("key", "pk")
    latest = {int(key.split(":")[1]): pk for key, pk in mails}
    for pk, earlier_number in Request.objects.filter(organiser=None).values_list("pk", "earlier_number"):
        if reply := latest.get(earlier_number or pk):
            Request.objects.filter(pk=pk).update(reply=reply)


class Migration(migrations.Migration):
    dependencies = [("registry", "0039_replies")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
