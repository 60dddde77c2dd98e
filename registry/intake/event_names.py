"""How the name in a file stands to a notified event's."""

import calendar
import re
from enum import IntEnum

from registry.models import Event
from registry.scoring.names import words

# What platforms add to a name, besides numbers and the event's own kind and date.
_ADDED = {"no", "nr", "tournament", "result", "results"}
# A serial number, or part of a date or a time. "499er" and "0-500" name a class of players.
_NUMBER = re.compile(r"(?!0$)\d+(st|nd|rd|th|am|pm|h\d*|t\d+|z)?")


class Likeness(IntEnum):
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
    dates = set()
    for day in (event.first_day, event.end_date):
        dates |= {calendar.month_name[day.month], calendar.month_abbr[day.month]}
        dates |= {calendar.day_name[day.weekday()], calendar.day_abbr[day.weekday()]}
    return not all(map(_NUMBER.fullmatch, some - _ADDED - {word.lower() for word in dates} - {event.kind}))


def _number_moved(title: str, name: str) -> bool:
    """“Heat 2, 1 June” has all the words of “Heat 1”."""
    if numbers_in(name) in ([], numbers_in(title)):
        return False
    return f" {' '.join(words(name))} " not in f" {' '.join(words(title))} "
