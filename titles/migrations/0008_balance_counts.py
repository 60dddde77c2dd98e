from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("titles", "0007_private_wbf_numbers")]

    operations = [migrations.RenameModel("Rung", "BalanceCount")]
