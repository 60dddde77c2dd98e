"""Which event a file belongs to. When two fit, or the facts disagree, none is taken and the uploader is asked."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

from registry.core import clock
from registry.intake.event_names import Likeness, likeness, numbers_in
from registry.models import Event, Organiser, Submission
from registry.models.events import event_key
from registry.scoring.dates import spelt
from registry.scoring.members import caseless
from registry.scoring.names import name_key
from registry.scoring.packing import in_any_order
from registry.scoring.ranking import Ranking


def key_of(ranking: Ranking) -> str:
    return event_key(ranking.event_id, ranking.event, ranking.end_date, ranking.start_time)


def days_of(event: Event) -> tuple[dt.date, ...]:
    """Every day of the event: files give its first day as often as its last."""
    length = min((event.end_date - event.first_day).days, 366)
    return tuple(event.end_date - dt.timedelta(days=n) for n in range(length + 1))


def known_events(organiser: Organiser, keys: Iterable[str]) -> dict[str, Event]:
    """Events by their own key, or by the key of a file that was sent for them."""
    keys = [key for key in keys if key]
    sent = Submission.objects.filter(file_key__in=keys, status__in=_IN_FORCE).light().select_related("event")
    pairs = [(submission.file_key, submission.event) for submission in sent.order_by("-pk")]
    pairs += [(event.key, event) for event in Event.objects.filter(key__in=keys)]
    return {key: event for key, event in pairs if event.organiser_id == organiser.pk and event.live}


_IN_FORCE = [status for status in Submission.Status.values if status not in ("withdrawn", "replaced")]


def nearby_events(organiser: Organiser, days: Iterable[dt.date | None]) -> list[Event]:
    """Notified events that were running on any of the days."""
    wanted = {day for day in days if day}
    if not wanted:
        return []
    events = organiser.events.live().filter(notified_at__isnull=False, end_date__gte=min(wanted))
    latest_start = dt.datetime.combine(min(max(wanted), dt.date(9000, 1, 1)), dt.time(), dt.UTC)
    events = events.filter(starts_at__lt=latest_start + dt.timedelta(days=2))
    return [event for event in events.order_by("starts_at") if wanted.intersection(days_of(event))]


def find_known(organiser: Organiser, ranking: Ranking) -> Event | None:
    key = key_of(ranking)
    return known_events(organiser, [key]).get(key)


class Match(NamedTuple):
    event: Event | None = None
    candidates: Sequence[Event] = ()  # when the uploader must say whether it is one of these
    why: str = ""  # of the doubt


def _ask(candidates: Sequence[Event], why: str) -> Match:
    return Match(candidates=candidates, why=why)


def _days_in(organiser: Organiser, ranking: Ranking) -> set[dt.date]:
    started = ranking.started_at and ranking.started_at.astimezone(organiser.zone).date()
    return {day for day in (ranking.end_date, *ranking.possible_dates, started) if day}


def match_notified(organiser: Organiser, ranking: Ranking, ends: bool = False) -> Match:
    """Among the events of the file's day, by start time and by name. With `ends`, its date is surely the last day."""
    events = nearby_events(organiser, _days_in(organiser, ranking))
    events = [e for e in events if not (ranking.event_id and e.event_id) and starts_with(e, ranking)]
    by_name = [(likeness(ranking.event, event), event) for event in events]
    best = max((like for like, _ in by_name), default=Likeness.NONE)
    found = [event for like, event in by_name if like is best]
    begun = [event for event in found if event.starts_at and event.starts_at <= clock.now()]
    found = begun or found
    if best is Likeness.NONE:
        found = [e for e in found if (e.open or not ranking.event) and ranking.kind in (None, e.kind)]
    if ends:
        found = [event for event in found if event.end_date == ranking.end_date] or found
    if not found:
        return Match()
    clashes = [clash(event, ranking) for event in found]
    free = [event for event, why in zip(found, clashes, strict=True) if not why]
    # A person may have said so already, of a file with this name and date.
    if ranking.event and best < Likeness.NUMBERED and not free == found == [find_known(organiser, ranking)]:
        return _ask(found, f"The file is for “{ranking.event}”, but what was notified is {found[0].described}.")
    if not free:
        return _ask(found, clashes[0])
    event = free[0]
    if len(free) > 1 or any(_may_be_renamed(other, ranking) for other in found if other != event):
        return _ask(found, _several(found))
    exact = best is Likeness.SAME or ranking.started_at or ranking.start_time
    if exact or (begun and event.open) or _sent_before(event, ranking):
        return Match(event)
    doubt = "has not begun" if event.open else "already has a result"
    return _ask(found, f"{event.described} {doubt}, and the file does not name it exactly.")


def _may_be_renamed(event: Event, ranking: Ranking) -> bool:
    """The event's result is from a file with another name. Only an id, a date or a serial number tells them apart."""
    before = _last_sent(event)
    if not before or (before.event_id and ranking.event_id) or before.end_date not in (None, ranking.end_date):
        return False
    then, now = set(numbers_in(before.event)), set(numbers_in(ranking.event))
    return then <= now or now <= then


