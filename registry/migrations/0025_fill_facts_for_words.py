"""Reads for the last time what the released versions kept only in words."""

import re
from typing import Any

from django.db import migrations
from django.db.models import F, Value
from django.db.models.functions import Substr

OBSTACLES = {
    "question": "a question",
    "correction": "is a correction",
    "late": "is late",
    "warnings": "has warnings",
    "changed": "changed in the preview",
    "repeat": "may repeat",
    "special-table": "special table",
    "unapproved": "not approved",
    "returned": "returned an earlier",
    "rushed": "minutes a board",
    "overlap": "at the same time",
    "small-field": "fewer than",
    "life-title": "life title",
}
DECLINED = "The move was declined: "


def fill(apps: Any, schema_editor: Any) -> None:
    actions, events, versions = (apps.get_model("registry", name).objects for name in ("Action", "Event", "Submission"))
    actions.filter(who="The system", user=None).update(automatic=True)
    versions.filter(sent_by="The command line", by_staff=False).update(loaded=True)
    events.filter(reason__startswith=DECLINED).update(
        move_refusal=Substr("reason", len(DECLINED) + 1), reason=Value("")
    )
    closed = events.filter(status__in=("declined", "cancelled"))
    closed.filter(status=F("series__status"), reason=F("series__reason")).update(closed_with_series=True)

    for words in set(versions.exclude(waits_because="").values_list("waits_because", flat=True)):
        code = next((code for code, part in OBSTACLES.items() if part in words), "past")
        number = re.search(r"[0-9]+", words)
        versions.filter(waits_because=words).update(obstacle=code, obstacle_value=number and int(number[0]))

    stated = actions.filter(details__has_key="arrived_at").order_by("pk")
    for pk, kind, subject in list(stated.values_list("pk", "subject_type", "subject_id")):
        (events if kind == "registry.event" else versions).filter(pk=subject).update(entered=pk)


class Migration(migrations.Migration):
    dependencies = [("registry", "0024_facts_for_words")]
    operations = [migrations.RunPython(fill)]
