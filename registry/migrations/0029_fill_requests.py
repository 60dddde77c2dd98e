"""Visitors' queries join the organisers' requests, and all of them point at accounts.

The API and the feeds have given out the requests' keys, so those stay. Each query gets a key above them, and keeps its
own as the number that its sender knows. Later keys are above those numbers too, so no two queries share one.
"""

import unicodedata
from typing import Any

from django.db import migrations
from django.db.models import F, Max

COPIED = ("kind", "status", "received_at", "text", "erased", "about", "other", "name", "email", "sender")
VERBS = {f"query.{verb}": f"request.{verb}" for verb in ("answered", "closed", "reopened", "matched", "erased")}
VERBS["query.sent"] = "request.opened"


def key_of(player_id: str) -> str:
    return "=" + unicodedata.normalize("NFC", unicodedata.normalize("NFD", player_id).casefold())


def point_at_accounts(apps: Any, schema_editor: Any) -> None:
    accounts, former_ids = (apps.get_model("registry", name).objects for name in ("Account", "FormerId"))

    def account_with(organiser: int, key: str) -> Any:
        now = accounts.filter(organiser=organiser, key=key).values_list("pk", flat=True)
        once = former_ids.filter(account__organiser=organiser, key=key).values_list("account", flat=True)
        return now.first() or once.last()

    for request in apps.get_model("registry", "Request").objects.filter(submission=None):
        request.erased = not request.key
        request.account_id = account_with(request.organiser_id, request.key)
        if request.kind == "link" and request.wanted:
            request.new_account_id = account_with(request.organiser_id, key_of(request.wanted))
        request.save()


def move_queries(apps: Any, schema_editor: Any) -> None:
    Request, Query, Account, Action, Job = (
        apps.get_model("registry", name) for name in ("Request", "Query", "Account", "Action", "Job")
    )
    offset = Request.objects.aggregate(last=Max("pk"))["last"] or 0
    for query in Query.objects.order_by("pk"):
        Request.objects.create(
            pk=offset + query.pk,
            earlier_number=query.pk,
            account=query.player_id and Account.objects.get(home=query.player_id),
            **{name: getattr(query, name) for name in COPIED},
        )
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "SELECT setval(pg_get_serial_sequence('registry_request', 'id'), MAX(id)) FROM registry_request"
        )
    logged = Action.objects.filter(subject_type="registry.query")
    for old, new in VERBS.items():
        logged.filter(verb=old).update(verb=new)
    logged.update(subject_type="registry.request", subject_id=F("subject_id") + offset)
    for export in Job.objects.filter(kind="export", arguments__model="registry.query"):
        export.arguments["model"] = "registry.request"
        export.save()


class Migration(migrations.Migration):
    dependencies = [("registry", "0028_one_table_of_requests")]

    operations = [migrations.RunPython(point_at_accounts), migrations.RunPython(move_queries)]
