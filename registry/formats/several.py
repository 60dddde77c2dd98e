"""Files that hold several events: reading each, or refusing them where one is wanted."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from registry.formats.text import Encoding
from registry.scoring.dates import spelt
from registry.scoring.findings import Report, Unreadable
from registry.scoring.ranking import Hints, Ranking, Reading
from registry.scoring.text import quoted

NAMED = 5
E = TypeVar("E")


def each_event(
    events: Sequence[E], read: Callable[[E, Hints, Report], Ranking], hints: Hints, name: str, encoding: Encoding
) -> Iterator[Reading]:
    """One bad event does not hide the others. `name` is the format's."""
    report = Report(encoding.findings)
    for event in events:
        try:
            ranking = read(event, hints, report)
        except Unreadable as fault:
            yield Reading(None, (fault.finding,), name, encoding.codec)
        else:
            yield Reading(ranking, tuple(report.findings), name, encoding.codec)
        report = Report()


def several_events(events: Sequence[tuple[Ranking, str]]) -> Unreadable:
    """`events` has each event's facts, and where in the file it starts."""
    listed = "; ".join(f"{_named(ranking)} ({where})" for ranking, where in events[:NAMED])
    more = "; and more" if len(events) > NAMED else ""
    message = f"The file holds more than one event: {listed}{more}. Give each event a file of its own."
    return Unreadable("several-events", message)


def _named(ranking: Ranking) -> str:
    name = quoted(ranking.event) if ranking.event else "one without a name"
    if ranking.event_id:
        name += f" with the id {quoted(ranking.event_id)}"
    if days := (ranking.end_date,) if ranking.end_date else ranking.possible_dates:
        name += " on " + " or ".join(map(spelt, days))
    return f"{name} at {ranking.start_time:%H:%M}" if ranking.start_time else name
