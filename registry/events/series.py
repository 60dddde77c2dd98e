"""Notifying a series of events, and deciding on it as a whole."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from registry.core import bulk, clock
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.events import services
from registry.events.descriptions import checked_description
from registry.models import Event, NamedTable, Organiser, Series
from registry.organisers.sanctions import SanctionHistory
from registry.scoring import dates
from registry.templatetags.words import number_of

MOST_DAYS, MOST_EVENTS, MOST_MINUTES = 731, 10_000, 7 * 24 * 60


@change
def notify_series(
    actor: Actor,
    organiser: Organiser,
    *,
    name: str,
    kind: str,
    boards: int,
    weekdays: Sequence[int],
    times: Sequence[dt.time],
    minutes: int,
    first_day: dt.date,
    last_day: dt.date,
    description: str = "",
    entry_url: str = "",
    special_table: Sequence[int] | None = None,
    named_table: NamedTable | None = None,
) -> Series:
    services.check_allowed(organiser, named_table)
    if first_day < clock.today(organiser.time_zone):
        message = _("A series cannot begin in the past. To go on with an earlier one, begin today or later.")
        raise Refusal(message, code="date-invalid")
    if not 0 <= (last_day - first_day).days < MOST_DAYS or last_day >= dates.LATEST:
        raise Refusal(_("The last day must be on or after the first, and within two years of it."), code="date-invalid")
    series = Series.objects.create(
        organiser=organiser,
        name=name,
        kind=kind,
        boards=boards,
        **_pattern(weekdays, times),
        minutes=minutes,
        time_zone=organiser.time_zone,
        first_day=first_day,
        last_day=last_day,
        **services.checked_table(kind, boards, first_day, special_table, named_table),
        **checked_description(description, entry_url),
        notified_at=clock.now(),
        status=Event.Status.NOTIFIED,
    )
    occurrences = _checked(series)
    Event.objects.bulk_create(occurrences, batch_size=1_000)
    log(actor, "series.notified", series, f"Notified the series “{name}”, of {number_of(len(occurrences), 'event')}")
    if services.is_approved_at_once(series):
        approve_series(SYSTEM, series, reason=services.TRUSTED)
    return series


@change
def notify_series_once(actor: Actor, organiser: Organiser, **details: Any) -> tuple[Series, bool]:
    """Notifies a series, or finds the one that a first click or try made. Returns it, and whether it is new."""
    stored = details | _pattern(details["weekdays"], details["times"])
    earlier = services.notified_before(organiser.series.exclude(_rest_cancelled()), "first_day", **stored)
    return (earlier, False) if earlier else (notify_series(actor, organiser, **details), True)


def _rest_cancelled() -> Q:
    """The series whose coming events were cancelled, together or one by one. Notifying one again makes new events."""
    own = Event.objects.filter(series=OuterRef("pk"))
    coming, cancelled = own.filter(starts_at__gt=clock.now()), Q(status=Event.Status.CANCELLED)
    together = Exists(own.filter(cancelled, closed_with_series=True))
    return Q(together) | Q(Exists(coming.filter(cancelled)), ~Exists(coming.live()))


def _pattern(weekdays: Sequence[int], times: Sequence[dt.time]) -> dict[str, Any]:
    return {"weekdays": sorted(set(weekdays)), "times": sorted({f"{time:%H:%M}" for time in times})}


def _occurrences(series: Series) -> Iterator[Event]:
    """The series' events, without those that have started today: they could not be notified in time."""
    shared = ("organiser", "name", "kind", "boards", "time_zone", "notified_at", "status", *series.table_columns)
    for offset in range((series.last_day - series.first_day).days + 1):
        day = series.first_day + dt.timedelta(days=offset)
        for time in series.start_times if day.weekday() in series.weekdays else ():
            # The local time holds through changes of the clocks.
            start = dt.datetime.combine(day, time, series.organiser.zone).astimezone(dt.UTC)
            if start >= series.notified_at:
                event = Event(series=series, **{name: getattr(series, name) for name in shared})
                services.schedule(event, start, _end(series, start))
                yield event


