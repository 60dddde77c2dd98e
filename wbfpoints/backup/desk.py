"""Adds the download of a backup to the desk. It is wired here because an archive spans every app."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse

from registry.core import clock, last_backup
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActPage
from registry.models import Installation
from wbfpoints.backup.writing import backup_chunks

_SHOWN = 50


@change
def note_backup(actor: Actor, installation: Installation) -> None:
    log(actor, "backup.downloaded", installation, "Downloaded a backup")


@change
def _note_warnings(installation: Installation, warnings: list[str]) -> None:
    shown = warnings[:_SHOWN]
    if more := len(warnings) - len(shown):
        shown.append(f"Further warnings, listed in the backup's manifest.json: {more:,}.")
    log(SYSTEM, "backup.warned", installation, f"Warned about a downloaded backup: {shown[0]}", warnings=shown)


def _chunks(installation: Installation) -> Iterator[bytes]:
    """A download has no page to show warnings on, so they are logged, and the desk shows them from there."""
    warnings: list[str] = []
    try:
        yield from backup_chunks(warn=warnings.append)
        last_backup.note()
    except Refusal as refusal:
        warnings.insert(0, f"The download broke off, so its file cannot be restored. {refusal}")
        raise
    finally:
        if warnings:
            _note_warnings(installation, warnings)


@dataclass(frozen=True, kw_only=True)
class BackupAct(Act):
    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> Any:
        headers = {"Content-Disposition": f'attachment; filename="wbfpoints-{clock.now():%Y-%m-%d-%H%M}.zip"'}
        return StreamingHttpResponse(_chunks(subject), content_type="application/zip", headers=headers)


BACKUP = BackupAct(
    slug="backup",
    label="Download a backup",
    service=note_backup,
    about="One file with the whole database and every original file. It holds personal data and the secret key, so "
    "keep it safe. The site goes on working meanwhile. Afterwards, look at the Installation page: it shows any "
    "warnings, such as a missing file.",
    repeatable=True,
    tone="primary",
)
