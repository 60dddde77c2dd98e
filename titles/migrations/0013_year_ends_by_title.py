from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0046_whole_loads"),
        ("titles", "0012_a_zone_for_every_nation"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="yearend",
            index=models.Index(
                condition=models.Q(("title__gt", 0)),
                fields=["year_start", "-title", "title_since", "player"],
                name="year_end_by_title",
            ),
        ),
    ]
