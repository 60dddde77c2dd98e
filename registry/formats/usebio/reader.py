"""USEBIO XML, versions 1.0 to 1.3: the event's facts, and the counts in its header."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from registry.formats import dates, facts
from registry.formats.cells import parsed, read_boards, whole_number
from registry.formats.markup import Element, parse_xml, text_of
from registry.formats.places import ranked_by_groups
from registry.formats.source import Source
from registry.formats.usebio.boards import has_every_match, most_boards_played, own_counts
from registry.formats.usebio.entrants import Listing, UsebioEntrant, read_entrants
from registry.scoring.doubts import BOARDS, INTERIM
from registry.scoring.findings import Report, Unreadable
from registry.scoring.ranking import Entrant, Kind, Ranking, Reading
from registry.scoring.text import clean

_MOST_DATES = 1000
_COUNTS = {Kind.PAIRS: "PAIRS", Kind.TEAMS: "TEAMS", Kind.INDIVIDUAL: "PLAYERS"}


def read(source: Source) -> Iterator[Reading]:
    root = parse_xml(source.text())
    if _plain(root.tag) != "USEBIO":
        return
    if root.find("EVENT") is None:
        for element in root.iter("*"):
            element.tag = _plain(element.tag)
    events = root.findall("EVENT")
    if not events:
        raise Unreadable("no-ranking", "The file has no event in it. Export the results, not the hands.")
    if len(events) > 1 and not source.many:
        named = events[: facts.EVENTS_NAMED + 1]
        raise facts.several_events([(_facts(event, Report()), f"line {event.sourceline}") for event in named])
    yield from facts.each_event(events, _read_event)


def _plain(tag: str) -> str:
    """A tag in capitals, without its namespace."""
    return tag.rpartition("}")[2].upper()


def _facts(event: Element, report: Report) -> Ranking:
    """The event's name, id and end date, which is the last of its own date and its sessions'."""
    lines = {date.text or "": date.sourceline for path in ("DATE", "SESSION/DATE") for date in event.iterfind(path)}
    if len(lines) > _MOST_DATES:
        raise Unreadable("xml-too-big", "The file has far more dates than any event.")
    days = [dates.read_day_first(text, report, f"line {line}") for text, line in lines.items()]
    event_id = text_of(event, "EVENT_IDENTIFIER") or text_of(event, "EVENT_ID") or clean(event.get("EVENT_ID", ""))
    return Ranking((), text_of(event, "EVENT_DESCRIPTION"), event_id, max(filter(None, days), default=None))


def _read_event(event: Element, report: Report) -> Ranking:
    ranking = _facts(event, report)
    kind, entries = read_entrants(event, report)
    entrants = tuple(entry.entrant for entry in entries)
    _check_one_ranking(entrants, [entry.listings[-1] for entry in entries], report)
    _check_header(event, kind, entrants, report)
    boards = parsed(partial(_boards, entries=entries, report=report), event, report, "", None)
    return replace(ranking, entrants=entrants, kind=kind, boards=boards)


def _check_one_ranking(entrants: Sequence[Entrant], listings: list[Listing], report: Report) -> None:
    """Refuses sections or seats that each have their own 1st, 2nd and 3rd, which would otherwise pass for ties."""
    sections, seats = [listing.scope for listing in listings], [(listing.scope, listing.seat) for listing in listings]
    for labels, what in ((sections, "each section or session"), (seats, "North-South and East-West")):
        if ranked_by_groups(entrants, labels):
            report.error(
                "places-restart",
                f"The file has separate places for {what}, but describes one ranking. "
                "Export it with overall places or, for two fields, as a two-winner event.",
            )
            return


def _check_header(event: Element, kind: Kind, listed: Sequence[Entrant], report: Report) -> None:
    """Asks if the header counts more entrants or sessions than the file holds."""
    sessions = event.findall("SESSION")
    each = [_stated(part, _COUNTS[kind], whole_number, sum) or 0 for part in sessions or [event]]
    facts.check_entrants(whole_number(text_of(event, _COUNTS[kind])) or max(each), listed, report)
    counted = whole_number(text_of(event, "SESSION_COUNT")) or 0
    held = sum(1 for s in sessions if next(s.iter("PARTICIPANTS", "BOARD", "MATCH"), None) is not None) or 1
    if counted > held:
        report.question(INTERIM, wording="held", sessions=counted, held=held)
    elif text_of(event, "MPS_AWARDED_FLAG").upper() in ("N", "NO"):
        report.question(INTERIM, wording="no-points")


def _stated(
    part: Element, tag: str, read: Callable[[str], int | None], sections: Callable[[Iterable[int]], int]
) -> int | None:
    """A session's own count, or else what its sections' make together."""
    return read(text_of(part, tag)) or sections([read(text_of(s, tag)) or 0 for s in part.iter("SECTION")] or [0])


def _boards(event: Element, entries: list[UsebioEntrant], report: Report) -> int | None:
    """The event's own count, or else its sessions' added up, held against what was played. Raises `BadCell`."""
    each = [_stated(part, "BOARDS_PLAYED", read_boards, max) for part in event.findall("SESSION") or [event]]
    own, total = read_boards(text_of(event, "BOARDS_PLAYED")), sum(filter(None, each)) if all(each) else None
    if own and total and own != total:
        report.question(BOARDS, wording="sessions", numbers=[own, total])
    stated = own or total
    if stated and (played := own_counts(entries)):
        return facts.boards_played(stated, played, report)
    shown = most_boards_played(event, entries)
    if stated and shown and shown < stated and has_every_match(event, len(entries), stated):
        return facts.boards_played(stated, shown, report)
    facts.check_boards(stated, shown, report)
    return stated or shown
