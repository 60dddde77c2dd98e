"""Which event a file belongs to. When two fit, or the facts disagree, none is taken and the uploader is asked."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from registry.core import clock
from registry.events.matching import (
    IN_FORCE,
    Likeness,
    Match,
    days_of,
    likeness,
    numbers_in,
    starts_with,
)
from registry.intake.seats import Source
from registry.models import Decision, Event, Organiser, Submission
from registry.models.events import event_key
from registry.scoring.dates import spelt
from registry.scoring.members import caseless
from registry.scoring.names import name_key
from registry.scoring.ranking import Ranking
from registry.scoring.wordings import OTHER_DAY


def key_of(ranking: Ranking) -> str:
    return event_key(ranking.event_id, ranking.event, ranking.end_date, ranking.start_time)


def known_events(organiser: Organiser, keys: Iterable[str]) -> dict[str, Event]:
    """Events by their own key, or by the key of a file that was sent for them.

    Of several, one whose date was corrected comes first, then the key's owner, then one of the file's own day.
    """
    keys = [key for key in keys if key]
    sent = Submission.objects.filter(file_key__in=keys, status__in=IN_FORCE).light().select_related("event")
    redated = Exists(_date_corrections().filter(event=OuterRef("event")))
    found: list[Any] = list(sent.annotate(redated=redated).order_by("-pk"))
    found.sort(key=lambda one: (one.facts.end_date in (None, *days_of(one.event)), one.status in _STANDING))
    pairs = [(one.file_key, one.event) for one in found]
    pairs += [(event.key, event) for event in Event.objects.filter(key__in=keys)]
    pairs += [(one.file_key, one.event) for one in found if one.redated and not one.facts.event_id]
    return {key: event for key, event in pairs if event.organiser_id == organiser.pk and event.live}


_STANDING = (Submission.Status.WAITING, Submission.Status.POSTED)


def _date_corrections() -> QuerySet[Decision]:
    return Decision.objects.filter(verb=Decision.Verb.STATE, topic="end_date", by_secretary=True)


def _corrected_days(event: Event) -> set[dt.date]:
    """Each date that the secretary has corrected the event's from or to. Its files may go on giving any of them."""
    rows = _date_corrections().filter(event=event).values_list("detail", "value", "made_on__file_facts")
    days = (day for before, after, facts in rows for day in (before, after, facts.get("end_date")))
    return {dt.date.fromisoformat(day) for day in days if day}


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
    return _has_ranking(event, ranking)


def _has_ranking(event: Event, ranking: Ranking, statuses: Sequence[str] = IN_FORCE) -> bool:
    """This very ranking has been sent for the event."""
    places = Source.of(ranking, ranking).places_digest
    return event.submissions.filter(status__in=statuses, places_digest=places).exists()


def _several(events: Sequence[Event]) -> str:
    why = f"This could be any of {len(events)} notified events."
    if len({event.end_date for event in events}) > 1:
        why += " The file's date could be the day on which it began, or the day on which it ended."
    return why


def _last_sent(event: Event) -> Ranking | None:
    """The facts of its latest file, without the entrants. A version made at the desk has the event's own facts."""
    sent = event.submissions.filter(status__in=IN_FORCE, by_staff=False).light().order_by("version").last()
    return sent.facts if sent else None


def clash(event: Event, ranking: Ranking) -> str:
    """Why the file may be no new version of the result that the event has. Empty if it has none."""
    before = None if event.open else _last_sent(event)
    if before is None:
        return ""
    has = f"{event.described} already has a result"
    if before.event_id and ranking.event_id:
        if caseless(before.event_id) != caseless(ranking.event_id):
            return f"{has} with the id {before.event_id}, but this file's id is {ranking.event_id}."
    elif before.end_date and ranking.end_date and not _same_day(event, before.end_date, ranking.end_date):
        return f"{has} from a file dated {spelt(before.end_date)}, but this one is dated {spelt(ranking.end_date)}."
    elif before.event and ranking.event and name_key(before.event) != name_key(ranking.event):
        return f"{has} from a file for “{before.event}”, but this one is for “{ranking.event}”."
    return ""


def _same_day(event: Event, one: dt.date, other: dt.date) -> bool:
    return one == other or {one, other} <= _corrected_days(event)


def other_day(event: Event, ranking: Ranking) -> str:
    """Some programs keep one id for every week's event."""
    days = _days_in(event.organiser, ranking)
    if not (ranking.event_id and days) or days.intersection(days_of(event)):
        return ""
    sent = event.submissions.filter(status__in=IN_FORCE, file_key=key_of(ranking)).light()
    here = [one for one in sent if one.facts.end_date in days]
    if days & _corrected_days(event) or any(one.status in _STANDING for one in here):
        return ""  # the file is this event's
    if here and len(here) == len(sent) and event.key != key_of(ranking):
        return ""  # the id came only with this file, which was sent here by mistake
    return OTHER_DAY.format(id=ranking.event_id, other=event.described)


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
    if known is None:
        return match_notified(organiser, ranking, ends)
    if known.key == key_of(ranking) and (ranking.event_id or not known.notified_at) and not _off_day(known, ranking):
        return Match(known)
    return _against_earlier_file(known, ranking, match_notified(organiser, ranking, ends))


