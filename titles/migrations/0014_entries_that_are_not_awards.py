from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0046_whole_loads"),
        ("titles", "0013_year_ends_by_title"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("kind", "award"), _negated=True), fields=["account"], name="entry_not_an_award"
            ),
        ),
    ]
