"""USEBIO XML, versions 1.0 to 1.3."""

import datetime as dt
from collections.abc import Iterator
from typing import IO

from registry.formats import counts, dates
from registry.formats.cells import BadCell
from registry.formats.opening import Reader
from registry.formats.places import are_several_rankings
from registry.formats.safe_xml import Element, parse, text_of
from registry.formats.several import NAMED, each_event, several_events
from registry.formats.sniff import Content
from registry.formats.usebio.boards import has_every_match, most_boards_played, own_counts
from registry.formats.usebio.entrants import Entry, read_entries
from registry.formats.usebio.sessions import check_header, stated_boards
from registry.scoring.findings import Report, Unreadable
from registry.scoring.ranking import Hints, Ranking, Reading
from registry.scoring.text import clean

USEBIO = "USEBIO XML"
_MOST_DATES = 1000


def read_usebio(file: IO[bytes], hints: Hints, many: bool) -> Iterator[Reading]:
    root, encoding = parse(file, hints.encoding)
    if _plain(root.tag) != "USEBIO":
        return
    if root.find("EVENT") is None:
        for element in root.iter("*"):
            element.tag = _plain(element.tag)
    events = root.findall("EVENT")
    if not events:
        raise Unreadable("no-ranking", "The file has no event in it. Export the results, not the hands.")
    if len(events) > 1 and not many:
        named = events[: NAMED + 1]
        raise several_events([(_facts(e, Report()), f"line {e.sourceline}") for e in named])
    yield from each_event(events, _read_event, hints, USEBIO, encoding)


def _plain(tag: str) -> str:
    return tag.rpartition("}")[2].upper()


def _facts(event: Element, report: Report) -> Ranking:
    event_id = text_of(event, "EVENT_IDENTIFIER") or text_of(event, "EVENT_ID") or clean(event.get("EVENT_ID", ""))
    return Ranking((), text_of(event, "EVENT_DESCRIPTION"), event_id, _end_date(event, report))


def _read_event(event: Element, hints: Hints, report: Report) -> Ranking:
    facts = _facts(event, Report() if "end_date" in hints.stated else report)
    kind, entries = read_entries(event, report)
    _check_one_ranking(entries, report)
    check_header(event, kind, [entry.entrant for entry in entries], hints, report)
    boards = None
    try:
        boards = _boards(event, entries, hints, report)
    except BadCell as fault:
        if "boards" not in hints.stated:
            report.error(fault.code, str(fault))
    entrants = tuple(entry.entrant for entry in entries)
    return Ranking(entrants, facts.event, facts.event_id, facts.end_date, None, kind, boards)


def _boards(event: Element, entries: list[Entry], hints: Hints, report: Report) -> int | None:
    stated = stated_boards(event, hints, report)
    if stated and (own := own_counts(entries)):
        return counts.boards_played(stated, own, hints, report)
    shown = most_boards_played(event, entries)
    if stated and shown and shown < stated and has_every_match(event, len(entries), stated):
        return counts.boards_played(stated, shown, hints, report)
    counts.check_boards(stated, shown, hints, report)
    return stated or shown


def _end_date(event: Element, report: Report) -> dt.date | None:
    """The last of the event's date and its sessions'. USEBIO puts the day first."""
    days = []
    written_dates = {e.text or "": e.sourceline for p in ("DATE", "SESSION/DATE") for e in event.iterfind(p)}
    if len(written_dates) > _MOST_DATES:
        raise Unreadable("xml-too-big", "The file has far more dates than any event.")
    for text, line in written_dates.items():
        where = f"line {line}"
        try:
            written = dates.written_date(text)
        except BadCell as fault:
            report.error(fault.code, str(fault), where)
            return None
        if written:
            days.append(dates.day_first(written, text, report, where))
    return max(days, default=None)


def _check_one_ranking(entries: list[Entry], report: Report) -> None:
    """Sections or seats that each have their own 1st, 2nd and 3rd would otherwise pass for ties."""
    for field in sorted({entry.entrant.field for entry in entries}):
        placed = [entry for entry in entries if entry.entrant.field == field and entry.entrant.place]
        places = [entry.entrant.place or 0 for entry in placed]
        if places.count(1) < 2:
            continue
        sections = [entry.listings[-1].scope for entry in placed]
        seats = [(entry.listings[-1].scope, entry.listings[-1].seat) for entry in placed]
        for labels, what in ((sections, "each section or session"), (seats, "North-South and East-West")):
            if are_several_rankings(places, labels):
                report.error(
                    "places-restart",
                    f"The file has separate places for {what}, but describes one ranking. "
                    "Export it with overall places or, for two fields, as a two-winner event.",
                )
                return


READER = Reader((USEBIO,), lambda s: s.content is Content.XML, lambda s: read_usebio(s.file, s.hints, s.many))
