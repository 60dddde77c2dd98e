"""Reminders before and after the deadline: at most one mail of each a day for an organiser."""

import datetime as dt
from collections import defaultdict

from django.db.models import Q, QuerySet

from registry.core import bulk, clock, jobs
from registry.mail.outbox import LINES_SHOWN, people_of, write_mail
from registry.models import Event, Organiser, Series

WARNED_AHEAD = dt.timedelta(days=3)
SERIES_PAUSE = dt.timedelta(days=7)
BEFORE, AFTER = 1, 2

jobs.daily("reminders", "Remind organisers of results that are due")


@jobs.job("reminders")
def remind() -> str:
    now = clock.now()
    missing = Event.objects.awaiting_result().filter(ends_at__lte=now)
    unreminded = missing.filter(reminded__lt=BEFORE, deadline__gt=now)
    near = unreminded.filter(deadline__lte=now + WARNED_AHEAD)
    # One reminder covers all that a series owes, so that the next is not due tomorrow.
    soon = unreminded.filter(Q(pk__in=near) | Q(series__in=near.exclude(series=None).values("series")))
    overdue = missing.filter(reminded__lt=AFTER, deadline__lte=now).exclude(series__chased_at__gt=now - SERIES_PAUSE)
    chased = set(overdue.values_list("series", flat=True))
    written = _write(soon, BEFORE, "results are due soon") + _write(overdue, AFTER, "results are overdue")
    Series.objects.filter(pk__in=chased - {None}).update(chased_at=now)
    return f"Reminders written: {written}."


def _write(events: QuerySet[Event], stage: int, subject: str) -> int:
    owed: dict[Organiser, dict[object, list[Event]]] = defaultdict(lambda: defaultdict(list))
    for event in events.select_related("organiser").order_by("deadline", "starts_at"):
        owed[event.organiser][event.series_id or event].append(event)
    written = 0
    for organiser, lines in owed.items():
        groups = list(lines.values())
        context = {"organiser": organiser, "overdue": stage == AFTER, "groups": groups[:LINES_SHOWN]}
        context["more"] = len(groups) - LINES_SHOWN
        key = f"reminder:{stage}:{organiser.pk}:{clock.today()}"
        if write_mail(key, people_of(organiser), subject, "reminder", context):
            written += 1
            for chunk in bulk.chunks(event.pk for group in groups for event in group):
                Event.objects.filter(pk__in=chunk).update(reminded=stage)
    return written
