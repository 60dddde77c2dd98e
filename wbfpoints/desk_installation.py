"""The desk's page about the installation as a whole, and its acts. It is here because they span every app."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.template.defaultfilters import linebreaksbr
from django.utils.html import format_html

from registry.core import clock, disk, jobs, last_backup, liveness
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage, ReasonForm
from registry.desk.cells import badge
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.desk.system import background_facts
from registry.models import Action, Installation
from registry.scoring.dates import spelt
from registry.signin import people
from registry.web.fields import Readers, ReasonField
from titles.inbox.services import set_contact
from titles.standings import long_work
from titles.standings.previews import PreviewedAct
from titles.standings.refresh import refresh_everyone
from wbfpoints.backup import desk as backups
from wbfpoints.backup.writing import BackupWriter

_SHOWN = 50  # of a backup's warnings


@change
def _verify_soon(actor: Actor, installation: Installation) -> None:
    jobs.enqueue("verify", uuid4().hex, "Check the standings against the ledger, on request")
    log(actor, "installation.checked", installation, "Asked for the standings to be checked")


@change
def _rebuild_standings(actor: Actor, installation: Installation, *, reason: str) -> None:
    what = f"Rebuilt the standings from the ledger: {refresh_everyone():,} differed"
    log(actor, "installation.rebuilt", installation, what, reason)
    _verify_soon(actor, installation)


@change
def _show_wizard(actor: Actor, installation: Installation, *, shown: bool, reason: str) -> None:
    Installation.objects.update(wizard_shown=shown)
    log(actor, "installation.wizard", installation, f"Switched the Wizard scheme {'on' if shown else 'off'}", reason)


@change
def _note_backup(actor: Actor, installation: Installation) -> None:
    log(actor, "backup.downloaded", installation, "Downloaded a backup")


@change
def _note_warnings(installation: Installation, warnings: list[str]) -> None:
    shown = warnings[:_SHOWN]
    if more := len(warnings) - len(shown):
        shown.append(f"Further warnings, listed in the backup's manifest.json: {more:,}.")
    log(SYSTEM, "backup.warned", installation, f"Warned about a downloaded backup: {shown[0]}", warnings=shown)


def _chunks(installation: Installation) -> Iterator[bytes]:
    """A backup's bytes, for a download. That has no page for warnings, so they are logged for the desk to show."""
    writer = BackupWriter()
    try:
        yield from writer.chunks()
    except Refusal as refusal:
        _note_warnings(installation, [f"The download broke off, so its file cannot be restored. {refusal}"])
        raise
    last_backup.note()
    if writer.manifest.warnings:
        _note_warnings(installation, writer.manifest.warnings)


@dataclass(frozen=True, kw_only=True)
class BackupAct(Act):
    """Answers with the backup itself."""

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> Any:
        headers = {"Content-Disposition": f'attachment; filename="wbfpoints-{clock.now():%Y-%m-%d-%H%M}.zip"'}
        return StreamingHttpResponse(_chunks(subject), content_type="application/zip", headers=headers)


class CodesForm(ReasonForm):
    required = forms.BooleanField(label="Staff must sign in with a code from an authenticator app", required=False)

    def set_up(self) -> None:
        self.initial["required"] = self.subject.require_codes


class WizardForm(ReasonForm):
    shown = forms.BooleanField(label="This installation also keeps Wizard master points", required=False)

    def set_up(self) -> None:
        self.initial["shown"] = self.subject.wizard_shown


class ContactForm(ActForm):
    details = ReasonField(
        Readers.PUBLIC,
        label="Contact details",
        required=False,
        help_text="Who keeps these records, with a postal or e-mail address.",
    )

    def set_up(self) -> None:
        self.initial["details"] = self.subject.contact


def _backup_warnings() -> list[str]:
    """The warnings of the latest backup that was downloaded at the desk."""
    latest = Action.objects.filter(verb__in=("backup.downloaded", "backup.warned")).order_by("pk").last()
    return list(latest.details.get("warnings", ())) if latest else []


def _disk() -> str:
    room = disk.room()
    trouble = "Nearly full" if room.writable else "Cannot be written to"
    state = badge("done", "Room enough") if room.enough else badge("failed", trouble)
    return format_html("{} {} MB free", state, f"{room.free_mb:,}")


