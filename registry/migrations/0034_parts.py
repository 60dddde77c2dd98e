"""The parts of an event's result, their plan, and each entrant's way through them."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0033_named_tables"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="whole",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="event",
            name="plan",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="seat",
            name="way",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="submission",
            name="made_of",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="EventPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.PositiveIntegerField()),
                ("label", models.CharField(max_length=200)),
                ("file_name", models.CharField(blank=True, max_length=200)),
                ("options", models.JSONField(default=dict)),
                ("file_facts", models.JSONField()),
                ("stated", models.JSONField(default=dict)),
                ("entrants", models.PositiveIntegerField()),
                ("packed_findings", models.TextField(default="[]")),
                ("added_at", models.DateTimeField()),
                ("added_by", models.CharField(max_length=200)),
                ("removed_at", models.DateTimeField(null=True)),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="parts", to="registry.event"
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="parts",
                        to="registry.original",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="taken_as",
                        to="registry.submission",
                    ),
                ),
            ],
            options={
                "verbose_name": "part",
            },
        ),
        migrations.CreateModel(
            name="PartSeat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entrant", models.PositiveIntegerField()),
                ("role", models.CharField(max_length=10)),
                ("doubts", models.TextField(blank=True)),
                ("field", models.CharField(blank=True, max_length=2)),
                ("place", models.PositiveIntegerField(null=True)),
                ("score", models.TextField(blank=True)),
                ("team", models.TextField(blank=True)),
                ("location", models.TextField(blank=True)),
                ("disqualified", models.BooleanField()),
                ("rank", models.PositiveIntegerField(null=True)),
                ("ranked", models.BooleanField()),
                ("way", models.TextField(null=True)),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seats",
                        to="registry.eventpart",
                    ),
                ),
                (
                    "spelling",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="part_seats", to="registry.spelling"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="eventpart",
            constraint=models.UniqueConstraint(
                condition=models.Q(("removed_at", None)), fields=("event", "key"), name="part_once"
            ),
        ),
        migrations.AddIndex(
            model_name="partseat",
            index=models.Index(fields=["source", "entrant"], name="part_seat_in_order"),
        ),
        migrations.AddIndex(
            model_name="partseat",
            index=models.Index(
                condition=models.Q(("team__gt", ""), ("doubts__gt", ""), _connector="OR"),
                fields=["source"],
                name="part_seat_with_text",
            ),
        ),
    ]
