"""A waiting result is shown as things stand now. Its stored columns only say how they stood when it was sent."""

from collections.abc import Iterable

from registry.intake.assessment import reassess
from registry.intake.records import Records
from registry.models import Event, Submission

LIFE_TITLE = "When it was sent, it would have given someone a life title."
_NO_LONGER = "Nothing stands in its way now, but only a result that is ready when it is sent posts by itself."


def bring_up_to_date(shown: Iterable[Submission]) -> None:
    """Changes the waiting ones among these instances, and saves nothing."""
    waiting = {row.pk: row for row in shown if row.status == Submission.Status.WAITING}
    records: dict[int, Records] = {}
    for whole in Submission.objects.filter(pk__in=waiting).select_related("event__organiser").iterator(20):
        row, organiser = waiting[whole.pk], whole.event.organiser
        vars(row).update(reassess(whole, records.setdefault(organiser.pk, Records(organiser))).columns())
        vars(row).pop("ranking", None)
        if row.waits_because and (size := organiser.trusted_from_size):
            otherwise = LIFE_TITLE if "life title" in row.waits_because else _NO_LONGER
            row.waits_because = why_it_waits(row, size) or otherwise
        else:
            row.waits_because = ""


def why_it_waits(submission: Submission, size: int) -> str:
    """Why the result of a trusted organiser does not post by itself."""
    event = submission.event
    obstacles = {
        "It is a correction.": submission.correction,
        "It is late, or its event was not notified.": submission.late or submission.unnotified,
        "It has warnings.": submission.warnings,
        "It was changed in the preview.": submission.changes,
        "Its event has a special table.": event.special_table,
        "Its event is not approved yet.": event.status != Event.Status.APPROVED,
        "The secretary returned an earlier version.": event.submissions.filter(status="returned").exists(),
        f"It has a field of fewer than {size}.": any(placing.field_size < size for placing in submission.placings),
    }
    return next((text for text, applies in obstacles.items() if applies), "")
