"""What an installation holds, as plain values that compare across databases and releases."""

import hashlib
import json
from pathlib import Path

from django.apps import apps
from django.conf import settings

from tests.support.commands import call

REPORTS = ("standings --as-of 2022-08-18", "standings --as-of 2025-12-31", "standings", "wizard_standings")
# Django makes these afresh, and a backup leaves out the last two.
_NOT_OURS = (
    "auth.permission",
    "contenttypes.contenttype",
    "admin.logentry",
    "sessions.session",
    "registry.draft",
)


def _plain(value):
    return value.hex() if isinstance(value, bytes | memoryview) else str(value)


def stored():
    models = [model for model in apps.get_models() if model._meta.label_lower not in _NOT_OURS]
    uploads = Path(settings.UPLOADS_FOLDER)  # its editions' PDFs are made again, and are in no backup
    files = [path for path in uploads.rglob("*") if path.is_file() and path.parent != uploads / "editions"]
    found = {
        "tables": {model._meta.label_lower: list(model.objects.order_by("pk").values()) for model in models},
        "files": sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files),
        "reports": {report: call(*report.split())[0] for report in REPORTS},
    }
    return json.loads(json.dumps(found, default=_plain))
