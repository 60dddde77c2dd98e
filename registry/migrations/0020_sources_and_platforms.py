from django.db import migrations, models

SOURCES = [
    (0, "A result that paid them nothing"),
    (1, "A result that paid them, or an opening balance"),
    (2, "The organiser's roster"),
    (3, "The secretary"),
]


class Migration(migrations.Migration):
    dependencies = [("registry", "0019_traces_in_files")]
    operations = [
        migrations.AddField("account", "country", models.CharField(blank=True, max_length=3)),
        migrations.AddField("account", "name_source", models.PositiveSmallIntegerField(choices=SOURCES, default=0)),
        migrations.AddField("account", "country_source", models.PositiveSmallIntegerField(choices=SOURCES, default=0)),
        migrations.AddField("account", "name_from", models.DateField(null=True)),
        migrations.AddField("account", "country_from", models.DateField(null=True)),
        migrations.AddField("account", "shared", models.BooleanField(default=False)),
        migrations.AddField("player", "name_source", models.PositiveSmallIntegerField(choices=SOURCES, null=True)),
        migrations.AddField("player", "country_source", models.PositiveSmallIntegerField(choices=SOURCES, null=True)),
        migrations.AddField("player", "wbf_number_linked", models.BooleanField(default=False)),
        migrations.AddField(
            "player",
            "same_id_at",
            models.ForeignKey("registry.organiser", models.PROTECT, null=True, related_name="+", db_index=False),
        ),
        migrations.AddField("organiser", "platform", models.CharField(blank=True, max_length=100)),
        migrations.AddField("nameword", "public", models.BooleanField(default=True)),
    ]
