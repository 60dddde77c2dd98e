import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Month",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField(unique=True, verbose_name="month")),
                ("changed_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(null=True, verbose_name="closed")),
                ("flagged", models.BooleanField(default=False)),
                ("packed_lines", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, verbose_name="user name")),
            ],
            options={
                "verbose_name": "Wizard player",
            },
        ),
        migrations.CreateModel(
            name="RuleChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_month", models.DateField(unique=True, verbose_name="in force from")),
                ("qualifying_games", models.PositiveIntegerField(verbose_name="games to enter the tables")),
                ("ranked_games", models.PositiveIntegerField(verbose_name="games for a rank number")),
                (
                    "tie_rounding",
                    models.CharField(
                        choices=[
                            ("up", "Rounded up"),
                            ("nearest", "Rounded to the nearest, halves up"),
                            ("down", "Rounded down"),
                        ],
                        max_length=10,
                        verbose_name="shared places",
                    ),
                ),
                ("time_zone", models.CharField(max_length=64)),
                ("awards", models.BooleanField(verbose_name="MP are awarded")),
            ],
            options={
                "verbose_name": "Wizard settings",
                "verbose_name_plural": "Wizard settings",
            },
        ),
        migrations.CreateModel(
            name="Game",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(db_index=True, max_length=200, verbose_name="game")),
                ("played_at", models.DateTimeField(db_index=True, verbose_name="played")),
                ("month", models.DateField()),
                (
                    "kind",
                    models.CharField(choices=[("regular", "Regular"), ("tournament", "Tournament")], max_length=10),
                ),
                ("digest", models.CharField(max_length=32)),
                (
                    "status",
                    models.CharField(
                        choices=[("counts", "Counts"), ("void", "Void"), ("replaced", "Replaced by a correction")],
                        default="counts",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "replaced"), _negated=True), fields=("key",), name="game_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Award",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("month", models.DateField(db_index=True)),
                ("table", models.CharField(max_length=10)),
                ("mp", models.IntegerField()),
                ("recorded_at", models.DateTimeField()),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="awards", to="wizard.player"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("table", "opening")), fields=("player",), name="opening_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("month", models.DateField()),
                ("counts", models.PositiveSmallIntegerField(choices=[(0, "Not"), (1, "Regular"), (2, "Tournament")])),
                ("place", models.PositiveSmallIntegerField()),
                ("points", models.SmallIntegerField()),
                ("win", models.PositiveSmallIntegerField()),
                (
                    "game",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="seats", to="wizard.game"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="seats", to="wizard.player"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["counts", "month", "player", "points", "win"], name="seat_for_scores")
                ],
            },
        ),
        migrations.CreateModel(
            name="Tenure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("key", models.TextField(db_index=True)),
                ("since", models.DateTimeField(null=True)),
                ("until", models.DateTimeField(null=True)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="tenures", to="wizard.player"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(condition=models.Q(("until", None)), fields=("key",), name="name_held_once")
                ],
            },
        ),
    ]
