from django.db import migrations

from registry.append_only import append_only


class Migration(migrations.Migration):
    dependencies = [("wizard", "0001_initial")]
    operations = [append_only("wizard_award")]
