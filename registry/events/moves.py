"""Moving an event moves its deadline, so once it has started that needs approval."""

import datetime as dt
from copy import copy

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events.services import check_can_be_held, described, schedule
from registry.models import Event


@change
def move_event(actor: Actor, event: Event, *, starts_at: dt.datetime, ends_at: dt.datetime, reason: str = "") -> bool:
    """True if it has moved; False if the move waits for the secretary."""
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
        _set_request(moved)
        log(actor, "event.moved", event, f"Moved {described(event)} to {_utc(starts_at)}", reason)
        event.refresh_from_db()
        return True
    if not reason.strip():
        raise Refusal(_("This move needs the secretary's approval. Please give a reason."), code="reason-missing")
    _set_request(event, starts_at, ends_at, reason)
    log(actor, "event.move-asked", event, f"Asked to move {described(event)} to {_utc(starts_at)}", reason)
    return False


@change
def withdraw_move(actor: Actor, event: Event, *, reason: str = "") -> None:
    _asked(event)
    _set_request(event)
    log(actor, "event.move-withdrawn", event, f"Took back the request to move {described(event)}", reason)


def _utc(moment: dt.datetime) -> str:
    return f"{moment.astimezone(dt.UTC):%Y-%m-%d %H:%M} UTC"


def _set_request(
    event: Event, starts_at: dt.datetime | None = None, ends_at: dt.datetime | None = None, reason: str = ""
) -> None:
    """Whatever happens to a move makes an earlier refusal of one old news."""
    event.new_starts_at, event.new_ends_at, event.move_reason = starts_at, ends_at, reason
    event.move_refusal = ""
    event.save()


def _asked(event: Event) -> tuple[dt.datetime, dt.datetime]:
    if not (event.new_starts_at and event.new_ends_at and event.live):
        raise Refusal("No move of this event is waiting.")
    return event.new_starts_at, event.new_ends_at


@change
def approve_move(actor: Actor, event: Event, *, seen: str = "", reason: str = "", message: str = "") -> None:
    """`seen` is the `move_key` that was on the secretary's screen."""
    starts_at, ends_at = _asked(event)
    if event.result == Event.Result.POSTED:
        raise Refusal("Its result has been posted meanwhile. Decline the move, and correct the result's date instead.")
    if seen and seen != event.move_key:
        raise Refusal("The organiser has asked for other times since this page was shown. Please look again.")
    what = f"Approved the move of {described(event)} to {_utc(starts_at)}"
    schedule(event, starts_at, ends_at)
    check_can_be_held(event)
    _set_request(event)
    log(actor, "event.move-approved", event, what, reason, message)


@change
def decline_move(actor: Actor, event: Event, *, reason: str) -> None:
    _asked(event)
    _set_request(event)
    event.move_refusal = reason
    event.save()
    log(actor, "event.move-declined", event, f"Declined to move {described(event)}", reason, reason)
