from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("registry", "0029_fill_requests")]

    operations = [migrations.RemoveField("request", "key"), migrations.DeleteModel("Query")]
