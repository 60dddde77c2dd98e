import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("wizard", "0002_awards_are_append_only"),
    ]

    operations = [
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(verbose_name="uploaded")),
                ("count", models.PositiveIntegerField(verbose_name="games")),
                ("first_played", models.DateTimeField(verbose_name="first game")),
                ("last_played", models.DateTimeField(verbose_name="last game")),
                ("undone_at", models.DateTimeField(null=True, verbose_name="undone")),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="game",
            name="game_once",
        ),
        migrations.AlterField(
            model_name="game",
            name="status",
            field=models.CharField(
                choices=[
                    ("counts", "Counts"),
                    ("void", "Void"),
                    ("replaced", "Replaced by a correction"),
                    ("taken-back", "Taken back"),
                ],
                default="counts",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="game",
            name="upload",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="games", to="wizard.upload"
            ),
        ),
        migrations.AddConstraint(
            model_name="game",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("counts", "void"))), fields=("key",), name="game_once"
            ),
        ),
    ]
