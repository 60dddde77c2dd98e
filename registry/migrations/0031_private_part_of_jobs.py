from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("registry", "0030_no_table_of_queries")]

    operations = [
        migrations.AddField(model_name="job", name="private", field=models.JSONField(null=True)),
        migrations.AlterField(
            model_name="job",
            name="status",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                    ("refused", "Refused"),
                    ("cancelled", "Called off"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("private__isnull", False)), fields=["finished_at"], name="job_private"
            ),
        ),
    ]
