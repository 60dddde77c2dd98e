"""Notifying, deciding on, cancelling and moving one event."""

import datetime as dt
from collections.abc import Sequence
from copy import copy
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import SYSTEM, Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.events.arrivals import check_arrival, follow_arrivals, log_arrival, received, set_arrival
from registry.events.descriptions import checked_description
from registry.events.matching import Match, match_notification
from registry.models import Action, Event, NamedTable, Organiser, Series
from registry.models.events import event_key, plain_name
from registry.models.people import Power
from registry.models.rules import RuleBook
from registry.models.tables import table_columns
from registry.organisers.sanctions import SanctionHistory
from registry.scoring import dates, limits
from registry.scoring.points import POINT
from registry.scoring.ranking import Kind
from registry.scoring.scale import scale_for

MOST_PLACES, MOST_POINTS = 1_000, 10_000
TRUSTED = "Approved at once, since the organiser is trusted."
ANOTHER_EVENT = 0  # as `result_of`


class WhichResult(Refusal):
    """A refusal that asks staff whether a new notification is that of a result which is already on file."""

    def __init__(self, match: Match) -> None:
        super().__init__(f"{match.why} Say below whether this is its notification.", code="event-unclear")
        self.candidates = match.candidates


def schedule(event: Event, starts_at: dt.datetime, ends_at: dt.datetime) -> None:
    """Sets the times, and all that follows from them in the event's zone."""
    if not (dates.has_likely_year(starts_at) and dates.has_likely_year(ends_at)):
        raise Refusal(_("Please check the year of the start and the end."), code="date-invalid")
    if ends_at <= starts_at:
        raise Refusal(_("The event must end after it starts."), code="date-invalid")
    zone = ZoneInfo(event.time_zone)
    event.starts_at, event.ends_at = starts_at, ends_at
    event.start_time = starts_at.astimezone(zone).time().replace(second=0, microsecond=0, fold=0)
    _set_day(event, ends_at.astimezone(zone).date())


def move_to_day(event: Event, end_date: dt.date) -> None:
    """Gives an event another end date. It keeps its local times or, where the clocks skip one of them, its length."""
    if not (event.starts_at and event.ends_at):
        _set_day(event, end_date)
        return
    zone, shift = ZoneInfo(event.time_zone), end_date - event.end_date
    start, end = ((moment.astimezone(zone) + shift).astimezone(dt.UTC) for moment in (event.starts_at, event.ends_at))
    schedule(event, start, end if end > start else start + (event.ends_at - event.starts_at))


def _set_day(event: Event, end_date: dt.date) -> None:
    event.end_date, event.deadline, event.reminded = end_date, dates.deadline(end_date, event.time_zone), 0
    event.key = event_key(event.event_id, event.name, end_date, event.start_time)
    event.plain_name = plain_name(event.name)


def check_can_be_held(event: Event) -> None:
    if gap := SanctionHistory(event.organiser).gap(event.end_date):
        raise Refusal(gap, code="no-sanction")
    if twin := event.organiser.events.live().filter(key=event.key).exclude(pk=event.pk).first():
        raise _on_file(twin)


def _on_file(twin: Event) -> Refusal:
    message = _("This event is already on file: “%(name)s”, ending on %(day)s.")
    return Refusal(message % {"name": twin.name, "day": dates.spelt(twin.end_date)}, code="event-twice")


def checked_table(
    kind: str, boards: int, day: dt.date, table: Sequence[int] | None, named: NamedTable | None
) -> dict[str, Any]:
    """The columns for a typed `table` or a `named` one. With neither, or the standard one typed, it is the standard."""
    if table and named:
        raise Refusal(_("Pick a named table or propose another, but not both."), code="table-invalid")
    if not 1 <= boards <= limits.BOARDS:
        raise Refusal(_("Please check the number of boards."), code="boards-invalid")
    standard = scale_for(Kind(kind), boards, RuleBook().on(day))
    if not named and (not table or list(table) == list(standard.places)):
        return table_columns(None)
    if not standard.places:
        raise Refusal(_("This event is too short to earn points, whatever the table."), code="table-invalid")
    if not table:
        return table_columns(named)
    check_places(table)
    return table_columns(None) | {"special_table": list(table)}


