"""When a notification or a result arrived, and so whether it was in time.

What staff enter for an organiser counts from when it reached the office, not from when they typed it in.
"""

import datetime as dt
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Event, Submission
from registry.models.people import Power
from registry.scoring import dates
from registry.scoring.dates import spelt
from registry.scoring.findings import Finding, error, warning
from registry.scoring.packing import pack_findings

TIMING = frozenset({"late", "unnotified"})
# The secretary must give a reason to approve a result that has one of these.
NEEDS_REASON = frozenset(
    {"late", "unnotified", "same-ranking", "late-change", "refused-before", "before-cut-off", "player-deceased"}
)


def received(actor: Actor, arrived_at: dt.datetime | None) -> dt.datetime:
    """When something counts as having arrived: now, unless staff give an earlier time."""
    if arrived_at is None:
        return clock.now()
    if not actor.may(Power.APPROVE):
        raise Refusal(_("Only staff can say when something arrived."), code="arrival-invalid")
    check_past(arrived_at)
    return arrived_at


def check_past(arrived_at: dt.datetime) -> None:
    if arrived_at > clock.now():
        raise Refusal(_("That is in the future. Give the time at which it arrived."), code="arrival-invalid")


def _in_words(moment: dt.datetime) -> str:
    moment = moment.astimezone(dt.UTC)
    return f"{spelt(moment)} at {moment:%H:%M} UTC"


def log_arrival(
    actor: Actor,
    verb: str,
    row: Event | Submission,
    what: str,
    arrived_at: dt.datetime | None,
    reason: str = "",
) -> None:
    """Logs a notification or a result and, if staff stated when it arrived, marks it as entered by them."""
    if arrived_at:
        what = f"{what}, acting for the organiser. It arrived on {_in_words(arrived_at)}"
    action = log(actor, verb, row, what, reason, "")
    if arrived_at:
        row.entered = action
        row.save(update_fields=["entered"])


@change
def correct_arrival(actor: Actor, row: Event | Submission, *, arrived_at: dt.datetime, reason: str) -> None:
    """Corrects when a notification or a result arrived. A posted result stays: if it is late, the reason accepts it."""
    if isinstance(row, Event):
        event, before, what = row, row.notified_at, f"the notice of {row.described}"
    else:
        event, before, what = row.event, row.sent_at, f"version {row.version} of {row.event.described}"
    if row.entered is None or before is None:
        raise Refusal("Staff did not say when this arrived. Its time is the site's own record.")
    if received(actor, arrived_at) == before:
        raise Refusal("That is the time that it already has.")
    if isinstance(row, Submission) and (early := check_arrival(arrived_at, event, event.end_date, event.time_zone)):
        raise Refusal(early.message, code=early.code)
    set_arrival(actor, row, arrived_at, f"Corrected the arrival of {what} from {_in_words(before)}", reason)


def set_arrival(actor: Actor, row: Event | Submission, arrived_at: dt.datetime, what: str, reason: str = "") -> None:
    """Stores and logs a time of arrival, and all that follows from it. Only inside a change."""
    column, verb = ("notified_at", "event.arrived") if isinstance(row, Event) else ("sent_at", "result.arrived")
    setattr(row, column, arrived_at)
    row.save(update_fields=[column])
    log_arrival(actor, verb, row, what, arrived_at, reason)
    follow_arrivals(row if isinstance(row, Event) else row.event)


def follow_arrivals(event: Event) -> None:
    """Sets the deadline's clock, and each version's marks of being late or not notified, from the times of arrival."""
    if not (versions := list(event.submissions.order_by("version"))):
        return
    event.first_submitted_at, accepted = min(version.sent_at for version in versions), False
    if not any(version.loaded for version in versions):  # a load has no deadline
        for version in versions:
            found = list(timing(version.end_date, event.time_zone, event, version.sent_at))
            if accepted:  # what comes after the first posting gets no new mark
                found = [one for one in found if one.code in {had.code for had in version.findings}]
            _mark(version, found)
            accepted = accepted or version.was_posted
        event.excused = accepted and any(timing(event.end_date, event.time_zone, event, event.first_submitted_at))
    event.save(update_fields=["first_submitted_at", "excused"])


def _mark(version: Submission, found: list[Finding]) -> None:
    findings = [*(one for one in version.findings if one.code not in TIMING), *found]
    codes = {one.code for one in findings}
    version.packed_findings, version.warnings = pack_findings(findings), len(findings)
    if not version.by_staff:
        version.late, version.unnotified = "late" in codes, "unnotified" in codes
        version.held = version.correction or bool(codes & NEEDS_REASON)
    version.save()


def check_arrival(arrived_at: dt.datetime, event: Event | None, end_date: dt.date | None, zone: str) -> Finding | None:
    """An error if staff say that a result reached the office before its event."""
    arrived = arrived_at.astimezone(ZoneInfo(zone))
    if event and event.starts_at:
        early, what = arrived_at < event.starts_at, f"started on {event.when}"
    else:
        early, what = end_date is not None and arrived.date() < end_date, f"ended on {end_date and spelt(end_date)}"
    message = f"The result cannot have arrived on {spelt(arrived)} at {arrived:%H:%M}, since its event {what}."
    return error("arrival-invalid", f"{message} Enter it with the right time.") if early else None


def is_late(end_date: dt.date, zone: str, event: Event | None, sent_at: dt.datetime) -> bool:
    """Whether a result came after the deadline. The first version without errors stops the clock."""
    stopped = min(event.first_submitted_at, sent_at) if event and event.first_submitted_at else sent_at
    return stopped >= dates.deadline(end_date, zone)


def timing(end_date: dt.date, zone: str, event: Event | None, sent_at: dt.datetime) -> Iterator[Finding]:
    """Whether a result is late or was not notified, even if the secretary has accepted that."""
    if is_late(end_date, zone, event, sent_at):
        yield warning("late", due=dates.last_day_on_time(end_date).isoformat(), zone=zone)
    if not (event and event.notified_in_time):
        yield warning("unnotified")
