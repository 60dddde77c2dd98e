"""Keeping named tables, and allowing them to organisers. Nothing here changes an event that has started."""

from collections.abc import Sequence

from django.db.models import QuerySet

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events.services import check_places
from registry.models import Event, NamedTable, Organiser, Series
from registry.models.tables import table_columns
from registry.scoring import limits
from registry.scoring.members import caseless
from registry.scoring.points import POINT, plain
from registry.templatetags.words import number_of

WBF_NAME = "WBF table of 20 places"
WBF_PLACES = [n * POINT for n in (200, 140, 100, 80, 60, 40, 20, 18, 16, 14, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2)]


def as_typed(places: Sequence[int]) -> str:
    return " ".join(map(plain, places))


def table_label(notified: Event | Series) -> str:
    return notified.table_name or ("Special" if notified.special_table else "Standard")


def _described(table: NamedTable) -> str:
    return f"“{table}” ({as_typed(table.places)}, for fields of {table.smallest_field:,} or more)"


def check_smallest_field(size: int) -> None:
    if not 2 <= size <= limits.ENTRANTS:
        raise Refusal(f"The smallest field must be from 2 to {limits.ENTRANTS:,} entrants.")


def check_in_use(table: NamedTable) -> None:
    if table.retired:
        raise Refusal(f"The table “{table}” is retired.")


def _store(table: NamedTable, name: str, places: Sequence[int], smallest_field: int) -> None:
    if not (name and places):
        raise Refusal("A table needs a name, and points for at least one place.")
    check_places(places)
    check_smallest_field(smallest_field)
    for other in NamedTable.objects.exclude(pk=table.pk):
        if caseless(other.name) == caseless(name):
            raise Refusal(f"There is already a {'retired ' * other.retired}table called “{other}”.")
    table.name, table.places, table.smallest_field = name, list(places), smallest_field
    table.save()


@change
def add_table(actor: Actor, *, name: str, places: Sequence[int], smallest_field: int, reason: str = "") -> NamedTable:
    """Adds a table, which is allowed to nobody."""
    _store(table := NamedTable(), name, places, smallest_field)
    log(actor, "table.added", table, f"Added the table {_described(table)}", reason)
    return table


def not_started(table: NamedTable) -> QuerySet[Event]:
    """The events with this table that are still to be played. Cancelled ones too, since they can be reopened."""
    return Event.objects.filter(named_table=table, starts_at__gt=clock.now(), result=Event.Result.AWAITED)


def _follow(actor: Actor, coming: QuerySet[Event], new: NamedTable | None, change_coming: bool) -> str:
    """Gives the `coming` events the `new` table, if asked to. Returns a sentence that says what became of them."""
    live = Event.objects.live() & coming
    counted = f"Events that have not started: {live.count():,}."
    if not live.exists() and not change_coming:
        return "No coming event has it."
    if not change_coming:
        return f"{counted} They keep the table as they were notified with it."
    words = f"the table {_described(new)}" if new else "the standard table"
    for event in live.filter(series=None):
        log(actor, "event.table-changed", event, f"Gave {event.described} {words}")
    for series in Series.objects.filter(pk__in=live.values("series")):
        theirs = number_of(live.filter(series=series).count(), "coming event")
        log(actor, "series.table-changed", series, f"Gave {theirs} of the series “{series}” {words}")
        if coming.filter(series=series, named_table=series.named_table_id or 0).exists():
            series.set_table(table_columns(new))
            series.save()
    coming.update(**table_columns(new))
    return f"{counted} They now have {'the new' if new else 'the standard'} table."


@change
def edit_table(
    actor: Actor,
    table: NamedTable,
    *,
    name: str,
    places: Sequence[int],
    smallest_field: int,
    change_coming: bool = False,
    reason: str,
) -> str:
    check_in_use(table)
    before = _described(table)
    _store(table, name, places, smallest_field)
    if _described(table) == before and not change_coming:
        raise Refusal("Nothing would change.")
    coming = _follow(actor, not_started(table), table, change_coming)
    log(actor, "table.edited", table, f"Changed the table {before} to {_described(table)}. {coming}", reason)
    return coming


@change
def allow_table(actor: Actor, table: NamedTable, *, organiser: Organiser, reason: str = "") -> None:
    check_in_use(table)
    if table.organisers.contains(organiser):
        raise Refusal(f"{organiser} may use it already.")
    table.organisers.add(organiser)
    log(actor, "table.allowed", organiser, f"Allowed the table “{table}” to {organiser}", reason, table=table.pk)


@change
def disallow_table(
    actor: Actor, table: NamedTable, *, organiser: Organiser, change_coming: bool = False, reason: str
) -> str:
    if not table.organisers.contains(organiser):
        raise Refusal(f"It is not allowed to {organiser}.")
    table.organisers.remove(organiser)
    coming = _follow(actor, not_started(table).filter(organiser=organiser), None, change_coming)
    what = f"Took the table “{table}” back from {organiser}. {coming}"
    log(actor, "table.disallowed", organiser, what, reason, table=table.pk)
    return coming


@change
def retire_table(actor: Actor, table: NamedTable, *, change_coming: bool = False, reason: str) -> str:
    """Takes the table back from every organiser, and offers it no more."""
    check_in_use(table)
    for organiser in table.organisers.order_by("name"):
        log(actor, "table.disallowed", organiser, f"Took the table “{table}” back from {organiser}", table=table.pk)
    table.organisers.clear()
    table.retired = True
    table.save()
    coming = _follow(actor, not_started(table), None, change_coming)
    log(actor, "table.retired", table, f"Retired the table “{table}”. {coming}", reason)
    return coming


@change
def bring_back_table(actor: Actor, table: NamedTable, *, reason: str = "") -> None:
    if not table.retired:
        raise Refusal("This table is not retired.")
    table.retired = False
    table.save()
    log(actor, "table.brought-back", table, f"Brought back the table “{table}”", reason)
