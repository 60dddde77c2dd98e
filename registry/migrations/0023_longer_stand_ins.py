from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0022_no_roster_lines"),
    ]

    operations = [
        migrations.AlterField(
            model_name="erased",
            name="stand_in_name",
            field=models.TextField(),
        ),
    ]