def _sent_before(event: Event, ranking: Ranking) -> bool:
    """The event's result is from a file of this name or, for lack of a name, with this very ranking."""
    if ranking.event:
        return find_known(event.organiser, ranking) == event
    before = _last_sent(event)
    return before is not None and in_any_order(replace(before, entrants=ranking.entrants)) == in_any_order(before)


def _several(events: Sequence[Event]) -> str:
    why = f"This could be any of {len(events)} notified events."
    if len({event.end_date for event in events}) > 1:
        why += " The file's date could be the day on which it began, or the day on which it ended."
    return why


def _last_sent(event: Event) -> Ranking | None:
    """As the file had it: a version made at the desk has the event's own facts."""
    sent = event.submissions.filter(status__in=_IN_FORCE, by_staff=False).order_by("version").last()
    return sent.ranking if sent else None


def clash(event: Event, ranking: Ranking) -> str:
    """Why the file may be no new version of the result that the event has. Empty if it has none."""
    before = None if event.open else _last_sent(event)
    if before is None:
        return ""
    has = f"{event.described} already has a result"
    if before.event_id and ranking.event_id:
        if caseless(before.event_id) != caseless(ranking.event_id):
            return f"{has} with the id {before.event_id}, but this file's id is {ranking.event_id}."
    elif before.end_date and ranking.end_date and before.end_date != ranking.end_date:
        return f"{has} from a file dated {spelt(before.end_date)}, but this one is dated {spelt(ranking.end_date)}."
    elif before.event and ranking.event and name_key(before.event) != name_key(ranking.event):
        return f"{has} from a file for “{before.event}”, but this one is for “{ranking.event}”."
    return ""


_SLACK = dt.timedelta(minutes=15)


def starts_with(event: Event, ranking: Ranking) -> bool:
    """True also if either start is not known."""
    if not event.starts_at or not (ranking.started_at or ranking.start_time):
        return True
    local, started = event.starts_at.astimezone(ZoneInfo(event.time_zone)), ranking.started_at
    if started is None:
        started = dt.datetime.combine(local.date(), ranking.start_time or dt.time(), local.tzinfo)
    return abs(started - event.starts_at) < _SLACK


def identifies(ranking: Ranking, known: Event) -> bool:
    """By the file's event id or the event's own key, not just the key of an earlier file."""
    return bool(ranking.event_id) or known.key == key_of(ranking)


def other_day(event: Event, ranking: Ranking) -> str:
    """Some programs keep one id for every week's event."""
    days = _days_in(event.organiser, ranking)
    if not (ranking.event_id and days) or days.intersection(days_of(event)):
        return ""
    if (sent := _last_sent(event)) and sent.end_date in days:  # this very doubt has been settled
        return ""
    return f"The id {ranking.event_id} belongs to another day's event, {event.described}."


def with_dated_id(ranking: Ranking) -> Ranking:
    """As a load keeps an event whose id is another day's: two such events of one day may differ in nothing else."""
    return replace(ranking, event_id=f"{ranking.event_id[:180]} ({ranking.end_date})")


def match_event(organiser: Organiser, ranking: Ranking, ends: bool = False) -> Match:
    known = find_known(organiser, ranking)
    if known and (why := other_day(known, ranking)):
        match = _match_without_id(organiser, ranking, ends)
        if match.event or match.candidates:
            return match._replace(candidates=[*match.candidates, known], why=f"{why} {match.why}".strip())
        named = not ranking.event or likeness(ranking.event, known) >= Likeness.NUMBERED
        return Match(known) if named and known.open and known.notified_at else _ask([known], why)
    if known and (ranking.event_id or known.notified_at is None) and identifies(ranking, known):
        return Match(known)
    match = match_notified(organiser, ranking, ends)
    # Without an id or a time, the files of a day's several events all have one key. So can those of two nights.
    if not known or known in (match.event, *match.candidates) or (match.event and clash(known, ranking)):
        return match
    return Match(known)


def _match_without_id(organiser: Organiser, ranking: Ranking, ends: bool) -> Match:
    known = find_known(organiser, with_dated_id(ranking)) or find_known(organiser, replace(ranking, event_id=""))
    return Match(known) if known and known.notified_at is None else match_notified(organiser, ranking, ends)


def match_unnotified(organiser: Organiser, ranking: Ranking) -> Match:
    """The uploader has said that it is none of the notified events."""
    known = find_known(organiser, ranking)
    if known and other_day(known, ranking):
        dated = with_dated_id(ranking)
        ranking = dated if find_known(organiser, dated) else replace(ranking, event_id="")
        known = find_known(organiser, ranking)
    if not (known and identifies(ranking, known)):
        return Match()
    if known.notified_at is None:
        return Match(known)
    if ranking.event_id:
        return _ask([known], f"The id {ranking.event_id} belongs to {known.described}. Another event needs another id.")
    why = f"{known.described} was notified with this very name, date and time. Another event needs another name."
    return _ask([known], why)
