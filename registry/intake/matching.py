"""Which event a file belongs to. When two fit, or the facts disagree, none is taken and the uploader is asked.

Two things can point to an event, and `match_event` weighs them:

- The file's key, which is its id or else its name, date and start time. An event is known by its own key, and by that
  of any file that was sent for it. That can mislead: an id may be used again each week, a file may have been sent for
  the wrong event, and the secretary may have corrected the event's date.
- The file's day, start time and name, held against the events that were notified for that day.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from registry.core import clock
from registry.events.matching import IN_FORCE, Likeness, Match, days_of, likeness, numbers_in, starts_with
from registry.intake.seats import Source
from registry.models import Decision, Event, Organiser, Submission
from registry.models.events import event_key
from registry.scoring.dates import spelt
from registry.scoring.members import caseless
from registry.scoring.names import name_key
from registry.scoring.ranking import Ranking
from registry.scoring.wordings import OTHER_DAY

_STANDING = (Submission.Status.WAITING, Submission.Status.POSTED)
_REDATED = "{} had this file's date, until the secretary corrected it."


def match_event(organiser: Organiser, ranking: Ranking, ends: bool = False) -> Match:
    """The file's event, or those that it could be. With `ends`, the file's date is surely the event's last day."""
    known = find_known(organiser, ranking)
    if known is None:
        return _match_notified(organiser, ranking, ends)
    if why := other_day(known, ranking):
        return _match_reused_id(known, ranking, ends, why)
    if known.key == key_of(ranking) and (ranking.event_id or not known.notified_at) and not _off_day(known, ranking):
        return Match(known)
    return _against_earlier_file(known, ranking, _match_notified(organiser, ranking, ends))


def match_unnotified(organiser: Organiser, ranking: Ranking) -> Match:
    """Matches a file that the uploader has said is for none of the notified events."""
    known = find_known(organiser, ranking)
    if known and other_day(known, ranking):
        ranking, known = _without_reused_id(organiser, ranking)
    if known and _is_redated(known, ranking) and not ranking.event_id:
        match = _match_redated(known, ranking, ())
        if match.event and _has_ranking(match.event, ranking):
            return match
        return _ask(
            match.candidates or [known], f"{_REDATED.format(known.described)} Another event needs another name."
        )
    if not (known and _owns_key(known, ranking)):
        return Match()
    if known.notified_at is None:
        return Match(known)
    if ranking.event_id:
        return _ask([known], f"The id {ranking.event_id} belongs to {known.described}. Another event needs another id.")
    why = f"{known.described} was notified with this very name, date and time. Another event needs another name."
    return _ask([known], why)


def match_closed(organiser: Organiser, ranking: Ranking) -> Event | None:
    """The cancelled or declined event that has the file's id, or its day and name. For a file that fits no other."""
    closed = organiser.events.filter(status__in=(Event.Status.CANCELLED, Event.Status.DECLINED)).order_by("-pk")
    if (keyed := closed.filter(key=key_of(ranking)).first()) and not _off_day(keyed, ranking):
        return keyed
    if not (days := _days_in(organiser, ranking)):
        return None
    for event in closed.filter(end_date__gte=min(days)).reverse().iterator():
        same_time = not _off_day(event, ranking) and starts_with(event, ranking)
        if same_time and not (ranking.event_id and event.event_id) and (not ranking.event or is_named(event, ranking)):
            return event
    return None


def _ask(candidates: Sequence[Event], why: str) -> Match:
    return Match(candidates=candidates, why=why)


# By the file's key


def key_of(ranking: Ranking) -> str:
    return event_key(ranking.event_id, ranking.event, ranking.end_date, ranking.start_time)


def find_known(organiser: Organiser, ranking: Ranking) -> Event | None:
    key = key_of(ranking)
    return known_events(organiser, [key]).get(key)


