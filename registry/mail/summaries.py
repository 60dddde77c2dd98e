"""Mail that sums up: staff's latest decisions for each organiser, and each day's waiting work for staff."""

import datetime as dt
from itertools import groupby

from django.conf import settings
from django.contrib import admin
from django.db.models import Max, Min, QuerySet

from registry.core import clock, jobs
from registry.core.changes import one_at_a_time
from registry.mail.outbox import LINES_SHOWN, people_of, write_mail
from registry.models import Action, Installation, Person, Submission
from registry.models.people import PersonRole, powers_of

TOLD = (
    "event.approved", "event.declined", "event.cancelled", "event.move-approved", "event.move-declined",
    "event.reopened", "event.table-changed", "event.description-removed", "series.description-removed",
    "series.approved", "series.declined", "series.cancelled", "series.reopened", "series.table-changed",
    "table.allowed", "table.disallowed",
    "result.approved", "result.returned", "result.rejected", "result.amended", "result.reversed", "result.reopened",
    "results.withdrawn", "results.restored", "request.granted", "request.declined",
    "sanction.suspended", "sanction.resumed", "sanction.revoked", "sanction.renewed", "sanction.suspension-changed",
)  # fmt: skip


def _untold() -> QuerySet[Action]:
    decided = Action.objects.filter(pk__gt=Installation.get().mailed_through, verb__in=TOLD)
    return decided.filter(automatic=False).exclude(user__person__organiser__isnull=False)


def _listed(decisions: list[Action]) -> list[Action]:
    """Those that the mail has room for, in the order in which they were made, since one can cancel another.

    Events that were only approved are left out first, and then the oldest. So none is listed without a later one
    about the same thing.
    """
    if len(decisions) <= LINES_SHOWN:
        return decisions
    results = [one.subject_id for one in decisions if one.subject_type == "registry.submission"]
    events = {pk: result.event_id for pk, result in Submission.objects.only("event").in_bulk(results).items()}

    def about(one: Action) -> tuple[str, int | None]:
        if one.subject_type == "registry.submission":
            return "registry.event", events.get(one.subject_id)
        return one.subject_type, one.subject_id

    to_be_read = {about(one) for one in decisions if one.message or not one.verb.endswith("approved")}
    kept = sorted(decisions, key=lambda one: (about(one) in to_be_read, one.pk))[-LINES_SHOWN:]
    return sorted(kept, key=lambda one: one.pk)


@jobs.planner
def tell_organisers() -> None:
    """One mail for decisions made together, from the action log. It waits until staff pause for a minute, or ten."""
    pause = dt.timedelta(seconds=4 * settings.JOB_SWEEP_SECONDS)
    span, now = _untold().aggregate(first=Min("at"), last=Max("at")), clock.now()
    # After the clock is set back, these lie ahead.
    if span["first"] is None or (abs(now - span["last"]) < pause and abs(now - span["first"]) < 10 * pause):
        return
    with one_at_a_time():
        actions = _untold().select_related("organiser").order_by("organiser_id", "pk")
        for organiser, group in groupby(actions, lambda action: action.organiser):
            decisions = list(group)
            if organiser:
                subject = decisions[0].what if len(decisions) == 1 else f"{len(decisions):,} decisions"
                context = {
                    "organiser": organiser,
                    "until": decisions[-1].at,
                    "decisions": _listed(decisions),
                    "more": len(decisions) - LINES_SHOWN,
                }
                write_mail(f"decisions:{decisions[0].pk}", people_of(organiser), subject, "decisions", context)
        Installation.objects.update(mailed_through=Action.objects.aggregate(last=Max("pk"))["last"])


jobs.daily("digest", "Tell staff what is waiting")


@jobs.job("digest", locked=False)
def send_digest() -> str:
    """Writes to staff what the desk's home page would tell them."""
    written = 0
    for role in set(PersonRole) - {PersonRole.ORGANISER, PersonRole.AUDITOR}:
        staff = list(Person.objects.filter(role=role, user__is_active=True).values_list("user__email", flat=True))
        if not staff:
            continue
        home = admin.site.home(powers_of(role))  # type: ignore[attr-defined]
        queues = [queue for queue in home["queues"] if queue.count]
        notices = [notice for notice in home["notices"] if notice.in_digest]
        if queues or notices:
            context = {"queues": queues, "notices": notices}
            written += write_mail(f"digest:{role}:{clock.today()}", staff, "what needs you today", "digest", context)
    return f"Digests written: {written}."
