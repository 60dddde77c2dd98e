"""Which event a file belongs to."""

import datetime as dt
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from registry.formats.ranking import Ranking
from registry.models import Event, Organiser, Submission
from registry.models.events import event_key
from registry.scoring.names import name_key


def key_of(ranking: Ranking) -> str:
    return event_key(ranking.event_id, ranking.event, ranking.end_date, ranking.start_time)


def days_of(event: Event) -> tuple[dt.date, ...]:
    """Every day of the event: files give its first day as often as its last."""
    first = (
        event.starts_at.astimezone(ZoneInfo(event.time_zone)).date() if event.starts_at else event.end_date
    )
    return tuple(
        event.end_date - dt.timedelta(days=n) for n in range(min((event.end_date - first).days, 366) + 1)
    )


def known_events(organiser: Organiser, keys: Iterable[str]) -> dict[str, Event]:
    """Events by their own key, or by the key of a file that was sent for them."""
    keys = [key for key in keys if key]
    sent = Submission.objects.filter(file_key__in=keys, status__in=_IN_FORCE).light().select_related("event")
    pairs = [(submission.file_key, submission.event) for submission in sent.order_by("-pk")]
    pairs += [(event.key, event) for event in Event.objects.filter(key__in=keys)]
    return {key: event for key, event in pairs if event.organiser_id == organiser.pk and event.live}


_IN_FORCE = [status for status in Submission.Status.values if status not in ("withdrawn", "replaced")]


def named_alike(ranking: Ranking, events: Iterable[Event]) -> list[Event]:
    """Notified events of the file's name and day, unless an id or a start time tells them apart."""
    name = name_key(ranking.event)
    return [
        event
        for event in events
        if name
        and name == name_key(event.name)
        and {ranking.end_date, *ranking.possible_dates} & set(days_of(event))
        and not (ranking.event_id and event.event_id)
        and ranking.start_time in (None, event.start_time)
    ]


def nearby_events(organiser: Organiser, days: Iterable[dt.date | None]) -> list[Event]:
    """Notified events that were running on any of the days."""
    wanted = {day for day in days if day}
    if not wanted:
        return []
    events = organiser.events.live().filter(notified_at__isnull=False, end_date__gte=min(wanted))
    latest_start = dt.datetime.combine(min(max(wanted), dt.date(9000, 1, 1)), dt.time(), dt.UTC)
    events = events.filter(starts_at__lt=latest_start + dt.timedelta(days=2))
    return [event for event in events.order_by("starts_at") if wanted.intersection(days_of(event))]


def find_notified(organiser: Organiser, ranking: Ranking) -> Event | None:
    alike = named_alike(ranking, nearby_events(organiser, [ranking.end_date, *ranking.possible_dates]))
    return alike[0] if len(alike) == 1 else None


def find_event(organiser: Organiser, ranking: Ranking) -> Event | None:
    key = key_of(ranking)
    return known_events(organiser, [key]).get(key) or find_notified(organiser, ranking)