def known_events(organiser: Organiser, keys: Iterable[str]) -> dict[str, Event]:
    """Events by their own key, or by the key of a file that was sent for them.

    Of several, one whose date was corrected comes first, then the key's owner, then one of the file's own day.
    """
    keys = [key for key in keys if key]
    sent = Submission.objects.filter(file_key__in=keys, status__in=IN_FORCE).light().select_related("event")
    redated = Exists(_date_corrections().filter(event=OuterRef("event")))
    found: list[Any] = list(sent.annotate(redated=redated).order_by("-pk"))
    found.sort(key=lambda one: (one.facts.end_date in (None, *days_of(one.event)), one.status in _STANDING))
    weakest_first = [
        *((one.file_key, one.event) for one in found),
        *((event.key, event) for event in Event.objects.filter(key__in=keys)),
        *((one.file_key, one.event) for one in found if one.redated and not one.facts.event_id),
    ]
    return {key: event for key, event in weakest_first if event.organiser_id == organiser.pk and event.live}


def _owns_key(known: Event, ranking: Ranking) -> bool:
    """Whether the file's key is the event's own, or its result's id. A file sent there by mistake gives it no id."""
    its_day = not _off_day(known, ranking) or _is_redated(known, ranking)
    return known.key == key_of(ranking) or bool(ranking.event_id and (its_day or _stands_at(known, ranking)))


def _stands_at(event: Event, ranking: Ranking) -> bool:
    """Whether a file with this ranking's key is the event's waiting or posted result."""
    return event.submissions.filter(file_key=key_of(ranking), status__in=_STANDING).exists()


def _has_ranking(event: Event, ranking: Ranking, statuses: Sequence[str] = IN_FORCE) -> bool:
    """Whether this very ranking has been sent for the event."""
    places = Source.of(ranking, ranking).places_digest
    return event.submissions.filter(status__in=statuses, places_digest=places).exists()


def _against_earlier_file(known: Event, ranking: Ranking, match: Match) -> Match:
    """Matches a file whose key was earlier sent to `known`, perhaps by a slip. `match` is what its own facts say."""
    fitting, clash = [match.event] if match.event else list(match.candidates), _clash(known, ranking)
    if known in fitting:
        # Without an id or a time, the files of a day's several events all have one key. So can those of two nights.
        return Match(known) if ranking.event_id and not clash else match
    if _is_redated(known, ranking):
        return _match_redated(known, ranking, fitting)
    off_day = _off_day(known, ranking)
    rivals = [one for one in fitting if off_day or is_named(one, ranking)]
    stands = _stands_at(known, ranking) or _has_ranking(known, ranking, _STANDING)
    slip = not stands and (off_day or clash)
    why = f"A file like this one was sent for {known.described}"
    if rivals:
        return match if slip else _ask([*rivals, known], f"{why}, but it fits {rivals[0].described}.")
    if slip:
        return _ask([known], f"{why}, which is another day's event." if off_day else clash)
    return Match(known)


# An id that is used again on another day


def other_day(event: Event, ranking: Ranking) -> str:
    """Says so, if the file's id is that of another day's event. Some programs keep one id for every week's event."""
    if not (ranking.event_id and _off_day(event, ranking)) or _is_redated(event, ranking):
        return ""
    sent = event.submissions.filter(status__in=IN_FORCE, file_key=key_of(ranking)).light()
    of_its_day = [one for one in sent if one.facts.end_date in _days_in(event.organiser, ranking)]
    if any(one.status in _STANDING for one in of_its_day):
        return ""  # the file is this event's
    if of_its_day and len(of_its_day) == len(sent) and event.key != key_of(ranking):
        return ""  # the id came only with this file, which was sent here by mistake
    return OTHER_DAY.format(id=ranking.event_id, other=event.described)


def with_dated_id(ranking: Ranking) -> Ranking:
    """The ranking with its date in its id, as a load stores an event whose id is also another day's."""
    return replace(ranking, event_id=f"{ranking.event_id[:180]} ({ranking.end_date})")