class TableNotAllowed(Refusal):
    """A refusal of a named table that does not exist, or that the organiser may not use."""

    def __init__(self) -> None:
        super().__init__(_("The secretary has not allowed you that table."), code="table-not-allowed")


def check_allowed(organiser: Organiser, named: NamedTable | None) -> None:
    if named and not named.organisers.contains(organiser):
        raise TableNotAllowed


def check_places(table: Sequence[int]) -> None:
    if len(table) > MOST_PLACES or min(table) <= 0 or max(table) > MOST_POINTS * POINT:
        message = _("A table has at most %(places)s places, each worth more than 0 and at most %(points)s.")
        raise Refusal(message % {"places": MOST_PLACES, "points": MOST_POINTS}, code="table-invalid")
    if list(table) != sorted(table, reverse=True):
        raise Refusal(_("No place can earn more than the one above it."), code="table-invalid")


@change
def notify_event(
    actor: Actor,
    organiser: Organiser,
    *,
    name: str,
    kind: str,
    boards: int,
    starts_at: dt.datetime,
    ends_at: dt.datetime,
    event_id: str = "",
    description: str = "",
    entry_url: str = "",
    special_table: Sequence[int] | None = None,
    named_table: NamedTable | None = None,
    arrived_at: dt.datetime | None = None,
    result_of: int | None = None,
) -> Event:
    """Notifies an event. If its result came first, this is the notification of the event that the result made.

    `result_of` is that event's key or `ANOTHER_EVENT`, where staff were asked.
    """
    event = Event(
        organiser=organiser,
        name=name,
        event_id=event_id,
        kind=kind,
        boards=boards,
        time_zone=organiser.time_zone,
        status=Event.Status.NOTIFIED,
        notified_at=received(actor, arrived_at),
        **checked_description(description, entry_url),
    )
    schedule(event, starts_at, ends_at)
    check_allowed(organiser, named_table)
    event.set_table(checked_table(kind, boards, event.end_date, special_table, named_table))
    what = f"Notified {event.described}"
    if earlier := _made_by_its_result(actor, event, result_of):
        what += f", whose result came first, as {earlier.described}"
        decided = _is_decided(earlier)
        if decided or earlier.special_table:  # its table changes only after a preview, and the secretary's stands
            event.proposed_table = event.special_table if event.has_typed_table else None
            event.set_table(earlier.table_columns)
        if decided:
            event.status = Event.Status.APPROVED
        event.pk, event.result, event.reason = earlier.pk, earlier.result, earlier.reason
        event.first_submitted_at, event.excused = earlier.first_submitted_at, earlier.excused
    check_can_be_held(event)
    event.save()
    log_arrival(actor, "event.notified", event, what, arrived_at)
    if earlier:
        follow_arrivals(event)
    if event.status == Event.Status.NOTIFIED and is_approved_at_once(event):
        approve_event(SYSTEM, event, reason=TRUSTED)
    return event


def is_approved_at_once(notified: Event | Series) -> bool:
    """Whether it needs no approval by staff: a trusted organiser's, with no typed table, within a daily limit."""
    organiser = notified.organiser
    if not (most := organiser.events_a_day) or notified.has_typed_table:
        return False
    if not (notified.notified_in_time if isinstance(notified, Event) else len(notified.times) <= most):
        return False
    midnight = dt.datetime.combine(clock.today(organiser.time_zone), dt.time(), organiser.zone)
    # Backwards by key, so that it reads no more of the log than the limit.
    latest = Action.objects.filter(organiser=organiser, verb__in=("event.approved", "series.approved"), automatic=True)
    earliest = latest.order_by("-pk").values_list("at", flat=True)[most - 1 : most]
    return all(at < midnight for at in earliest)


def _is_decided(unnotified: Event) -> bool:
    return unnotified.status == Event.Status.APPROVED or any(one.was_posted for one in unnotified.submissions.light())


