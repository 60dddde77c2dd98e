"""What the organiser chose for one version of a result holds for the next, until they take it back."""

from dataclasses import replace

from registry.formats.text import ENCODINGS
from registry.intake.choices import LABELS, Choices
from registry.intake.event_checks import completed
from registry.models import Event, Submission
from registry.scoring.mends import mend_key, mends_in
from registry.scoring.ranking import Reading
from registry.scoring.result import Stated

_STILL_MEANT = ("waiting", "returned", "posted", "corrected")


def last_mended(event: Event | None) -> Submission | None:
    """The organiser's last version, if they changed anything in it."""
    if event is None or event.first_submitted_at is None:
        return None
    versions = event.submissions.filter(by_staff=False)
    if event.result == Event.Result.POSTED:
        versions = versions.filter(status__in=_STILL_MEANT)
    last = versions.order_by("version").last()
    return last if last and last.changes else None


def carried_over(choices: Choices, last: Submission, reading: Reading) -> Choices:
    """A stated fact holds while the file goes on saying what it replaced."""
    changes, stated, encoding = last.changes, {}, choices.encoding
    replaced = {change.where: change.before for change in changes if change.code == "stated"}
    in_file = reading.ranking and completed(reading.ranking, last.event)
    for name, label in LABELS.items():
        as_before = not getattr(reading.ranking, name, None) or replaced.get(label) == str(getattr(in_file, name))
        if label in replaced and name not in choices.taken_back and as_before:
            stated[name] = getattr(last.ranking, name)
    if "encoding" not in choices.taken_back and any(f.code.startswith("encoding-") for f in reading.findings):
        chosen = [change.after for change in changes if change.code == "encoding"]
        encoding = encoding or next((codec for codec, shown in ENCODINGS if {codec, shown} & set(chosen)), "")
    edits = [edit for edit in mends_in(last.ranking, changes) if mend_key(edit) not in choices.taken_back]
    return replace(
        choices, stated=Stated(**stated | choices.stated.given()), encoding=encoding, edits=(*edits, *choices.edits)
    )