def _without_reused_id(organiser: Organiser, ranking: Ranking) -> tuple[Ranking, Event | None]:
    """The ranking as its own event would have it, by a load or else by an upload, and that event if we have it."""
    if known := find_known(organiser, dated := with_dated_id(ranking)):
        return dated, known
    without_id = replace(ranking, event_id="")
    return without_id, find_known(organiser, without_id)


def _match_reused_id(owner: Event, ranking: Ranking, ends: bool, why: str) -> Match:
    """Matches a file as if it had no id. The id's `owner` is taken only if nothing else fits and it waits."""
    organiser = owner.organiser
    own, known = _without_reused_id(organiser, ranking)
    if known and _is_redated(known, ranking):
        match = match_event(organiser, own, ends)
    elif known and known.notified_at is None:
        match = Match(known)
    else:
        match = _match_notified(organiser, ranking, ends)
    if match.event or match.candidates:
        return match._replace(candidates=[*match.candidates, owner], why=f"{why} {match.why}".strip())
    named = not ranking.event or is_named(owner, ranking)
    return Match(owner) if named and owner.open and owner.notified_at else _ask([owner], why)


# A date that the secretary has corrected


def _date_corrections() -> QuerySet[Decision]:
    return Decision.objects.filter(verb=Decision.Verb.STATE, topic="end_date", by_secretary=True)


def _corrected_days(event: Event) -> set[dt.date]:
    """Each date that the secretary has corrected the event's from or to. Its files may go on giving any of them."""
    rows = _date_corrections().filter(event=event).values_list("detail", "value", "made_on__file_facts")
    days = (day for before, after, facts in rows for day in (before, after, facts.get("end_date")))
    return {dt.date.fromisoformat(day) for day in days if day}


def _is_redated(event: Event, ranking: Ranking) -> bool:
    """Whether the file has a date that the event had, until the secretary corrected it."""
    return _off_day(event, ranking) and not _days_in(event.organiser, ranking).isdisjoint(_corrected_days(event))


def _match_redated(known: Event, ranking: Ranking, fitting: Sequence[Event]) -> Match:
    """Matches a file to the event whose date was corrected, unless another now has the file's date."""
    owner = known.organiser.events.live().filter(key=key_of(ranking)).exclude(pk=known.pk)
    rivals = list(dict.fromkeys([*owner, *(one for one in fitting if is_named(one, ranking))]))
    if not rivals:
        return Match(known)
    same = [event for event in (known, *rivals) if _has_ranking(event, ranking)]
    return Match(same[0]) if len(same) == 1 else _ask([*rivals, known], _REDATED.format(known.described))


# By the file's day, start time and name


def _days_in(organiser: Organiser, ranking: Ranking) -> set[dt.date]:
    """Each day that the file could be of."""
    started = ranking.started_at and ranking.started_at.astimezone(organiser.zone).date()
    return {day for day in (ranking.end_date, *ranking.possible_dates, started) if day}


def _off_day(event: Event, ranking: Ranking) -> bool:
    """Whether the file has a date, and that is none of the event's days."""
    days = _days_in(event.organiser, ranking)
    return bool(days) and days.isdisjoint(days_of(event))


def is_named(event: Event, ranking: Ranking) -> bool:
    """Whether the file has the event's name, with at most a number or a date added."""
    return likeness(ranking.event, event) >= Likeness.NUMBERED


def nearby_events(organiser: Organiser, days: Iterable[dt.date | None]) -> list[Event]:
    """Notified events that were running on any of the days."""
    wanted = {day for day in days if day}
    if not wanted:
        return []
    events = organiser.events.live().filter(notified_at__isnull=False, end_date__gte=min(wanted))
    latest_start = dt.datetime.combine(min(max(wanted), dt.date(9000, 1, 1)), dt.time(), dt.UTC)
    events = events.filter(starts_at__lt=latest_start + dt.timedelta(days=2))
    return [event for event in events.order_by("starts_at") if wanted.intersection(days_of(event))]


