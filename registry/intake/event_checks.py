"""A result against its event: the notification, the deadline and its earlier versions."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

from registry.core import clock
from registry.events.arrivals import timing
from registry.events.matching import days_of, starts_with
from registry.intake.matching import other_day
from registry.models import Event, Submission
from registry.scoring import dates
from registry.scoring.awards import Placing
from registry.scoring.dates import spelt
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Finding, error, question, warning
from registry.scoring.members import account_key
from registry.scoring.names import name_key
from registry.scoring.ranking import Kind, Ranking
from registry.scoring.scale import Rules, scale_for


def completed(ranking: Ranking, event: Event | None) -> Ranking:
    """The file says what was played. A notified event's name and end date stand, as they set the deadline."""
    if event is None:
        return ranking
    notified = event.notified_at is not None
    return replace(
        ranking,
        event=event.name if notified else ranking.event or event.name,
        end_date=event.end_date if notified else ranking.end_date or event.end_date,
        kind=ranking.kind or Kind(event.kind),
        boards=event.boards if ranking.boards is None else ranking.boards,
    )


def notified_boards(in_file: Ranking, event: Event | None, rules: Rules, found: Sequence[Finding]) -> list[Finding]:
    """The notified number as another reading, if it would pay differently or the file has doubts of its own."""
    if not (event and event.notified_at and in_file.boards):
        return []
    kind, numbers = in_file.kind or Kind(event.kind), (in_file.boards, event.boards)
    if len({scale_for(kind, boards, rules) for boards in numbers}) == 1 and not any(f.code == BOARDS for f in found):
        return []
    return [question(BOARDS, wording="notified", numbers=list(numbers))]


def check_identity(ranking: Ranking, today: dt.date) -> Iterator[Finding]:
    if not ranking.event:
        yield error("event-missing", "The file does not give the event's name.")
    if ranking.end_date is None:
        if not ranking.possible_dates:
            yield error("date-missing", "The file does not give the event's end date.")
    elif ranking.end_date > today:
        yield _in_future(ranking.end_date)
    elif ranking.end_date < dates.EARLIEST:
        yield error("date-invalid", f"The end date, {spelt(ranking.end_date)}, is too long ago to be right.")


def _in_future(day: dt.date) -> Finding:
    return error("date-future", f"The end date, {spelt(day)}, is in the future. Send results once they are final.")


def check_notification(
    in_file: Ranking, event: Event, versions: Sequence[Submission], sent_at: dt.datetime
) -> Iterator[Finding]:
    if not event.live:
        yield error("event-closed", f"This event was {event.get_status_display().lower()}, so it takes no result.")
    if event.result != "posted" and any(version.status in ("rejected", "reversed") for version in versions):
        yield warning("refused-before")
    if event.notified_at is None:
        renamed = in_file.event and name_key(in_file.event) != name_key(event.name)
        if renamed or in_file.end_date not in (None, event.end_date):
            yield warning(
                "event-differs",
                wording="other-day" if other_day(event, in_file) else "",
                id=in_file.event_id,
                other=event.described,
            )
        return
    if not starts_with(event, in_file):
        yield warning("time-differs", time=f"{event.start_time:%H:%M}")
    if in_file.kind and in_file.kind != event.kind:
        if Kind.TEAMS in (in_file.kind, event.kind):  # a teams event's files often rank its pairs too
            yield question("other-event", wording="kind", kind=in_file.kind, notified=event.kind)
        yield warning("kind-differs", kind=in_file.kind, notified=event.kind)
    if in_file.boards and in_file.boards != event.boards:
        yield warning("boards-differ", wording="notified", boards=in_file.boards, notified=event.boards)
    if (day := in_file.end_date) and day != event.end_date:
        if day > clock.today(event.time_zone):
            yield _in_future(day)
        if min(abs((day - played).days) for played in days_of(event)) > 1:  # more than time zones explain
            yield question("other-event", wording="date", day=day.isoformat(), ends=event.end_date.isoformat())
        yield warning(
            "date-differs",
            wording="during" if day in days_of(event) else "",
            day=day.isoformat(),
            ends=event.end_date.isoformat(),
        )
    if in_file.event_id and event.event_id and in_file.event_id.casefold() != event.event_id.casefold():
        yield warning("id-differs", id=in_file.event_id, notified=event.event_id)
    if event.starts_at and sent_at < event.starts_at:
        yield warning("before-start")
    if event.new_starts_at:
        yield warning("move-waiting")
    if event.special_table and event.status == Event.Status.NOTIFIED:
        yield warning("table-unapproved")


def check_timing(end_date: dt.date, zone: str, event: Event | None, sent_at: dt.datetime) -> Iterator[Finding]:
    if not (event and event.excused):
        yield from timing(end_date, zone, event, sent_at)


def replaced_late(event: Event, versions: Sequence[Submission], sent_at: dt.datetime) -> Submission | None:
    """The version that one sent after the deadline is held against."""
    if sent_at < event.deadline or event.first_submitted_at is None:
        return None
    earlier = [version for version in reversed(versions) if version.sent_at < sent_at]
    posted = [version for version in earlier if version.status == Submission.Status.POSTED]
    return next(iter(posted or [version for version in earlier if version.sent_at < event.deadline]), None)


def check_late_change(before: Submission, paid: Sequence[Placing], placings: Sequence[Placing]) -> Iterator[Finding]:
    """A stand-in file sent on time must not keep the clock stopped for a wholly different result."""
    old, new = _paid_entrants(paid), _paid_entrants(placings)
    if 2 * len(old & new) < max(len(old), len(new)):
        yield warning("late-change", version=before.version, still=len(old & new), paid=len(old), new=len(new - old))


def _paid_entrants(placings: Sequence[Placing]) -> set[frozenset[str]]:
    return {frozenset(map(account_key, placing.entrant.members)) for placing in placings if placing.points}
