"""The tables and columns that the next migration fills. The one after it makes them strict, and drops the old ones."""

from django.db import migrations, models


def key() -> tuple[str, models.BigAutoField]:  # type: ignore[type-arg]
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


VERBS = [
    ("disqualify", "Disqualify"),
    ("reinstate", "Reinstate"),
    ("add", "Add"),
    ("fill-in", "Fill In"),
    ("identify", "Identify"),
    ("distinct", "Distinct"),
    ("state", "State"),
    ("encoding", "Encoding"),
    ("answer", "Answer"),
    ("withdraw", "Withdraw"),
]


class Migration(migrations.Migration):
    dependencies = [("registry", "0015_private_reasons")]
    operations = [
        # First, so that SQLite has their room for the seats.
        migrations.DeleteModel("Appearance"),
        migrations.DeleteModel("ParticipantWord"),
        migrations.CreateModel(
            name="Spelling",
            fields=[
                key(),
                ("player_ref", models.TextField(blank=True, verbose_name="id")),
                ("name", models.TextField(blank=True)),
                ("country", models.TextField(blank=True)),
                (
                    "account",
                    models.ForeignKey(
                        "registry.account", models.PROTECT, null=True, related_name="spellings", db_index=False
                    ),
                ),
            ],
            options={"indexes": [models.Index(fields=["account", "name"], name="spelling_of_account")]},
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                key(),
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
                (
                    "source",
                    models.ForeignKey("registry.submission", models.PROTECT, related_name="seats", db_index=False),
                ),
                (
                    "version",
                    models.ForeignKey(
                        "registry.submission", models.PROTECT, null=True, related_name="own_seats", db_index=False
                    ),
                ),
                ("spelling", models.ForeignKey("registry.spelling", models.PROTECT, related_name="seats")),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                key(),
                ("by_secretary", models.BooleanField()),
                ("verb", models.CharField(choices=VERBS, max_length=12)),
                ("entrant", models.PositiveIntegerField(default=0)),
                ("seat", models.PositiveSmallIntegerField(default=0)),
                ("topic", models.CharField(blank=True, max_length=40)),
                ("detail", models.TextField(blank=True)),
                ("value", models.TextField(blank=True)),
                ("made_at", models.DateTimeField()),
                ("made_by", models.CharField(max_length=200)),
                ("lifted_at", models.DateTimeField(null=True)),
                ("event", models.ForeignKey("registry.event", models.PROTECT, related_name="decisions")),
                (
                    "made_on",
                    models.ForeignKey("registry.submission", models.PROTECT, related_name="decisions", db_index=False),
                ),
                ("new", models.ForeignKey("registry.spelling", models.PROTECT, null=True, related_name="named_in")),
                ("span", models.ForeignKey("registry.withdrawal", models.PROTECT, null=True, related_name="decisions")),
            ],
            options={
                "indexes": [models.Index(fields=["topic"], condition=models.Q(verb="answer"), name="answer_by_topic")]
            },
        ),
        migrations.CreateModel(
            name="Named",
            fields=[
                key(),
                ("decision", models.ForeignKey("registry.decision", models.CASCADE, related_name="+")),
                ("spelling", models.ForeignKey("registry.spelling", models.PROTECT, related_name="+")),
            ],
        ),
        migrations.AddField(
            "decision",
            "people",
            models.ManyToManyField("registry.spelling", through="registry.Named", related_name="decisions"),
        ),
        migrations.AddField("ban", "lifted_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "sign", "account", models.ForeignKey("registry.account", models.PROTECT, null=True, related_name="signs")
        ),
        migrations.AddField(
            "submission",
            "source",
            models.ForeignKey("registry.submission", models.PROTECT, null=True, related_name="versions"),
        ),
        migrations.AddField("submission", "file_facts", models.JSONField(null=True)),
        migrations.AddField("submission", "stated", models.JSONField(null=True)),
        migrations.AddField("submission", "field_sizes", models.JSONField(null=True)),
        migrations.AddField("submission", "shifts", models.JSONField(null=True)),
    ]
