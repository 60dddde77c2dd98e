from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0026_no_stored_obstacle_words"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="token",
            name="uses",
        ),
    ]