class InstallationPage(Page[Installation]):
    help = "secretary/staff#keep-the-records-safe"
    list_title = "Settings and backups"
    order = 9
    detail_template = "desk/installation.html"
    acts = [
        BackupAct(
            slug="backup",
            help="backups",
            label="Download a backup",
            service=_note_backup,
            about="One file with the whole database and every original file. It holds personal data and the secret "
            "key, so keep it safe. The site goes on working meanwhile. Afterwards, look at Settings and backups: it "
            "shows any warnings, such as a missing file.",
            repeatable=True,
            tone="primary",
        ),
        *backups.BACKUP_ACTS,
        Act(
            slug="verify",
            label="Check the standings now",
            service=_verify_soon,
            about="The whole ledger is replayed and compared with the standings. This is also done every night.",
            done="The check runs in the background. Its outcome will show here.",
        ),
        PreviewedAct(
            slug="rebuild",
            label="Rebuild the standings",
            service=_rebuild_standings,
            long=lambda form: long_work.many_players(),
            form=ReasonForm,
            about="The standings are worked out afresh from the ledger.",
            done="The standings are rebuilt, and are being checked again.",
            offered=lambda installation: bool(installation.differences),
        ),
        Act(
            slug="contact",
            help="secretary/inbox#publish-the-offices-address",
            label="Contact details",
            service=set_contact,
            form=ContactForm,
            done="The contact details are saved.",
            button="Save",
        ),
        Act(
            slug="codes",
            help="secretary/staff#signing-in",
            label="Sign-in codes",
            service=people.require_codes,
            form=CodesForm,
            about="Staff without codes, you included, are then asked to set them up before they can go on.",
            done="The setting is saved.",
            button="Save",
        ),
        Act(
            slug="wizard",
            help="wizard",
            label="The Wizard scheme",
            service=_show_wizard,
            form=WizardForm,
            about="Switching it off hides its pages, here and in public, and stops its monthly awards. Its data stays.",
            done="The setting is saved.",
            button="Save",
        ),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return self.detail_view(request, 1)

    def buttons(self, request: HttpRequest, row: Installation | None) -> list[tuple[Act, str]]:
        """Without those that stand beside the list of backups."""
        return [button for button in super().buttons(request, row) if button[0] not in backups.BACKUP_ACTS]

    def facts(self, row: Installation) -> Iterator[tuple[str, object]]:
        outcome = badge("failed", "Differences found") if row.differences else badge("done", "They agree")
        yield "Standings and ledger", outcome if row.verified_at else "Not checked yet"
        yield "Last checked", row.verified_at
        yield from background_facts()
        yield "Disk", _disk()
        yield "Last backup", last_backup.made_at() or "None is known"
        yield "Mail", "Written to a folder" if settings.MAIL_FOLDER else f"Sent through {settings.EMAIL_HOST}"
        yield "Sign-in codes", "Required of staff" if row.require_codes else "Optional"
        yield "Contact details", linebreaksbr(row.contact) or "None yet: the public has only the form"

    def details(self, request: HttpRequest, row: Installation) -> dict[str, Any]:
        beside = [button for button in super().buttons(request, row) if button[0] in backups.BACKUP_ACTS]
        more = {"backup_buttons": beside, "backup_warnings": _backup_warnings(), "tabs": self.tabs(request)}
        return backups.context() | more

    def on_home(self) -> Iterator[HomeItem]:
        row = Installation.get()
        if warning := liveness.warning(row):
            yield Notice(warning, in_digest=False, level="error")  # a digest that is being written has a worker
        if warning := disk.warning():
            yield Notice(warning, level="error")
        yield from backups.notices(f"{self.list_url()}#backups")
        if _backup_warnings():
            yield Notice("The latest backup that was downloaded here has warnings.", "See them", self.list_url())
        if row.differences:
            yield Notice("The latest check found standings that differ from the ledger.", "See them", self.list_url())
        elif row.verified_at:
            text = f"The standings agreed with the ledger on {spelt(row.verified_at)}, at {row.verified_at:%H:%M} UTC."
            stale = clock.now() - row.verified_at > dt.timedelta(days=2)
            yield Notice(text, in_digest=stale, level="warning" if stale else "success")
