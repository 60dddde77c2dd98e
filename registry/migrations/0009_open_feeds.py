from typing import Any

from django.db import migrations
from django.utils import timezone


def open_feeds(apps: Any, schema_editor: Any) -> None:
    """For organisers that already have a token. Each begins with every account."""
    with_token = apps.get_model("registry", "Token").objects.values("owner__organiser")
    apps.get_model("registry", "Organiser").objects.filter(pk__in=with_token).update(has_feed=True)
    schema_editor.execute(
        "INSERT INTO registry_feeditem (organiser_id, at, kind, subject_id, player, balance, title)"
        " SELECT o.id, %s, 'account.standing', a.id, a.player_id, COALESCE(s.balance, 0), COALESCE(s.title, 0)"
        " FROM registry_organiser o JOIN registry_account a ON a.organiser_id = o.id"
        " LEFT JOIN titles_standing s ON s.player_id = a.player_id WHERE o.has_feed ORDER BY a.id",
        [schema_editor.connection.ops.adapt_datetimefield_value(timezone.now())],
    )


class Migration(migrations.Migration):
    dependencies = [("registry", "0008_platforms"), ("titles", "0001_initial")]
    operations = [migrations.RunPython(open_feeds, migrations.RunPython.noop)]
