"""Which event a file belongs to."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from registry.models import Event, Organiser, Submission
from registry.models.events import event_key
from registry.scoring.names import words
from registry.scoring.ranking import Ranking


def key_of(ranking: Ranking) -> str:
    return event_key(ranking.event_id, ranking.event, ranking.end_date, ranking.start_time)


def days_of(event: Event) -> tuple[dt.date, ...]:
    """Every day of the event: files give its first day as often as its last."""
    first = event.starts_at.astimezone(ZoneInfo(event.time_zone)).date() if event.starts_at else event.end_date
    return tuple(event.end_date - dt.timedelta(days=n) for n in range(min((event.end_date - first).days, 366) + 1))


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
    sure: bool = True
    candidates: Sequence[Event] = ()  # when it could be any of several


def match_notified(organiser: Organiser, ranking: Ranking) -> Match:
    """Among the events of the file's day, by start time and by name."""
    started = ranking.started_at and ranking.started_at.astimezone(organiser.zone)
    days = [ranking.end_date, *ranking.possible_dates, started and started.date()]
    events = [event for event in nearby_events(organiser, days) if not (ranking.event_id and event.event_id)]
    if timed := bool(started or ranking.start_time):
        events = [event for event in events if starts_with(event, ranking)]
    title = set(words(ranking.event))
    same = [event for event in events if title and title == set(words(event.name))]
    # Platforms add a number or a date to the name.
    within = [event for event in events if (name := set(words(event.name))) and name <= title]
    awaited = [event for event in events if event.open and ranking.kind in (None, event.kind)]
    found = same or within or awaited
    if len(found) == 1:
        return Match(found[0], sure=bool(same or (timed and within)))
    return Match(candidates=found)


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


def match_event(organiser: Organiser, ranking: Ranking) -> Match:
    known = find_known(organiser, ranking)
    if known and identifies(ranking, known):
        return Match(known)
    # Without an id or a time, the files of a day's several events all have one key.
    match = match_notified(organiser, ranking)
    return Match(known) if known and known not in match.candidates else match
