"""Sanctioning an organiser, and each later change of its sanction, suspensions and trust."""

import datetime as dt
import re

from django.db.models import F, Q

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Organiser, Sanction, Suspension
from registry.scoring.dates import spelt


def clean_code(code: str) -> str:
    code = code.strip().upper()
    if not re.fullmatch(r"[A-Z0-9][A-Z0-9_.-]{0,19}", code):
        raise Refusal("An organiser's code is up to 20 letters, digits or hyphens, such as BBO.")
    return code


def by_code(code: str) -> Organiser:
    if (organiser := Organiser.objects.filter(code=code.strip().upper()).first()) is None:
        raise Refusal(f"No organiser has the code {code}.")
    return organiser


def _span(first_day: dt.date, last_day: dt.date | None) -> str:
    if last_day and last_day < first_day:
        raise Refusal("The last day cannot be before the first.")
    return f"from {spelt(first_day)}" + (f" to {spelt(last_day)}" if last_day else "")


@change
def sanction_organiser(
    actor: Actor,
    *,
    code: str,
    name: str,
    time_zone: str,
    first_day: dt.date,
    last_day: dt.date | None = None,
    website: str = "",
    from_import: bool = False,
) -> Organiser:
    code = clean_code(code)
    if Organiser.objects.filter(code=code).exists():
        raise Refusal(f"Another organiser already has the code {code}.")
    span = _span(first_day, last_day)
    organiser = Organiser.objects.create(code=code, name=name, time_zone=time_zone, website=website)
    Sanction.objects.create(organiser=organiser, first_day=first_day, last_day=last_day, from_import=from_import)
    log(actor, "organiser.sanctioned", organiser, f"Sanctioned {organiser} {span}")
    return organiser


@change
def edit_organiser(actor: Actor, organiser: Organiser, *, name: str, time_zone: str, website: str = "") -> None:
    before = {"name": organiser.name, "time_zone": organiser.time_zone, "website": organiser.website}
    organiser.name, organiser.time_zone, organiser.website = name, time_zone, website
    organiser.save()
    log(actor, "organiser.edited", organiser, f"Edited the details of {organiser}", before=before)


def current_sanction(organiser: Organiser) -> Sanction | None:
    return organiser.sanctions.filter(revoked_from=None).last()


@change
def set_sanction_dates(
    actor: Actor, organiser: Organiser, *, first_day: dt.date, last_day: dt.date | None, reason: str
) -> None:
    sanction = current_sanction(organiser)
    if sanction is None:
        raise Refusal("The sanction has been revoked. Grant a new one instead.")
    before = _span(sanction.first_day, sanction.last_day)
    what = f"Changed the sanction of {organiser}: it ran {before}, and now runs {_span(first_day, last_day)}"
    sanction.first_day, sanction.last_day, sanction.from_import = first_day, last_day, False
    sanction.save()
    log(actor, "sanction.changed", organiser, what, reason)


@change
def renew_sanction(
    actor: Actor,
    organiser: Organiser,
    *,
    first_day: dt.date,
    last_day: dt.date | None,
    reason: str = "",
    message: str = "",
) -> None:
    span = _span(first_day, last_day)
    if organiser.sanctions.filter(Q(last_day=None) | Q(last_day__gte=first_day), revoked_from=None).exists():
        raise Refusal("A new sanction must start after the present one ends. You can change its dates instead.")
    Sanction.objects.create(organiser=organiser, first_day=first_day, last_day=last_day)
    log(actor, "sanction.renewed", organiser, f"Sanctioned {organiser} again {span}", reason, message)


@change
def stretch_imported_sanction(actor: Actor, sanction: Sanction, first_day: dt.date, last_day: dt.date) -> None:
    span = min(sanction.first_day, first_day), max(sanction.last_day or last_day, last_day)
    if sanction.from_import and span != (sanction.first_day, sanction.last_day):
        sanction.first_day, sanction.last_day = span
        sanction.save()
        what = f"Stretched the sanction of {sanction.organiser} to cover loaded results {_span(*span)}"
        log(actor, "sanction.changed", sanction.organiser, what)


