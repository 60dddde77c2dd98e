import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("player_ref", models.CharField(blank=True, max_length=200, verbose_name="id")),
                ("name", models.CharField(blank=True, max_length=200)),
                ("name_key", models.TextField(blank=True)),
                ("cut_off", models.DateField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("demo", models.BooleanField(default=False)),
                ("wizard_shown", models.BooleanField(default=True)),
                ("swept_at", models.DateTimeField(null=True)),
                ("beat_at", models.DateTimeField(null=True)),
                ("require_codes", models.BooleanField(default=False)),
                ("mailed_through", models.BigIntegerField(default=0)),
                ("erasure_key", models.CharField(blank=True, max_length=64)),
                ("verified_at", models.DateTimeField(null=True)),
                ("differences", models.JSONField(default=list)),
            ],
            options={
                "verbose_name_plural": "installation",
            },
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("recipients", models.JSONField()),
                ("subject", models.CharField(max_length=300)),
                ("body", models.TextField()),
                ("secret", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(verbose_name="written")),
                ("sent_at", models.DateTimeField(null=True, verbose_name="sent")),
            ],
            options={
                "verbose_name_plural": "mail",
            },
        ),
        migrations.CreateModel(
            name="Organiser",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=20, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("time_zone", models.CharField(max_length=64)),
                ("website", models.URLField(blank=True)),
                ("trusted_from_size", models.PositiveIntegerField(null=True)),
                ("cut_off", models.DateField(null=True)),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("size", models.PositiveBigIntegerField()),
                ("deleted_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="RuleChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField(unique=True, verbose_name="in force from")),
                ("twelve_joins_above", models.BooleanField(verbose_name="12 boards count with 13 to 17")),
                ("eighteen_joins_above", models.BooleanField(verbose_name="18 boards count with 19 or more")),
                (
                    "rounding",
                    models.CharField(
                        choices=[
                            ("nearest", "To the nearest whole point, halves up"),
                            ("up", "Always up, to a whole point"),
                            ("hundredths", "To hundredths, halves up"),
                        ],
                        max_length=12,
                    ),
                ),
            ],
            options={
                "ordering": ["first_day"],
            },
        ),
        migrations.CreateModel(
            name="Ban",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="bans", to="registry.account"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=50)),
                ("key", models.CharField(max_length=200)),
                ("title", models.CharField(max_length=300, verbose_name="job")),
                ("arguments", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("due_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                ("outcome", models.TextField(blank=True)),
            ],
            options={
                "indexes": [models.Index(fields=["status", "due_at"], name="registry_jo_status_6d535e_idx")],
                "constraints": [models.UniqueConstraint(fields=("kind", "key"), name="job_once")],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail address")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("secretary", "Secretary"),
                            ("assistant", "Assistant"),
                            ("auditor", "Auditor"),
                            ("wizard", "Wizard"),
                            ("organiser", "Organiser"),
                        ],
                        max_length=20,
                    ),
                ),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                ("used_at", models.DateTimeField(null=True, verbose_name="used")),
                (
                    "organiser",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="invitations",
                        to="registry.organiser",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Erased",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("keyed_hash", models.CharField(max_length=32, unique=True)),
                ("stand_in_id", models.CharField(blank=True, max_length=40)),
                ("stand_in_name", models.CharField(max_length=60)),
                (
                    "organiser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="erased", to="registry.organiser"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Application",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("website", models.URLField(blank=True)),
                ("time_zone", models.CharField(max_length=64)),
                ("contact", models.CharField(max_length=150)),
                ("email", models.EmailField(max_length=254, verbose_name="e-mail address")),
                ("about", models.TextField()),
                ("received_at", models.DateTimeField(verbose_name="received")),
                (
                    "status",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("approved", "Sanctioned"), ("declined", "Declined")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "organiser",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.organiser",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="account",
            name="organiser",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="accounts",
                to="registry.organiser",
            ),
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=150)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("secretary", "Secretary"),
                            ("assistant", "Assistant"),
                            ("auditor", "Auditor"),
                            ("wizard", "Wizard"),
                            ("organiser", "Organiser"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "organiser",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="people",
                        to="registry.organiser",
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="person", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "people",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("country", models.CharField(blank=True, max_length=3)),
                ("name_from", models.DateField(null=True)),
                ("country_from", models.DateField(null=True)),
                ("hidden", models.BooleanField(default=False, verbose_name="hidden from the public")),
                ("erased", models.BooleanField(default=False)),
                ("wbf_number", models.CharField(blank=True, max_length=30, verbose_name="WBF number")),
                (
                    "linked_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="linked_in",
                        to="registry.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NameWord",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "word", "player_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("word", models.CharField(max_length=40)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="words", to="registry.player"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="account",
            name="home",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="own_accounts", to="registry.player"
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="player",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="accounts", to="registry.player"
            ),
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "answer",
                    models.CharField(
                        choices=[
                            ("open", "Not answered"),
                            ("same", "The same person"),
                            ("different", "Different people"),
                        ],
                        db_index=True,
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="registry.account",
                        verbose_name="name only",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.account",
                        verbose_name="account with an id",
                    ),
                ),
            ],
            options={
                "verbose_name": "who-is-who question",
            },
        ),
        migrations.CreateModel(
            name="Sanction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField()),
                ("last_day", models.DateField(null=True)),
                ("revoked_from", models.DateField(null=True)),
                ("from_import", models.BooleanField(default=False)),
                (
                    "organiser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="sanctions", to="registry.organiser"
                    ),
                ),
            ],
            options={
                "ordering": ["first_day"],
            },
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("pairs", "Pairs"), ("individual", "Individual"), ("teams", "Teams")], max_length=10
                    ),
                ),
                ("boards", models.PositiveSmallIntegerField()),
                ("weekdays", models.JSONField()),
                ("times", models.JSONField()),
                ("minutes", models.PositiveIntegerField()),
                ("time_zone", models.CharField(max_length=64)),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("special_table", models.JSONField(null=True)),
                ("notified_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("notified", "Waiting for approval"),
                            ("approved", "Approved"),
                            ("declined", "Declined"),
                            ("cancelled", "Cancelled"),
                            ("unnotified", "Not notified"),
                        ],
                        max_length=12,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("chased_at", models.DateTimeField(null=True)),
                (
                    "organiser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="series", to="registry.organiser"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "series",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32)),
                ("name", models.CharField(max_length=200)),
                ("event_id", models.CharField(blank=True, max_length=200, verbose_name="organiser's id")),
                (
                    "kind",
                    models.CharField(
                        choices=[("pairs", "Pairs"), ("individual", "Individual"), ("teams", "Teams")], max_length=10
                    ),
                ),
                ("boards", models.PositiveSmallIntegerField()),
                ("time_zone", models.CharField(max_length=64)),
                ("end_date", models.DateField()),
                ("start_time", models.TimeField(null=True)),
                ("deadline", models.DateTimeField()),
                ("starts_at", models.DateTimeField(null=True)),
                ("ends_at", models.DateTimeField(null=True)),
                ("notified_at", models.DateTimeField(null=True)),
                ("new_starts_at", models.DateTimeField(null=True)),
                ("new_ends_at", models.DateTimeField(null=True)),
                ("move_reason", models.TextField(blank=True)),
                ("special_table", models.JSONField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("notified", "Waiting for approval"),
                            ("approved", "Approved"),
                            ("declined", "Declined"),
                            ("cancelled", "Cancelled"),
                            ("unnotified", "Not notified"),
                        ],
                        max_length=12,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "result",
                    models.CharField(
                        choices=[
                            ("awaited", "Not sent yet"),
                            ("waiting", "With the secretary"),
                            ("returned", "Returned for mending"),
                            ("rejected", "Rejected"),
                            ("posted", "Posted"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="awaited",
                        max_length=12,
                    ),
                ),
                ("first_submitted_at", models.DateTimeField(null=True)),
                ("excused", models.BooleanField(default=False)),
                ("reminded", models.PositiveSmallIntegerField(default=0)),
                (
                    "organiser",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="registry.organiser",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="registry.series",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "With the secretary"),
                            ("posted", "Posted"),
                            ("returned", "Returned for mending"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("replaced", "Replaced by a later version"),
                            ("corrected", "Posted, then corrected"),
                            ("reversed", "Posted, then withdrawn"),
                        ],
                        max_length=12,
                    ),
                ),
                ("sent_at", models.DateTimeField(verbose_name="received")),
                ("sent_by", models.CharField(max_length=200)),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("decided_by", models.CharField(blank=True, max_length=200)),
                ("reason", models.TextField(blank=True)),
                ("file_name", models.CharField(blank=True, max_length=200)),
                ("file_key", models.CharField(blank=True, max_length=32)),
                ("places_digest", models.CharField(max_length=32)),
                ("awards_digest", models.CharField(max_length=32)),
                ("end_date", models.DateField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("pairs", "Pairs"), ("individual", "Individual"), ("teams", "Teams")], max_length=10
                    ),
                ),
                ("boards", models.PositiveSmallIntegerField()),
                ("entrants", models.PositiveIntegerField()),
                ("points", models.PositiveBigIntegerField()),
                ("warnings", models.PositiveIntegerField()),
                ("late", models.BooleanField(default=False)),
                ("unnotified", models.BooleanField(default=False, verbose_name="not notified")),
                ("correction", models.BooleanField(default=False)),
                ("to_everyone", models.BooleanField(default=False)),
                ("by_staff", models.BooleanField(default=False)),
                ("held", models.BooleanField(default=False, verbose_name="needs a reason")),
                ("waits_because", models.CharField(blank=True, max_length=200)),
                ("request_key", models.CharField(max_length=32, null=True, unique=True)),
                ("packed_changes", models.TextField(default="[]")),
                ("packed_scale", models.TextField()),
                ("packed_findings", models.TextField()),
                ("packed_read_findings", models.TextField()),
                ("packed_ranking", models.TextField()),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="registry.event",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="registry.original",
                    ),
                ),
            ],
            options={
                "verbose_name": "result",
            },
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("batch", models.UUIDField(db_index=True, null=True)),
                ("created_at", models.DateTimeField()),
                ("file_name", models.CharField(max_length=200)),
                ("choices", models.JSONField(default=dict)),
                ("data", models.BinaryField()),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                (
                    "event",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="registry.event"),
                ),
                (
                    "organiser",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="registry.organiser"),
                ),
                (
                    "submission",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="registry.submission"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suspension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField()),
                ("lifted_from", models.DateField(null=True)),
                (
                    "organiser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="suspensions", to="registry.organiser"
                    ),
                ),
            ],
            options={
                "ordering": ["first_day"],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("ending", models.CharField(max_length=4)),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("revoked_at", models.DateTimeField(null=True, verbose_name="revoked")),
                ("used_at", models.DateTimeField(null=True, verbose_name="last used")),
                ("uses", models.PositiveIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="tokens", to="registry.person"
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="ColumnMapping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("headings_digest", models.CharField(max_length=32)),
                ("columns", models.JSONField()),
                (
                    "organiser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="mappings", to="registry.organiser"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("organiser", "headings_digest"), name="mapping_once")],
            },
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(verbose_name="when")),
                ("who", models.CharField(max_length=200)),
                ("verb", models.CharField(db_index=True, max_length=50, verbose_name="kind")),
                ("what", models.TextField()),
                ("why", models.TextField(blank=True)),
                ("subject_type", models.CharField(max_length=50)),
                ("subject_id", models.BigIntegerField(null=True)),
                ("details", models.JSONField(default=dict)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organiser",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="registry.organiser",
                    ),
                ),
            ],
            options={
                "verbose_name": "logged action",
                "verbose_name_plural": "action log",
                "indexes": [models.Index(fields=["subject_type", "subject_id"], name="registry_ac_subject_21048f_idx")],
            },
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("organiser__isnull", False), ("role", "organiser")),
                    models.Q(models.Q(("role", "organiser"), _negated=True), ("organiser__isnull", True)),
                    _connector="OR",
                ),
                name="staff_or_organiser",
            ),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(fields=["country"], name="registry_pl_country_59419b_idx"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("wbf_number", ""), _negated=True),
                fields=["wbf_number"],
                name="player_by_wbf_number",
            ),
        ),
        migrations.AddIndex(
            model_name="account",
            index=models.Index(fields=["name_key"], name="registry_ac_name_ke_639932_idx"),
        ),
        migrations.AddIndex(
            model_name="account",
            index=models.Index(condition=models.Q(("player_ref", "")), fields=["organiser"], name="account_without_id"),
        ),
        migrations.AddIndex(
            model_name="account",
            index=models.Index(
                condition=models.Q(("cut_off__isnull", False)), fields=["cut_off"], name="account_by_cut_off"
            ),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(fields=("organiser", "key"), name="account_once"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("account", "other"), name="question_once"),
        ),
        migrations.AddConstraint(
            model_name="sanction",
            constraint=models.CheckConstraint(
                condition=models.Q(("last_day__gte", models.F("first_day"))), name="sanction_in_order"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["key"], name="registry_ev_key_d1fff5_idx"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["organiser", "end_date"], name="registry_ev_organis_ed5270_idx"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["end_date"], name="registry_ev_end_dat_301485_idx"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("status", "notified")), fields=["end_date"], name="event_to_approve"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("new_starts_at__isnull", False)), fields=["new_starts_at"], name="event_moving"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("series__isnull", False)), fields=["series"], name="event_in_series"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("result", "posted"), _negated=True),
                fields=["organiser", "deadline"],
                name="event_unposted",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("declined", "cancelled")), _negated=True),
                fields=("key", "organiser"),
                name="event_once",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(condition=models.Q(("status", "waiting")), fields=["id"], name="result_waiting"),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["file_key"], name="registry_su_file_ke_edc485_idx"),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["places_digest"], name="registry_su_places__37dc77_idx"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("event", "version"), name="version_once"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("waiting", "posted"))),
                fields=("event", "status"),
                name="one_in_force",
            ),
        ),
    ]