def _made_by_its_result(actor: Actor, notified: Event, result_of: int | None) -> Event | None:
    """The un-notified event that a new notification is for. Only staff are asked, or may touch a posted result's."""
    match, staff = match_notification(notified), actor.may(Power.APPROVE)
    event = match.event or next((one for one in match.candidates if one.pk == result_of), None)
    if event is None:
        if staff and match.candidates and result_of != ANOTHER_EVENT:
            raise WhichResult(match)
        return None
    if not staff and _is_decided(event):
        raise _on_file(event)
    for version in event.submissions.light():
        if version.was_posted and event.end_date != notified.end_date:
            raise Refusal(
                f"Its result was posted as {event.described}, but this notification ends on "
                f"{dates.spelt(notified.end_date)}. If that is right, correct the date on the result's page first.",
                code="date-invalid",
            )
        if version.entered_id and check_arrival(version.sent_at, notified, notified.end_date, notified.time_zone):
            message = f"The result of {event.described} is entered as having arrived before this start."
            raise Refusal(f"{message} Correct its time of arrival first.", code="arrival-invalid")
    return event


@change
def notify_event_once(
    actor: Actor,
    organiser: Organiser,
    *,
    arrived_at: dt.datetime | None = None,
    result_of: int | None = None,
    **details: Any,
) -> tuple[Event, bool]:
    """Notifies an event, or finds the one that a first click or try made. Returns it, and whether it is new."""
    earlier = notified_before(organiser.events, "end_date", **details)
    if earlier and arrived_at and received(actor, arrived_at) < earlier.notified_at:
        set_arrival(actor, earlier, arrived_at, f"Entered an earlier notice of {earlier.described}")
    if earlier:
        return earlier, False
    return notify_event(actor, organiser, arrived_at=arrived_at, result_of=result_of, **details), True


def notified_before(
    own: Any,
    day: str,
    special_table: Sequence[int] | None = None,
    named_table: NamedTable | None = None,
    description: str = "",
    entry_url: str = "",
    **details: Any,
) -> Any:
    """Finds the same notification among an organiser's events or series. `day` names the date whose rules apply."""
    # One that is sent again without a description is the same, although it has been given one since.
    details |= {name: text for name, text in checked_description(description, entry_url).items() if text}
    earlier = own.filter(status__in=(Event.Status.NOTIFIED, Event.Status.APPROVED), **details).first()
    if earlier is None:
        return None
    table = checked_table(earlier.kind, earlier.boards, getattr(earlier, day), special_table, named_table)
    same = earlier.named_table == named_table if named_table else earlier.table_columns == table
    return earlier if same else None


def check_undecided(event: Event | Series) -> None:
    if event.status != Event.Status.NOTIFIED:
        raise Refusal(f"This is no longer waiting. It is now: {event.get_status_display().lower()}.")


def decide_on_table(actor: Actor, notified: Event | Series, standard_table: bool, reason: str) -> str:
    """Drops a special table that is not approved. Returns the words for the log."""
    if not notified.has_typed_table:
        return f", with the table “{notified.table_name}”" if notified.table_name else ""
    if not actor.may(Power.GOVERN):
        raise Refusal("Only the secretary can decide on a special table.")
    notified.proposed_table = notified.special_table
    if not standard_table:
        return ", with its special table"
    need_reason(reason)
    notified.special_table = None
    return ", but not its special table"


@change
def approve_event(
    actor: Actor, event: Event, *, standard_table: bool = False, reason: str = "", message: str = ""
) -> None:
    """Approves the event but not its result. With `standard_table`, its special table is refused."""
    check_undecided(event)
    check_can_be_held(event)
    what = f"Approved {event.described}{decide_on_table(actor, event, standard_table, reason or message)}"
    event.status, event.reason = Event.Status.APPROVED, message
    event.save()
    log(actor, "event.approved", event, what, reason, message)


@change
def decline_event(actor: Actor, event: Event, *, reason: str) -> None:
    check_undecided(event)
    if event.result == Event.Result.WAITING:
        raise Refusal("Its result is waiting for you. Return or reject that first.")
    event.status, event.reason = Event.Status.DECLINED, reason
    event.save()
    log(actor, "event.declined", event, f"Declined {event.described}", reason, reason)


@change
def cancel_event(actor: Actor, event: Event, *, reason: str = "") -> None:
    if not event.live:
        raise Refusal(_("This event is already cancelled or declined."))
    if not event.open:
        raise Refusal(_("This event has a result, so it cannot be cancelled."))
    event.status, event.reason = Event.Status.CANCELLED, reason
    event.save()
    log(actor, "event.cancelled", event, f"Cancelled {event.described}", reason, reason)


