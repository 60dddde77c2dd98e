from django.db.models import Count, F, Q

from registry.core import clock
from registry.models import Event, Organiser
from registry.models.events import NOT_NOTIFIED, SENT_LATE


def punctuality(organiser: Organiser) -> dict[str, int]:
    """How its results came. Those loaded in bulk are left out: their timing is not known."""
    events = organiser.events.live().exclude(notified_at=None, status=Event.Status.APPROVED)
    # One that was returned for mending did come, and its first version stopped the clock.
    awaited = Q(result=Event.Result.AWAITED)
    return events.aggregate(
        on_time=Count("pk", filter=~awaited & Q(first_submitted_at__lt=F("deadline"))),
        late=Count("pk", filter=~awaited & SENT_LATE),
        missing=Count("pk", filter=awaited & Q(deadline__lte=clock.now(), notified_at__isnull=False)),
        unnotified=Count("pk", filter=NOT_NOTIFIED),
    )