@change
def suspend(actor: Actor, organiser: Organiser, *, day: dt.date, reason: str, message: str = "") -> None:
    if organiser.suspensions.filter(lifted_from=None).exists():
        raise Refusal(f"{organiser} is already suspended.")
    Suspension.objects.create(organiser=organiser, first_day=day)
    log(actor, "sanction.suspended", organiser, f"Suspended {organiser} from {spelt(day)}", reason, message)


@change
def lift_suspension(actor: Actor, organiser: Organiser, *, day: dt.date, reason: str, message: str = "") -> None:
    # One that is to be lifted later can be lifted sooner.
    ending = organiser.suspensions.filter(Q(lifted_from__gt=day) & Q(lifted_from__gt=F("first_day")))
    suspension = organiser.suspensions.filter(lifted_from=None).first() or ending.first()
    if suspension is None:
        raise Refusal(f"{organiser} is not suspended.")
    suspension.lifted_from = max(day, suspension.first_day)
    suspension.save()
    what = f"Lifted the suspension of {organiser} from {spelt(suspension.lifted_from)}"
    log(actor, "sanction.resumed", organiser, what, reason, message)


def suspension_in_words(suspension: Suspension) -> str:
    lifted = f", lifted from {spelt(suspension.lifted_from)}" if suspension.lifted_from else ""
    return f"from {spelt(suspension.first_day)}{lifted}"


@change
def correct_suspension(
    actor: Actor,
    organiser: Organiser,
    *,
    suspension: Suspension,
    first_day: dt.date,
    lifted_from: dt.date | None,
    reason: str,
    message: str = "",
) -> None:
    """Changes a suspension's dates. Without `lifted_from`, it goes on as if it had never been lifted."""
    if (first_day, lifted_from) == (suspension.first_day, suspension.lifted_from):
        raise Refusal("Those are the dates that it already has.")
    if lifted_from and lifted_from <= first_day:
        raise Refusal("It must be lifted after its first day. If it should never have begun, take it back instead.")
    for other in organiser.suspensions.exclude(pk=suspension.pk):
        if max(first_day, other.first_day) < min(lifted_from or dt.date.max, other.lifted_from or dt.date.max):
            raise Refusal(f"That would overlap the suspension {suspension_in_words(other)}. Correct that one first.")
    what = f"Corrected the suspension of {organiser}: it ran {suspension_in_words(suspension)}"
    suspension.first_day, suspension.lifted_from = first_day, lifted_from
    suspension.save()
    what += f", and now runs {suspension_in_words(suspension)}"
    log(actor, "sanction.suspension-changed", organiser, what, reason, message)


@change
def take_back_suspension(
    actor: Actor, organiser: Organiser, *, suspension: Suspension, reason: str, message: str = ""
) -> None:
    what = f"Took back the suspension of {organiser} {suspension_in_words(suspension)}"
    suspension.delete()
    log(actor, "sanction.suspension-changed", organiser, what, reason, message)


@change
def revoke(actor: Actor, organiser: Organiser, *, day: dt.date, reason: str, message: str = "") -> None:
    standing = organiser.sanctions.filter(
        Q(last_day=None) | Q(last_day__gte=day), Q(revoked_from=None) | Q(revoked_from__gt=day)
    )
    if not standing.update(revoked_from=day, from_import=False):
        raise Refusal(f"{organiser} has no sanction to revoke on or after {spelt(day)}.")
    log(actor, "sanction.revoked", organiser, f"Revoked the sanction of {organiser} from {spelt(day)}", reason, message)


@change
def set_trust(
    actor: Actor, organiser: Organiser, *, trusted: bool, size: int, reason: str, events_a_day: int | None = None
) -> None:
    organiser.events_a_day = (events_a_day or None) if trusted else None
    organiser.trusted_from_size = size if trusted else None
    organiser.save()
    what = f"Let plain results of {organiser} post without waiting, in fields of {size} or more"
    what += f", and approved {events_a_day} of its events a day at once" if events_a_day else ""
    log(actor, "organiser.trusted", organiser, what if trusted else f"Made every result of {organiser} wait", reason)
