"""Files in the preview. They are scratch work, so the action log does not follow them."""

import datetime as dt
from uuid import UUID

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.core.write_limit import writing
from registry.intake.decisions import Choices
from registry.intake.upload import Upload, examine, headings_digest
from registry.models import Draft, Event, Organiser
from registry.scoring.text import clean
from titles.results.submitting import Receipt, submit_result

KEPT_FOR = dt.timedelta(days=2)


def start_draft(
    user: User,
    organiser: Organiser | None,
    file_name: str,
    data: bytes,
    event: Event | None = None,
    batch: UUID | None = None,
    arrived_at: dt.datetime | None = None,
) -> Draft:
    named = {"file_name": clean(file_name)[-200:], "data": data, "created_at": clock.now(), "arrived_at": arrived_at}
    with writing():
        return Draft.objects.create(user=user, organiser=organiser, event=event, batch=batch, **named)


def examine_draft(draft: Draft) -> Upload:
    assert draft.organiser
    choices = Choices.unpack(draft.choices)
    data = bytes(draft.data)
    return examine(draft.organiser, draft.file_name, data, draft.event, choices, arrived_at=draft.arrived_at)


def choose(draft: Draft, choices: Choices) -> None:
    draft.choices = choices.pack()
    with writing():
        Draft.objects.filter(pk=draft.pk, submission=None).update(choices=draft.choices, event=draft.event)


@change
def remember_columns(actor: Actor, upload: Upload, columns: dict[str, str]) -> None:
    organiser = upload.organiser
    organiser.mappings.update_or_create(headings_digest=headings_digest(upload.reading), defaults={"columns": columns})
    log(actor, "organiser.mapped", organiser, f"Said how to read a table with {len(upload.reading.headings)} columns")


def submit_draft(actor: Actor, draft: Draft, upload: Upload, seen: str) -> Receipt:
    """`seen` is the digest of the awards that were on the uploader's screen."""
    with one_at_a_time():
        current = Draft.objects.defer("data").filter(pk=draft.pk).first()
        if current is None:
            raise Refusal(_("This preview has expired. Please upload the file again."))
        if current.submission:
            return Receipt(current.submission, new=False)
        if upload.assessment and seen != upload.assessment.awards_digest:
            raise Refusal(_("The awards have changed since this page was shown. Please look at them again."))
        receipt = submit_result(actor, upload)
        Draft.objects.filter(pk=draft.pk).update(submission=receipt.submission, data=b"", choices={})
        return receipt


@jobs.planner
def forget_old_drafts() -> None:
    old = Draft.objects.filter(created_at__lt=clock.now() - KEPT_FOR)
    if old.exists():
        old.delete()
