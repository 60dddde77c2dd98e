"""What the desk's page of a result says of its parts."""

from typing import Any, NamedTuple

from django.http import Http404

from registry.models import Event, EventPart, Submission
from registry.models.parts import parts_of
from registry.scoring.plan import Method
from titles.results.ways import outlines


class PartShown(NamedTuple):
    """One line of the list of parts."""

    part: EventPart
    stage: str  # or session. A festival has none
    new: bool  # the version before did not have it


def parts_context(version: Submission) -> dict[str, Any]:
    """The context of `desk/result_parts.html`."""
    taking = EventPart.objects.live().filter(result__in=version.event.submissions.values("pk"))
    context: dict[str, Any] = {"part_of": Event.objects.live().filter(pk__in=taking.values("event"))}
    if not version.made_of:
        return context
    outline = outlines({version.pk: version.made_of})[version.pk]
    earlier = version.event.submissions.filter(version__lt=version.version).light().order_by("version")
    before = earlier.filter(status__in=Submission.EVER_POSTED).last() or earlier.last()
    had = before.made_of["parts"] if before and before.made_of else None
    parts = [
        PartShown(part, "" if outline.method is Method.BEST else name, had is not None and part.pk not in had)
        for part, name in zip(parts_of([version])[version.pk], outline.names, strict=True)
    ]
    return context | {"parts": parts, "plan_in_words": outline.sentence}


def numbered_part(version: Submission, number: str) -> EventPart:
    """The version's part with this number, from 1."""
    parts = {str(n): part for n, part in enumerate(parts_of([version])[version.pk], 1)}
    if number not in parts:
        raise Http404
    return parts[number]