def _off_day(event: Event, ranking: Ranking) -> bool:
    days = _days_in(event.organiser, ranking)
    return bool(days) and days.isdisjoint(days_of(event))


def _is_redated(event: Event, ranking: Ranking) -> bool:
    """The file has a date that the event had, until the secretary corrected it."""
    return _off_day(event, ranking) and not _days_in(event.organiser, ranking).isdisjoint(_corrected_days(event))


def _against_earlier_file(known: Event, ranking: Ranking, match: Match) -> Match:
    """A file with this one's key went to `known`, and `match` is what its own facts say. That may have been a slip."""
    fitting, off_day = [match.event] if match.event else list(match.candidates), _off_day(known, ranking)
    if known in fitting:
        # Without an id or a time, the files of a day's several events all have one key. So can those of two nights.
        return Match(known) if ranking.event_id and not clash(known, ranking) else match
    if _is_redated(known, ranking):
        return _match_redated(known, ranking, fitting)
    rivals = [one for one in fitting if off_day or likeness(ranking.event, one) >= Likeness.NUMBERED]
    sent = known.submissions.filter(file_key=key_of(ranking), status__in=_STANDING).exists()
    sent = sent or _has_ranking(known, ranking, _STANDING)
    why = f"A file like this one was sent for {known.described}"
    if rivals and not sent and (off_day or clash(known, ranking)):
        return match  # that slip has been put right
    if rivals:
        return _ask([*rivals, known], f"{why}, but it fits {rivals[0].described}.")
    if off_day and not sent:
        return _ask([known], f"{why}, which is another day's event.")
    return _ask([known], clashes) if not sent and (clashes := clash(known, ranking)) else Match(known)


def _match_redated(known: Event, ranking: Ranking, fitting: Sequence[Event]) -> Match:
    """It is that event's, unless another now has the date that the file gives."""
    owner = known.organiser.events.live().filter(key=key_of(ranking)).exclude(pk=known.pk)
    alike = (one for one in fitting if likeness(ranking.event, one) >= Likeness.NUMBERED)
    if not (rivals := list(dict.fromkeys([*owner, *alike]))):
        return Match(known)
    same = [event for event in (known, *rivals) if _has_ranking(event, ranking)]
    return Match(same[0]) if len(same) == 1 else _ask([*rivals, known], _redated(known))


def _redated(event: Event) -> str:
    return f"{event.described} had this file's date, until the secretary corrected it."


def _match_without_id(organiser: Organiser, ranking: Ranking, ends: bool) -> Match:
    known = find_known(organiser, with_dated_id(ranking)) or find_known(organiser, replace(ranking, event_id=""))
    if known and _is_redated(known, ranking):
        return match_event(organiser, with_dated_id(ranking) if known.event_id else replace(ranking, event_id=""), ends)
    return Match(known) if known and known.notified_at is None else match_notified(organiser, ranking, ends)


def match_unnotified(organiser: Organiser, ranking: Ranking) -> Match:
    """The uploader has said that it is none of the notified events."""
    known = find_known(organiser, ranking)
    if known and other_day(known, ranking):
        dated = with_dated_id(ranking)
        ranking = dated if find_known(organiser, dated) else replace(ranking, event_id="")
        known = find_known(organiser, ranking)
    if known and _is_redated(known, ranking) and not ranking.event_id:
        match = _match_redated(known, ranking, ())
        if match.event and _has_ranking(match.event, ranking):
            return match
        return _ask(match.candidates or [known], f"{_redated(known)} Another event needs another name.")
    if not (known and _owns_key(known, ranking)):
        return Match()
    if known.notified_at is None:
        return Match(known)
    if ranking.event_id:
        return _ask([known], f"The id {ranking.event_id} belongs to {known.described}. Another event needs another id.")
    why = f"{known.described} was notified with this very name, date and time. Another event needs another name."
    return _ask([known], why)


def _owns_key(known: Event, ranking: Ranking) -> bool:
    """By its own key, or by the id of its result. A file that was only sent there by mistake gives it no id."""
    if known.key == key_of(ranking):
        return True
    sent = known.submissions.filter(file_key=key_of(ranking), status__in=_STANDING)
    return bool(ranking.event_id) and (sent.exists() or not _off_day(known, ranking) or _is_redated(known, ranking))
