"""A draft knows the part that it has become."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0035_mended_places"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="part",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="registry.eventpart"),
        ),
    ]
