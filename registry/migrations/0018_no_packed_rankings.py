from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("registry", "0017_fill_seats_and_decisions")]
    operations = [
        migrations.RemoveConstraint("sign", "sign_once"),
        migrations.RemoveField("sign", "participant"),
        migrations.AlterField(
            "sign", "account", models.ForeignKey("registry.account", models.PROTECT, related_name="signs")
        ),
        migrations.AddConstraint("sign", models.UniqueConstraint(fields=["account", "kind"], name="sign_once")),
        migrations.DeleteModel("Participant"),
        migrations.RemoveField("submission", "packed_ranking"),
        migrations.RemoveField("submission", "awards_digest"),
        migrations.AlterField(
            "submission", "source", models.ForeignKey("registry.submission", models.PROTECT, related_name="versions")
        ),
        migrations.AlterField("submission", "file_facts", models.JSONField()),
        migrations.AlterField("submission", "stated", models.JSONField(default=dict)),
        migrations.AlterField("submission", "field_sizes", models.JSONField()),
        migrations.AlterField("submission", "shifts", models.JSONField(default=list)),
        migrations.AddField("submission", "company", models.CharField(blank=True, default="", max_length=32)),
        # Quicker to build now than to keep up while the seats are written.
        migrations.AddIndex("seat", models.Index(fields=["source", "entrant"], name="seat_in_order")),
        migrations.AddIndex(
            "seat",
            models.Index(
                fields=["version", "entrant"], condition=models.Q(version__isnull=False), name="seat_of_version"
            ),
        ),
    ]