def _end(series: Series, start: dt.datetime) -> dt.datetime:
    """When the series' event that begins at `start` ends.

    The length is real time, unless a change of the clocks would give the event its neighbour's end date and key.
    """
    zone, length = series.organiser.zone, dt.timedelta(minutes=series.minutes)
    real, by_the_clock = start + length, start.astimezone(zone) + length
    return real if real.astimezone(zone).date() == by_the_clock.date() else by_the_clock.astimezone(dt.UTC)


def _checked(series: Series) -> list[Event]:
    sanctions, found = SanctionHistory(series.organiser), {}
    for event in _occurrences(series):
        if gap := sanctions.gap(event.end_date):
            raise Refusal(gap, code="no-sanction")
        found[event.key] = event  # the hour that the clocks skip falls on the next
        if len(found) > MOST_EVENTS:
            raise Refusal(_("A series has at most %(most)s events.") % {"most": MOST_EVENTS}, code="series-invalid")
    if not found:
        raise Refusal(_("No event falls on those days and times from now on."), code="series-invalid")
    _check_no_twins(series, found)
    return list(found.values())


def _check_no_twins(series: Series, by_key: dict[str, Event]) -> None:
    for keys in bulk.chunks(by_key):
        for key, owner in Event.objects.live().filter(key__in=keys).values_list("key", "organiser_id"):
            if owner == series.organiser_id:
                services.check_can_be_held(by_key[key])


@change
def approve_series(
    actor: Actor, series: Series, *, standard_table: bool = False, reason: str = "", message: str = ""
) -> None:
    services.check_undecided(series)
    what = f"Approved the series “{series}”{services.decide_on_table(actor, series, standard_table, reason or message)}"
    series.status, series.reason = Event.Status.APPROVED, message
    series.save()
    if standard_table:  # for cancelled events too, which can be reopened
        series.events.filter(named_table=None).exclude(status=Event.Status.APPROVED).update(special_table=None)
    series.events.filter(status=Event.Status.NOTIFIED).update(status=series.status)
    log(actor, "series.approved", series, what, reason, message)


@change
def decline_series(actor: Actor, series: Series, *, reason: str) -> None:
    services.check_undecided(series)
    waiting = series.events.filter(status=Event.Status.NOTIFIED)
    if waiting.filter(result=Event.Result.WAITING).exists():
        raise Refusal("Results of this series are waiting for you. Return or reject those first.")
    series.status, series.reason = Event.Status.DECLINED, reason
    series.save()
    waiting.update(status=series.status, reason=reason, closed_with_series=True)
    log(actor, "series.declined", series, f"Declined the series “{series}”", reason, reason)


@change
def cancel_series(actor: Actor, series: Series, *, reason: str = "") -> int:
    """Cancels the events that have not started, and returns how many."""
    coming = series.events.filter(starts_at__gt=clock.now()).awaiting_result()
    count: int = coming.update(status=Event.Status.CANCELLED, reason=reason, closed_with_series=True)
    if not count:
        raise Refusal(_("No event of this series is still to come."))
    if not series.events.live().exists():
        series.status, series.reason = Event.Status.CANCELLED, reason
        series.save()
    log(actor, "series.cancelled", series, f"Cancelled {number_of(count, 'coming event')} of “{series}”", reason)
    return count


@change
def reopen_series(actor: Actor, series: Series, *, reason: str, message: str = "") -> None:
    """Reopens a declined or cancelled series. It waits for approval again."""
    if series.status not in (Event.Status.DECLINED, Event.Status.CANCELLED):
        raise Refusal("This series is neither declined nor cancelled.")
    closed = series.events.filter(status=series.status, closed_with_series=True)
    _check_no_twins(series, {event.key: event for event in closed})
    closed.update(status=Event.Status.NOTIFIED, reason="", closed_with_series=False)
    series.status, series.reason = Event.Status.NOTIFIED, message
    series.save()
    log(actor, "series.reopened", series, f"Reopened the series “{series}”", reason, message)
