"""Adds the download of a backup to the desk. It is wired here because an archive spans every app."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse

from registry import clock
from registry.changes import Actor, change, log
from registry.desk.acts import Act
from registry.models import Installation
from wbfpoints.archive.writing import backup_chunks


@change
def note_backup(actor: Actor, installation: Installation) -> None:
    log(actor, "backup.downloaded", installation, "Downloaded a backup")


@dataclass(frozen=True, kw_only=True)
class BackupAct(Act):
    def finish(self, request: HttpRequest, page: Any, subject: Any, result: Any) -> Any:
        headers = {"Content-Disposition": f'attachment; filename="wbfpoints-{clock.now():%Y-%m-%d-%H%M}.zip"'}
        return StreamingHttpResponse(backup_chunks(), content_type="application/zip", headers=headers)


BACKUP = BackupAct(
    slug="backup",
    label="Download a backup",
    service=note_backup,
    about="One file with the whole database and every original file. It holds personal data and the secret key, so "
    "keep it safe. The site goes on working meanwhile.",
    repeatable=True,
    tone="primary",
)
