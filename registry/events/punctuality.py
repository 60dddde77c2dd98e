from django.db.models import Count, F, Q

from registry.core import clock
from registry.models import Event, Organiser
from registry.models.events import NOT_NOTIFIED, SENT_LATE, EventQuerySet


def _timed(events: EventQuerySet) -> EventQuerySet:
    """Those loaded in bulk are left out: their timing is not known."""
    return events.live().exclude(notified_at=None, status=Event.Status.APPROVED)


def _counts() -> dict[str, Count]:
    # One that was returned for mending did come, and its first version stopped the clock.
    awaited = Q(result=Event.Result.AWAITED)
    return {
        "on_time": Count("pk", filter=~awaited & Q(first_submitted_at__lt=F("deadline"))),
        "late": Count("pk", filter=~awaited & SENT_LATE),
        "missing": Count("pk", filter=awaited & Q(deadline__lte=clock.now(), notified_at__isnull=False)),
        "unnotified": Count("pk", filter=NOT_NOTIFIED),
    }


def punctuality(organiser: Organiser) -> dict[str, int]:
    """How its results came."""
    return _timed(organiser.events.all()).aggregate(**_counts())


def punctuality_by_organiser(events: EventQuerySet) -> dict[int, dict[str, int]]:
    return {record.pop("organiser"): record for record in _timed(events).values("organiser").annotate(**_counts())}
