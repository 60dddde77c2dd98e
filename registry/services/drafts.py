"""Files in the preview. They are scratch work, so the action log does not follow them."""

import datetime as dt

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from registry import clock, jobs
from registry.changes import Actor, one_at_a_time
from registry.intake.upload import Choices, Upload, examine
from registry.models import Draft, Event, Organiser
from registry.refusal import Refusal
from registry.services.results import Receipt, submit_result

KEPT_FOR = dt.timedelta(days=2)


def start_draft(user: User, organiser: Organiser, file_name: str, data: bytes, event: Event | None) -> Draft:
    return Draft.objects.create(
        user=user,
        organiser=organiser,
        event=event,
        file_name=file_name[-200:],
        data=data,
        created_at=clock.now(),
    )


def examine_draft(draft: Draft) -> Upload:
    return examine(
        draft.organiser, draft.file_name, bytes(draft.data), draft.event, Choices.unpack(draft.choices)
    )


def submit_draft(actor: Actor, draft: Draft, upload: Upload) -> Receipt:
    with one_at_a_time():
        current = Draft.objects.defer("data").filter(pk=draft.pk).first()
        if current is None:
            raise Refusal(_("This preview has expired. Please upload the file again."))
        if current.submission:
            return Receipt(current.submission, new=False)
        receipt = submit_result(actor, upload)
        Draft.objects.filter(pk=draft.pk).update(submission=receipt.submission, data=b"", choices={})
        return receipt


@jobs.planner
def forget_old_drafts() -> None:
    old = Draft.objects.filter(created_at__lt=clock.now() - KEPT_FOR)
    if old.exists():
        old.delete()


def choose(draft: Draft, choices: Choices) -> None:
    Draft.objects.filter(pk=draft.pk, submission=None).update(choices=choices.pack())
