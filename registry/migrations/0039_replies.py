import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0038_owner"),
    ]

    operations = [
        migrations.AddField(
            model_name="request",
            name="also",
            field=models.CharField(blank=True, default="", max_length=100),
        ),
        migrations.AddField(
            model_name="request",
            name="language",
            field=models.CharField(default="en-gb", max_length=10),
        ),
        migrations.AddField(
            model_name="request",
            name="reply",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.mail"
            ),
        ),
        migrations.AlterField(
            model_name="request",
            name="status",
            field=models.CharField(
                choices=[
                    ("open", "Waiting"),
                    ("answered", "Answered"),
                    ("closed", "Closed"),
                    ("spam", "Spam"),
                    ("granted", "Granted"),
                    ("declined", "Declined"),
                    ("replaced", "Replaced by a later roster"),
                ],
                default="open",
                max_length=10,
            ),
        ),
    ]
