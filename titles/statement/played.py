"""Appearances with what each paid, or why it paid nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _

from registry.accounts.appearances import Appearance, appearances
from registry.events.arrivals import is_late
from registry.models import Event, Seat, Submission
from registry.scoring.ranking import Role
from titles.models import Entry


class Played(NamedTuple):
    """An appearance in a result, with its points or the reason for none."""

    result: Submission
    event: Event
    appearance: Appearance
    points: int
    why_nothing: str


def played(seats: Iterable[Seat]) -> list[Played]:
    """What each seat earned. The seats are as `seats_of` gives them."""
    found = appearances(seats)
    awards = Entry.objects.filter(
        account__in={one.seat.spelling.account_id for one in found},
        kind=Entry.Kind.AWARD,
        submission__in={one.result.pk for one in found},
        submission__status=Submission.Status.POSTED,
    )
    paid = {(account, pk): amount for account, pk, amount in awards.values_list("account", "submission", "amount")}
    rows = [(one, paid.get((one.seat.spelling.account_id or 0, one.result.pk), 0)) for one in found]
    return [Played(one.result, one.result.event, one, n, "" if n else _why_nothing(one)) for one, n in rows]


def _why_nothing(one: Appearance) -> str:
    result, event = one.result, one.result.event
    if result.status == Submission.Status.WAITING:
        if not event.excused and is_late(event.end_date, event.time_zone, event, result.sent_at):
            return _("The result came late, and waits for the secretary")
        return _("The result waits for the secretary")
    if result.status != Submission.Status.POSTED:
        return _("The result is: %(status)s") % {"status": result.get_status_display().lower()}
    if one.seat.role not in (Role.PLAYER, Role.COUNTED):
        return _("Played as a fill-in") if one.seat.role == Role.FILL_IN else _("Listed, but did not play")
    if one.place is None:
        return _("Disqualified")
    if not result.scale.places:
        return _("The event had too few boards")
    if one.place > len(result.scale.paid(one.field_size)):
        return _("Below the paid places")
    return _("Its share rounds to nothing, or is in an opening balance")
