from typing import Any

from django.db import migrations, models
from django.db.models import Q


def fill(apps: Any, editor: Any) -> None:
    accounts = apps.get_model("registry", "Account").objects
    lines = apps.get_model("titles", "EditionLine").objects
    for day in set(accounts.filter(cut_off__isnull=False).values_list("cut_off", flat=True)):
        opened = accounts.filter(cut_off=day)
        theirs = Q(player__in=opened.values("player")) | Q(player__in=opened.values("home"))
        lines.filter(theirs, title_since=day).update(undated=True)


class Migration(migrations.Migration):
    dependencies = [
        ("titles", "0010_owner"),
    ]

    operations = [
        migrations.AddField(model_name="editionline", name="undated", field=models.BooleanField(default=False)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
