from typing import Any

from django.db import migrations, models


def mark_loaded_files(apps: Any, schema_editor: Any) -> None:
    """Nobody counted the events in a file that was loaded."""
    loaded = apps.get_model("registry", "Submission").objects.filter(sent_by="The command line").values("original")
    apps.get_model("registry", "Original").objects.filter(pk__in=loaded).update(events=0)


class Migration(migrations.Migration):
    dependencies = [("registry", "0018_no_packed_rankings")]
    operations = [
        migrations.AddField("original", "events", models.PositiveIntegerField(default=1)),
        migrations.AddIndex(
            "seat",
            models.Index(
                fields=["source"], condition=models.Q(team__gt="") | models.Q(doubts__gt=""), name="seat_with_text"
            ),
        ),
        migrations.RunPython(mark_loaded_files),
    ]
