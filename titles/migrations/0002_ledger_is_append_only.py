from django.db import migrations

from registry.append_only import append_only


class Migration(migrations.Migration):
    dependencies = [("titles", "0001_initial")]
    operations = [append_only("titles_entry")]
