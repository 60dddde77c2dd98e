import django.db.models.deletion
from django.db import migrations, models


def entered() -> "models.ForeignKey[models.Model]":
    protect = django.db.models.deletion.PROTECT
    return models.ForeignKey(db_index=False, null=True, on_delete=protect, related_name="+", to="registry.action")


class Migration(migrations.Migration):
    dependencies = [("registry", "0023_longer_stand_ins")]
    operations = [
        migrations.AddField("action", "automatic", models.BooleanField(default=False)),
        migrations.AddField("event", "entered", entered()),
        migrations.AddField("event", "move_refusal", models.TextField(blank=True, default="")),
        migrations.AddField("event", "closed_with_series", models.BooleanField(default=False)),
        migrations.AddField("submission", "entered", entered()),
        migrations.AddField("submission", "loaded", models.BooleanField(default=False)),
        migrations.AddField("submission", "obstacle", models.CharField(blank=True, default="", max_length=20)),
        migrations.AddField("submission", "obstacle_value", models.PositiveIntegerField(null=True)),
    ]
