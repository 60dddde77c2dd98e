from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("registry", "0021_fill_sources")]
    operations = [
        migrations.RemoveField("player", "name_from"),
        migrations.RemoveField("player", "country_from"),
        migrations.DeleteModel("RosterLine"),
    ]