def _has_begun(event: Event) -> bool:
    return event.starts_at is not None and event.starts_at <= clock.now()


def _best_fitting(organiser: Organiser, ranking: Ranking, ends: bool) -> list[Event]:
    """Of the notified events of the file's day and start time, those whose name is most like the file's."""
    events = nearby_events(organiser, _days_in(organiser, ranking))
    events = [e for e in events if not (ranking.event_id and e.event_id) and starts_with(e, ranking)]
    best = max((likeness(ranking.event, event) for event in events), default=Likeness.NONE)
    events = [event for event in events if likeness(ranking.event, event) is best]
    events = list(filter(_has_begun, events)) or events
    if best is Likeness.NONE:
        events = [e for e in events if (e.open or not ranking.event) and ranking.kind in (None, e.kind)]
    return [event for event in events if ends and event.end_date == ranking.end_date] or events


def _match_notified(organiser: Organiser, ranking: Ranking, ends: bool) -> Match:
    """Takes the one event that fits, if it has the file's name and no result that is another file's."""
    found = _best_fitting(organiser, ranking, ends)
    if not found:
        return Match()
    free = [event for event in found if not _clash(event, ranking)]
    # Another name is accepted if a person has accepted it before, for a file with this name and date.
    if ranking.event and not is_named(found[0], ranking) and not free == found == [find_known(organiser, ranking)]:
        return _ask(found, f"The file is for “{ranking.event}”, but what was notified is {found[0].described}.")
    if not free:
        return _ask(found, _clash(found[0], ranking))
    event = free[0]
    if len(free) > 1 or any(_may_be_renamed(other, ranking) for other in found if other != event):
        why = f"This could be any of {len(found)} notified events."
        if len({one.end_date for one in found}) > 1:
            why += " The file's date could be the day on which it began, or the day on which it ended."
        return _ask(found, why)
    exact = likeness(ranking.event, event) is Likeness.SAME or ranking.started_at or ranking.start_time
    if exact or (_has_begun(event) and event.open) or _sent_before(event, ranking):
        return Match(event)
    doubt = "has not begun" if event.open else "already has a result"
    return _ask(found, f"{event.described} {doubt}, and the file does not name it exactly.")


def _sent_before(event: Event, ranking: Ranking) -> bool:
    """Whether the event's result is from a file of this name or, for lack of a name, with this very ranking."""
    return find_known(event.organiser, ranking) == event if ranking.event else _has_ranking(event, ranking)


def _last_file(event: Event) -> Ranking | None:
    """The facts of its latest file, without the entrants. A version made at the desk has the event's own facts."""
    sent = event.submissions.filter(status__in=IN_FORCE, by_staff=False).light().order_by("version").last()
    return sent.facts if sent else None


def _may_be_renamed(event: Event, ranking: Ranking) -> bool:
    """Whether the file may be the event's last under a new name: no id, date or serial number tells them apart."""
    before = _last_file(event)
    if not before or (before.event_id and ranking.event_id) or before.end_date not in (None, ranking.end_date):
        return False
    then, now = set(numbers_in(before.event)), set(numbers_in(ranking.event))
    return then <= now or now <= then


def _clash(event: Event, ranking: Ranking) -> str:
    """Why the file may be no new version of the result that the event has. Empty if it has none."""
    before = None if event.open else _last_file(event)
    if before is None:
        return ""
    has, then, now = f"{event.described} already has a result", before.end_date, ranking.end_date
    if before.event_id and ranking.event_id:
        if caseless(before.event_id) != caseless(ranking.event_id):
            return f"{has} with the id {before.event_id}, but this file's id is {ranking.event_id}."
    elif then and now and then != now and not {then, now} <= _corrected_days(event):
        return f"{has} from a file dated {spelt(then)}, but this one is dated {spelt(now)}."
    elif before.event and ranking.event and name_key(before.event) != name_key(ranking.event):
        return f"{has} from a file for “{before.event}”, but this one is for “{ranking.event}”."
    return ""
