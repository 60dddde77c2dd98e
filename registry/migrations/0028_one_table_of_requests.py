from typing import Any

import django.db.models.deletion
from django.db import migrations, models

PROTECT = django.db.models.deletion.PROTECT
KINDS = [
    ("missing", "Missing points"),
    ("details", "A wrong name or country"),
    ("duplicate", "Two records of one person"),
    ("death", "A death"),
    ("hide", "Hide a player"),
    ("erase", "Erase a player"),
    ("withdraw", "Withdraw a result"),
    ("rename", "Change a title holder's name"),
    ("link", "Link an old id to a new one"),
    ("other", "Something else"),
]
STATUSES = [
    ("open", "Waiting"),
    ("answered", "Answered"),
    ("closed", "Closed"),
    ("granted", "Granted"),
    ("declined", "Declined"),
    ("replaced", "Replaced by a later roster"),
]


def optional(to: str, related_name: str) -> Any:
    return models.ForeignKey(to, PROTECT, null=True, related_name=related_name)


class Migration(migrations.Migration):
    dependencies = [("registry", "0027_no_count_of_token_uses")]

    operations = [
        migrations.AlterModelOptions(
            "request", {"verbose_name": "query or request", "verbose_name_plural": "queries and requests"}
        ),
        migrations.RenameField("request", "reason", "text"),
        migrations.AlterField("request", "kind", models.CharField(choices=KINDS, max_length=10)),
        migrations.AlterField("request", "status", models.CharField(choices=STATUSES, default="open", max_length=10)),
        migrations.AlterField("request", "organiser", optional("registry.organiser", "requests")),
        migrations.AddField("request", "account", optional("registry.account", "requests")),
        migrations.AddField("request", "new_account", optional("registry.account", "link_requests")),
        migrations.AddField("request", "erased", models.BooleanField(default=False)),
        migrations.AddField("request", "about", models.CharField("name given", blank=True, max_length=200)),
        migrations.AddField("request", "other", models.CharField("other record", blank=True, max_length=200)),
        migrations.AddField("request", "name", models.CharField(blank=True, max_length=200)),
        migrations.AddField("request", "email", models.EmailField("e-mail address", blank=True, max_length=254)),
        migrations.AddField("request", "sender", models.CharField(blank=True, max_length=32)),
        migrations.AddField("request", "earlier_number", models.PositiveBigIntegerField(null=True)),
        migrations.AddIndex(
            "request", models.Index(fields=["sender"], condition=~models.Q(sender=""), name="request_by_sender")
        ),
        migrations.AddField("original", "options", models.JSONField(null=True)),
    ]