@change
def reopen_event(actor: Actor, event: Event, *, reason: str, message: str = "") -> None:
    """Reopens a declined or cancelled event. On its own it waits for approval again."""
    if event.live:
        raise Refusal("This event is neither declined nor cancelled.")
    if event.series and event.series.status == Event.Status.DECLINED:
        raise Refusal("Its whole series was declined. Reopen that.")
    check_can_be_held(event)
    if event.series and event.series.status == Event.Status.APPROVED:
        event.status = Event.Status.APPROVED
    else:
        event.status = Event.Status.NOTIFIED if event.notified_at else Event.Status.UNNOTIFIED
    event.reason, event.closed_with_series = message, False
    event.save()
    log(actor, "event.reopened", event, f"Reopened {event.described}", reason, message)


@change
def move_event(actor: Actor, event: Event, *, starts_at: dt.datetime, ends_at: dt.datetime, reason: str = "") -> bool:
    """Moves an event, and its deadline with it. False if the move waits for approval, as it must after the start."""
    if not event.open or event.starts_at is None:
        raise Refusal(_("Only a notified event without a result can be moved."))
    if (starts_at, ends_at) == (event.starts_at, event.ends_at):
        if event.new_starts_at:
            withdraw_move(actor, event, reason=reason)
        return True
    moved = copy(event)
    schedule(moved, starts_at, ends_at)
    check_can_be_held(moved)
    if min(event.starts_at, starts_at) > clock.now():
        _set_wanted_move(moved)
        log(actor, "event.moved", event, f"Moved {event.described} to {_utc(starts_at)}", reason)
        event.refresh_from_db()
        return True
    if not reason.strip():
        raise Refusal(_("This move needs the secretary's approval. Please give a reason."), code="reason-missing")
    _set_wanted_move(event, starts_at, ends_at, reason)
    log(actor, "event.move-asked", event, f"Asked to move {event.described} to {_utc(starts_at)}", reason)
    return False


@change
def withdraw_move(actor: Actor, event: Event, *, reason: str = "") -> None:
    _wanted_times(event)
    _set_wanted_move(event)
    log(actor, "event.move-withdrawn", event, f"Took back the request to move {event.described}", reason)


def _utc(moment: dt.datetime) -> str:
    return f"{moment.astimezone(dt.UTC):%Y-%m-%d %H:%M} UTC"


def _set_wanted_move(
    event: Event, starts_at: dt.datetime | None = None, ends_at: dt.datetime | None = None, reason: str = ""
) -> None:
    """Stores or clears the move that waits for approval, and clears the refusal of any earlier one."""
    event.new_starts_at, event.new_ends_at, event.move_reason = starts_at, ends_at, reason
    event.move_refusal = ""
    event.save()


def _wanted_times(event: Event) -> tuple[dt.datetime, dt.datetime]:
    if not (event.new_starts_at and event.new_ends_at and event.live):
        raise Refusal("No move of this event is waiting.")
    return event.new_starts_at, event.new_ends_at


@change
def approve_move(actor: Actor, event: Event, *, seen: str = "", reason: str = "", message: str = "") -> None:
    """Approves the move that an event waits for. `seen` is the `move_key` that was on the secretary's screen."""
    starts_at, ends_at = _wanted_times(event)
    if event.result == Event.Result.POSTED:
        raise Refusal("Its result has been posted meanwhile. Decline the move, and correct the result's date instead.")
    if seen and seen != event.move_key:
        raise Refusal("The organiser has asked for other times since this page was shown. Please look again.")
    what = f"Approved the move of {event.described} to {_utc(starts_at)}"
    schedule(event, starts_at, ends_at)
    check_can_be_held(event)
    _set_wanted_move(event)
    log(actor, "event.move-approved", event, what, reason, message)


@change
def decline_move(actor: Actor, event: Event, *, reason: str) -> None:
    _wanted_times(event)
    _set_wanted_move(event)
    event.move_refusal = reason
    event.save()
    log(actor, "event.move-declined", event, f"Declined to move {event.described}", reason, reason)
