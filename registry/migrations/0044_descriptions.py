from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0043_claims"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="description",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="event",
            name="entry_url",
            field=models.TextField(blank=True, db_default="", default="", verbose_name="link to enter"),
        ),
        migrations.AddField(
            model_name="event",
            name="plain_name",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="series",
            name="description",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="series",
            name="entry_url",
            field=models.TextField(blank=True, db_default="", default="", verbose_name="link to enter"),
        ),
    ]
