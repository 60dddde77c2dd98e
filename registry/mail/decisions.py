"""Tells organisers what staff decided, from the action log. Decisions made together share one mail."""

import datetime as dt
from itertools import groupby

from django.conf import settings
from django.db.models import Max, Min, QuerySet

from registry.core import clock, jobs
from registry.core.changes import one_at_a_time
from registry.mail.outbox import LINES_SHOWN, people_of, write_mail
from registry.models import Action, Installation

TOLD = (
    "event.approved", "event.declined", "event.cancelled", "event.move-approved", "event.move-declined",
    "event.reopened", "event.table-changed",
    "series.approved", "series.declined", "series.reopened", "series.table-changed",
    "result.approved", "result.returned", "result.rejected", "result.amended", "result.reversed",
    "results.withdrawn", "results.restored", "request.granted", "request.declined",
    "sanction.suspended", "sanction.resumed", "sanction.revoked", "sanction.renewed", "sanction.suspension-changed",
)  # fmt: skip


def _untold() -> QuerySet[Action]:
    decided = Action.objects.filter(pk__gt=Installation.get().mailed_through, verb__in=TOLD)
    return decided.filter(automatic=False).exclude(user__person__organiser__isnull=False)


@jobs.planner
def tell_organisers() -> None:
    """Waits until staff pause for a minute, or for ten at most."""
    pause = dt.timedelta(seconds=4 * settings.JOB_SWEEP_SECONDS)
    span, now = _untold().aggregate(first=Min("at"), last=Max("at")), clock.now()
    # After the clock is set back, these lie ahead.
    if span["first"] is None or (abs(now - span["last"]) < pause and abs(now - span["first"]) < 10 * pause):
        return
    with one_at_a_time():
        actions = _untold().select_related("organiser").order_by("organiser_id", "pk")
        for organiser, group in groupby(actions, lambda action: action.organiser):
            # What asks something of the organiser comes before plain approvals.
            decisions = sorted(group, key=lambda action: action.verb.endswith("approved"))
            if organiser:
                subject = decisions[0].what if len(decisions) == 1 else f"{len(decisions):,} decisions"
                context = {
                    "organiser": organiser,
                    "decisions": decisions[:LINES_SHOWN],
                    "more": len(decisions) - LINES_SHOWN,
                }
                write_mail(f"decisions:{decisions[0].pk}", people_of(organiser), subject, "decisions", context)
        Installation.objects.update(mailed_through=Action.objects.aggregate(last=Max("pk"))["last"])
