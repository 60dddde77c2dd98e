from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("registry", "0025_fill_facts_for_words")]
    operations = [migrations.RemoveField("submission", "waits_because")]
