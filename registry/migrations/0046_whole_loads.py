from typing import Any

from django.db import migrations, models

ENDED = ("The results are loaded.", "The files were checked. Nothing is left to load.")


def mark_whole_loads(apps: Any, schema_editor: Any) -> None:
    """Until now only its job's outcome told. A load by the command has no job, and was shown as whole."""
    loads = apps.get_model("registry", "Load").objects
    loads.filter(models.Q(job=None) | models.Q(job__outcome__in=ENDED)).update(whole=True)


class Migration(migrations.Migration):
    dependencies = [("registry", "0045_words_for_search")]

    operations = [
        migrations.AddField(model_name="load", name="whole", field=models.BooleanField(default=False)),
        migrations.RunPython(mark_whole_loads, migrations.RunPython.noop),
    ]
