import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("registry", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rung",
            fields=[
                ("balance", models.BigIntegerField(primary_key=True, serialize=False)),
                ("players", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="YearStart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(unique=True, verbose_name="first day")),
                ("applied_at", models.DateTimeField(null=True, verbose_name="applied")),
            ],
            options={
                "ordering": ["date"],
            },
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="standing",
                        serialize=False,
                        to="registry.player",
                    ),
                ),
                ("balance", models.BigIntegerField()),
                ("title", models.PositiveSmallIntegerField()),
                ("title_since", models.DateField(null=True)),
                ("wotp_on", models.DateField(null=True)),
                ("wobm_on", models.DateField(null=True)),
                ("wobim_on", models.DateField(null=True)),
                ("last_day", models.DateField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["-balance", "player"], name="standing_by_balance"),
                    models.Index(
                        condition=models.Q(("title__gt", 0)),
                        fields=["-title", "title_since", "player"],
                        name="standing_by_title",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="TitleGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.PositiveSmallIntegerField()),
                ("counts_from", models.DateField()),
                ("recorded_at", models.DateTimeField()),
                ("taken_over", models.BooleanField(default=False)),
                ("reason", models.TextField()),
                ("cancelled_at", models.DateTimeField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="grants", to="registry.account"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("award", "Award"),
                            ("reversal", "Reversal"),
                            ("adjustment", "Adjustment"),
                            ("opening", "Opening balance"),
                        ],
                        max_length=10,
                    ),
                ),
                ("amount", models.BigIntegerField()),
                ("counts_from", models.DateField()),
                ("recorded_at", models.DateTimeField(verbose_name="recorded")),
                ("cause", models.CharField(max_length=64, unique=True)),
                ("field", models.CharField(blank=True, max_length=2)),
                ("place", models.PositiveIntegerField(null=True)),
                ("tied", models.PositiveIntegerField(null=True)),
                ("field_size", models.PositiveIntegerField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="registry.account",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="registry.submission",
                    ),
                ),
            ],
            options={
                "verbose_name": "ledger entry",
                "verbose_name_plural": "ledger",
                "indexes": [models.Index(fields=["account", "counts_from", "amount"], name="entry_for_replay")],
            },
        ),
        migrations.CreateModel(
            name="YearEnd",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "player_id", "year_start", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("year_start", models.DateField()),
                ("balance", models.BigIntegerField()),
                ("carried", models.BigIntegerField()),
                ("title", models.PositiveSmallIntegerField()),
                ("title_since", models.DateField(null=True)),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="year_ends",
                        to="registry.player",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["year_start", "-balance", "player"], name="year_end_by_balance")],
            },
        ),
    ]
