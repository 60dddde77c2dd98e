import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0041_waiting_since"),
    ]

    operations = [
        migrations.CreateModel(
            name="Load",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=20, verbose_name="organiser")),
                ("created_at", models.DateTimeField(verbose_name="begun")),
                (
                    "job",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="load", to="registry.job"
                    ),
                ),
            ],
            options={
                "verbose_name": "load of past results",
                "verbose_name_plural": "past results",
            },
        ),
        migrations.AddField(
            model_name="submission",
            name="load",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="submissions", to="registry.load"
            ),
        ),
        migrations.AddField(
            model_name="withdrawal",
            name="load",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="withdrawals", to="registry.load"
            ),
        ),
    ]
