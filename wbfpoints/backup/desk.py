"""What the Installation page and the desk's home show of the daily backups, and the acts on them."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from uuid import uuid4

from django import forms
from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.liveness import when
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage, ReasonForm
from registry.desk.site import Notice
from registry.models import Action, Installation, Job, Player
from titles.privacy.erasure_list import ErasureList, save_list
from wbfpoints.backup import daily

_OLD = dt.timedelta(days=2)
_COPY_EVERY = dt.timedelta(days=30)


class DailyForm(ActForm):
    name = forms.ChoiceField(
        label="Backup",
        error_messages={"invalid_choice": "That backup is no longer kept. Please choose another."},
    )

    def set_up(self) -> None:
        # Good ones first, so that the newest of them is the one that is offered.
        self.fields["name"].choices = [  # type: ignore[attr-defined]
            (one.name, f"{when(one.made_at)}, {filesizeformat(one.size)}{'' if one.good else ', records at fault'}")
            for one in sorted(daily.made(), key=lambda one: one.good)[::-1]
        ]


@change
def _open_daily(actor: Actor, installation: Installation, *, name: str) -> IO[bytes]:
    log(actor, "backup.copied", installation, f"Downloaded the daily backup {name}")
    try:
        return (daily.folder() / name).open("rb")
    except OSError as fault:
        raise Refusal(f"That backup cannot be opened: {fault.strerror}.") from fault


@change
def _give_list(actor: Actor, installation: Installation) -> ErasureList:
    log(actor, "backup.list-copied", installation, "Downloaded the list of erasures")
    return save_list()


@change
def _back_up_now(actor: Actor, installation: Installation) -> None:
    log(actor, "backup.asked", installation, "Asked for a backup")
    daily.ask_for_backup(uuid4().hex)


def _has_losses(installation: Installation) -> bool:
    return any(one.losses for one in daily.made()[-1:])


@change
def _accept_losses(actor: Actor, installation: Installation, *, reason: str) -> None:
    if not _has_losses(installation):
        raise Refusal("The latest backup found nothing missing.")
    log(actor, "backup.accepted", installation, "Accepted the records, which hold less than a backup does", reason)
    daily.ask_for_backup(uuid4().hex)


@dataclass(frozen=True, kw_only=True)
class DownloadAct(Act):
    """Answers with an open backup, or with the list of erasures."""

    repeatable: bool = True

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> Any:
        if not isinstance(result, ErasureList):
            return FileResponse(result, as_attachment=True)
        headers = {"Content-Disposition": f'attachment; filename="{result.file_name}"'}
        return HttpResponse(result.model_dump_json(indent=1), content_type="application/json", headers=headers)


BACKUP_ACTS = [
    DownloadAct(
        slug="daily",
        label="Download a daily backup",
        service=_open_daily,
        form=DailyForm,
        about="It holds personal data and the secret key, and is not encrypted. Keep it where only you can read it, "
        "never send it by e-mail, and delete it within a year. Keep the list of erasures in the same folder: without "
        "that, a restore brings back anyone who is erased after this backup. The download is logged.",
        offered=lambda installation: bool(daily.made()),
        button="Download",
    ),
    DownloadAct(
        slug="erasures",
        label="Download the list of erasures",
        service=_give_list,
        about="Keep it in the same folder as your copies of backups, under the name that it comes with, and download "
        "it again after each erasure. A restore then erases those people again. It holds no names.",
        button="Download",
    ),
    Act(
        slug="back-up",
        label="Make today's backup again",
        service=_back_up_now,
        about="A new backup is made and checked on the server, as it is each day.",
        done="The backup is being made. It will show here.",
    ),
    Act(
        slug="accept",
        label="Accept the records as they are",
        service=_accept_losses,
        form=ReasonForm,
        about="The records hold less than the newest good backup does. If that is not meant, go back, download that "
        "backup, and have it restored. If you accept, new backups count as good, and in time replace the older ones.",
        done="A new backup is being made. It will show here.",
        offered=_has_losses,
        tone="danger",
    ),
]


def troubles() -> Iterator[str]:
    """What is wrong with the daily backups, in sentences."""
    if not settings.DAILY_BACKUPS:
        return
    made, job = daily.made(), Job.objects.filter(kind=daily.KIND).order_by("pk").last()
    if job and job.status != Job.Status.DONE and job.outcome:
        yield f"The latest daily backup failed. {job.outcome} Tell whoever runs the site."
    if made and not made[-1].good:
        yield (
            f"The latest daily backup found the records at fault. {[*made[-1].damage, *made[-1].losses][0]} "
            "No good backup is deleted until that is put right."
        )
    good = [one for one in made if one.good]
    if good and abs(clock.now() - good[-1].made_at) > _OLD:
        yield f"The newest good backup is old: it is dated {when(good[-1].made_at)}."
    elif not made and job and job.status == Job.Status.DONE:
        yield "The daily backups are gone from the server's folder. Tell whoever runs the site."


def _latest(*verbs: str) -> Action | None:
    return Action.objects.filter(verb__in=verbs).order_by("pk").last()


def notices(url: str) -> Iterator[Notice]:
    for trouble in troubles():
        yield Notice(trouble, "See the backups", url)
    copied = _latest("backup.downloaded", "backup.copied")
    if daily.made() and Player.objects.exists() and not (copied and clock.now() - copied.at < _COPY_EVERY):
        since = f"No backup has been downloaded {'for a month' if copied else 'yet'}."
        text = f"{since} The daily ones would be lost with the server, so keep a copy elsewhere."
        yield Notice(text, "See the backups", url, in_digest=False)
    erased, listed = _latest("player.erased", "request.erased"), _latest("backup.list-copied")
    if copied and erased and not (listed and listed.pk > erased.pk):
        text = "Something has been erased. Download the list of erasures, and keep it with your copies of backups."
        yield Notice(text, "See the backups", url, in_digest=False)


def context() -> dict[str, Any]:
    made = daily.made()
    return {
        "daily_on": settings.DAILY_BACKUPS,
        "dailies": made[::-1],
        "backup_troubles": list(troubles()),
        "other_backups": len({path.name for path in daily.folder().glob("*.zip")} - {one.name for one in made}),
        "upgrade_copies": list(daily.upgrade_copies().values()),
    }
