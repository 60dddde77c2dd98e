"""How the name in a file stands to a notified event's."""

import calendar
from enum import IntEnum

from registry.models import Event
from registry.scoring.names import words

# What platforms add to a name, besides numbers and the event's own kind.
_DATES = (*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr)
_ADDED = {word.lower() for word in (*_DATES, "no", "nr", "tournament", "result", "results")}


class Likeness(IntEnum):
    NONE = 0
    SIBLING = 1  # such as "Amber Daily Novices" and "Amber Daily"
    NUMBERED = 2  # such as "#812 Amber Daily"
    SAME = 3


def likeness(title: str, event: Event) -> Likeness:
    in_file, notified = set(words(title)), set(words(event.name))
    if not (in_file and notified):
        return Likeness.NONE
    if in_file == notified:
        return Likeness.SAME
    if notified < in_file:
        return Likeness.SIBLING if _telling(in_file - notified, event) else Likeness.NUMBERED
    return Likeness.SIBLING if in_file < notified and _telling(in_file, event) else Likeness.NONE


def _telling(some: set[str], event: Event) -> bool:
    return any(not word[0].isdigit() for word in some - _ADDED - {event.kind})
