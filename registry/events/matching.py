"""Whether a result and a notification are of one event, by its id, days, start and name."""

import calendar
import datetime as dt
import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, NullIf

from registry.core import clock
from registry.models import Event, Submission
from registry.scoring.names import words
from registry.scoring.ranking import Ranking

# What platforms add to a name, besides numbers and the event's own kind and date.
_ADDED = {"no", "nr", "tournament", "result", "results"}


# A serial number, or part of a date or a time. "499er" and "0-500" name a class of players.
_NUMBER = re.compile(r"(?!0$)\d+(st|nd|rd|th|am|pm|h\d*|t\d+|z)?")


IN_FORCE = [status for status in Submission.Status.values if status not in ("withdrawn", "replaced")]
_SLACK = dt.timedelta(minutes=15)


class Match(NamedTuple):
    """The event that was found, or those that might be meant, or neither."""

    event: Event | None = None
    candidates: Sequence[Event] = ()  # when the uploader must say whether it is one of these
    why: str = ""  # of the doubt
    closed: Event | None = None  # a cancelled or declined event that it would have been


def days_of(event: Event) -> tuple[dt.date, ...]:
    """Every day of the event: files give its first day as often as its last."""
    length = min((event.end_date - event.first_day).days, 366)
    return tuple(event.end_date - dt.timedelta(days=n) for n in range(length + 1))


def starts_with(event: Event, ranking: Ranking) -> bool:
    """Whether the file's start time is the event's. True also if either is not known."""
    if not event.starts_at or not (ranking.started_at or ranking.start_time):
        return True
    local, started = event.starts_at.astimezone(ZoneInfo(event.time_zone)), ranking.started_at
    if started is None:
        started = dt.datetime.combine(local.date(), ranking.start_time or dt.time(), local.tzinfo)
    return abs(started - event.starts_at) < _SLACK


def with_ids(events: QuerySet[Event]) -> QuerySet[Event]:
    """Gives each event an `own_id`: the id that it was notified with or, for lack of one, its latest result's.

    A file that has since gone to another event was sent here by mistake.
    """
    sent = Submission.objects.filter(event=OuterRef("pk"), status__in=IN_FORCE, file_facts__has_key="event_id")
    sent_on = Submission.objects.filter(
        file_key=OuterRef("file_key"), pk__gt=OuterRef("pk"), event__organiser=OuterRef("event__organiser")
    )
    sent = sent.exclude(Exists(sent_on.filter(status__in=IN_FORCE).exclude(event=OuterRef("event"))))
    latest = Subquery(sent.order_by("-version").values_list(KT("file_facts__event_id"))[:1])
    return events.annotate(own_id=Coalesce(NullIf("event_id", Value("")), latest, Value(""), output_field=TextField()))


class Likeness(IntEnum):
    """How like a notified event's name the name in a file is."""

    NONE = 0
    SIBLING = 1  # such as "Amber Daily Novices" and "Amber Daily"
    NUMBERED = 2  # such as "#812 Amber Daily"
    SAME = 3


def numbers_in(name: str) -> list[str]:
    return list(filter(_NUMBER.fullmatch, words(name)))


def likeness(title: str, event: Event) -> Likeness:
    in_file, notified = set(words(title)), set(words(event.name))
    if not (in_file and notified):
        return Likeness.NONE
    if not notified <= in_file:
        return Likeness.SIBLING if in_file < notified and _telling(in_file, event) else Likeness.NONE
    if _telling(in_file - notified, event) or _number_moved(title, event.name):
        return Likeness.SIBLING
    return Likeness.SAME if in_file == notified else Likeness.NUMBERED


def _telling(some: set[str], event: Event) -> bool:
    """Whether the words say more than a serial number, or the event's own kind and date."""
    dates = set()
    for day in (event.first_day, event.end_date):
        dates |= {calendar.month_name[day.month], calendar.month_abbr[day.month]}
        dates |= {calendar.day_name[day.weekday()], calendar.day_abbr[day.weekday()]}
    return not all(map(_NUMBER.fullmatch, some - _ADDED - {word.lower() for word in dates} - {event.kind}))


def _number_moved(title: str, name: str) -> bool:
    """Whether the name's number has another meaning in the title: “Heat 2, 1 June” has all the words of “Heat 1”."""
    if numbers_in(name) in ([], numbers_in(title)):
        return False
    return f" {' '.join(words(name))} " not in f" {' '.join(words(title))} "


def match_notification(notified: Event) -> Match:
    """Which un-notified event, made by its result, a new notification is for."""
    if notified.starts_at is None or notified.starts_at > clock.now():
        return Match()
    found = notified.organiser.events.live().filter(notified_at=None, end_date__in=days_of(notified)).order_by("pk")
    if same := found.filter(key=notified.key).first():
        return Match(same)
    if notified.event_id:
        found = found.filter(event_id="")
    fitting = [
        event
        for event in found
        if starts_with(notified, Ranking((), start_time=event.start_time))
        and (event.kind == notified.kind or likeness(event.name, notified) >= Likeness.NUMBERED)
    ]
    named = [event for event in fitting if likeness(event.name, notified) >= Likeness.NUMBERED]
    sent_at = named[0].first_submitted_at if len(named) == 1 else None
    if sent_at and sent_at >= notified.starts_at and named[0].kind == notified.kind:
        return Match(named[0])
    if not (fitting := named or fitting):
        return Match()
    others = f", or {len(fitting) - 1} more of that day" if fitting[1:] else ""
    return Match(None, fitting, f"We have a result, but no notification, for {fitting[0].described}{others}.")
