import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("registry", "0004_fill_messages_and_inviters")]
    operations = [
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("player_ref", models.CharField(blank=True, max_length=200, verbose_name="id")),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "organiser",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="registry.organiser",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ParticipantWord",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "word", "participant_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("word", models.CharField(max_length=40)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="words", to="registry.participant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Appearance",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "participant_id", "submission_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("place", models.PositiveIntegerField(null=True)),
                ("field_size", models.PositiveIntegerField()),
                ("role", models.CharField(max_length=10)),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="appearances",
                        to="registry.submission",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="appearances",
                        to="registry.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("too-many-boards", "Too many boards in a day"),
                            ("streak", "A streak of wins"),
                            ("quick-title", "Many points very soon"),
                            ("closed-circle", "A closed circle"),
                        ],
                        max_length=20,
                        verbose_name="sign",
                    ),
                ),
                ("events", models.JSONField()),
                ("dismissed_events", models.JSONField(default=list)),
                ("open", models.BooleanField(default=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="signs", to="registry.participant"
                    ),
                ),
            ],
            options={"verbose_name": "sign of farming", "verbose_name_plural": "signs of farming"},
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("results", models.JSONField()),
                ("done", models.PositiveIntegerField(default=0)),
                ("undone", models.PositiveIntegerField(null=True)),
                (
                    "organiser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="withdrawals", to="registry.organiser"
                    ),
                ),
            ],
            options={"verbose_name": "withdrawn span"},
        ),
        migrations.AddField(model_name="installation", name="sign_figures", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="player", name="died_on", field=models.DateField(null=True)),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("died_on__isnull", False)), fields=["died_on"], name="player_deceased"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("organiser", "key", "name"), name="participant_once"),
        ),
        migrations.AddConstraint(
            model_name="sign", constraint=models.UniqueConstraint(fields=("participant", "kind"), name="sign_once")
        ),
    ]
