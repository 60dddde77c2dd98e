"""A trusted organiser's standard events and series are approved as they are notified."""

import datetime as dt

from registry.core import clock
from registry.models import Action, Event, Series

REASON = "Approved at once, since the organiser is trusted."


def is_approved_at_once(notified: Event | Series) -> bool:
    organiser = notified.organiser
    if not (most := organiser.events_a_day) or notified.special_table:
        return False
    if not (notified.notified_in_time if isinstance(notified, Event) else len(notified.times) <= most):
        return False
    midnight = dt.datetime.combine(clock.today(organiser.time_zone), dt.time(), organiser.zone)
    # Backwards by key, so that it reads no more of the log than the limit.
    latest = Action.objects.filter(organiser=organiser, verb__in=("event.approved", "series.approved"), automatic=True)
    earliest = latest.order_by("-pk").values_list("at", flat=True)[most - 1 : most]
    return all(at < midnight for at in earliest)
