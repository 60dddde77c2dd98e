"""What staff enter for an organiser counts from when it reached the office, not from when they typed it in."""

import datetime as dt
from typing import Any

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, log
from registry.core.refusal import Refusal
from registry.models import Event, Submission
from registry.models.people import Power
from registry.scoring.dates import spelt


def received(actor: Actor, arrived_at: dt.datetime | None) -> dt.datetime:
    """The moment that counts."""
    if arrived_at is None:
        return clock.now()
    if not actor.may(Power.APPROVE):
        raise Refusal(_("Only staff can say when something arrived."), code="arrival-invalid")
    check_past(arrived_at)
    return arrived_at


def check_past(arrived_at: dt.datetime) -> None:
    if arrived_at > clock.now():
        raise Refusal(_("That is in the future. Give the time at which it arrived."), code="arrival-invalid")


def log_arrival(actor: Actor, verb: str, row: Event | Submission, what: str, arrived_at: dt.datetime | None) -> None:
    details: dict[str, Any] = {}
    if arrived_at:
        moment = arrived_at.astimezone(dt.UTC)
        details["arrived_at"] = f"{spelt(moment)} at {moment:%H:%M} UTC"
        what = f"{what}, acting for the organiser. It arrived on {details['arrived_at']}"
    log(actor, verb, row, what, **details)
