import json
from typing import Any

from django.db import migrations

# Earlier releases only warned of these, though an award may depend on each.
DOUBTS = {
    "boards-differ", "boards-fewer", "captain", "entrants-fewer", "interim-ranking", "last-session",
    "note-ignored", "note-unknown", "second-ranking",
}  # fmt: skip


def ask_before_posting(apps: Any, schema_editor: Any) -> None:
    """For the versions that wait, or that can be reopened."""
    versions = apps.get_model("registry", "Submission").objects.exclude(status__in=("posted", "corrected", "replaced"))
    for pk, packed in list(versions.exclude(packed_read_findings="[]").values_list("pk", "packed_read_findings")):
        found = json.loads(packed)
        asked = [
            [code, "question" if code in DOUBTS and level == "warning" else level, *rest]
            for code, level, *rest in found
        ]
        if asked != found:
            text = json.dumps(asked, ensure_ascii=False, separators=(",", ":"))
            versions.filter(pk=pk).update(packed_read_findings=text)


class Migration(migrations.Migration):
    dependencies = [("registry", "0013_request_keys_and_cursors")]
    operations = [migrations.RunPython(ask_before_posting, migrations.RunPython.noop)]
