"""A USEBIO event's sessions: their order, and the counts in its header or in theirs."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from registry.formats import counts, dates
from registry.formats.cells import BadCell, read_boards, whole_number
from registry.formats.safe_xml import Element, text_of
from registry.scoring.doubts import BOARDS, INTERIM
from registry.scoring.findings import Report, question
from registry.scoring.ranking import Entrant, Hints, Kind

_COUNTS = {Kind.PAIRS: "PAIRS", Kind.TEAMS: "TEAMS", Kind.INDIVIDUAL: "PLAYERS"}


def in_order(sessions: Sequence[Element]) -> list[Element]:
    """By date, and then by id. Each counts only if every session has one."""
    ordered = list(sessions)
    for key in (_number, _day):
        keys = {session: key(session) for session in ordered}
        if None not in keys.values():
            ordered.sort(key=lambda session: keys[session] or 0)
    return ordered


def _number(session: Element) -> int | None:
    written = session.get("SESSION_ID") or text_of(session, "SESSION_ID") or text_of(session, "SESSION_NUMBER")
    digits = "".join(filter(str.isdecimal, written))[:18]
    return int(digits) if digits else None


def _day(session: Element) -> int | None:
    with suppress(BadCell):
        if written := dates.written_date(text_of(session, "DATE")):
            return dt.date.toordinal(written.day_first or written.possible[0])
    return None


def _stated(
    part: Element, tag: str, read: Callable[[str], int | None], sections: Callable[[Iterable[int]], int]
) -> int | None:
    """A session's own count, or else what its sections' make together."""
    return read(text_of(part, tag)) or sections([read(text_of(s, tag)) or 0 for s in part.iter("SECTION")] or [0])


def stated_boards(event: Element, hints: Hints, report: Report) -> int | None:
    """The event's own count, or else its sessions' added up. Can raise `BadCell`."""
    each = [_stated(part, "BOARDS_PLAYED", read_boards, max) for part in event.findall("SESSION") or [event]]
    total = sum(filter(None, each)) if all(each) else None
    own = read_boards(text_of(event, "BOARDS_PLAYED"))
    if own and total and own != total:
        doubt = question(BOARDS, wording="sessions", numbers=[own, total])
        counts.ask_boards(doubt, hints, report)
    return own or total


def check_header(event: Element, kind: Kind, listed: Sequence[Entrant], hints: Hints, report: Report) -> None:
    sessions = event.findall("SESSION")
    each = [_stated(part, _COUNTS[kind], whole_number, sum) or 0 for part in sessions or [event]]
    counts.check_entrants(whole_number(text_of(event, _COUNTS[kind])) or max(each), listed, hints, report)
    counted = whole_number(text_of(event, "SESSION_COUNT")) or 0
    held = sum(1 for s in sessions if next(s.iter("PARTICIPANTS", "BOARD", "MATCH"), None) is not None) or 1
    if counted > held:
        report.question(INTERIM, wording="held", sessions=counted, held=held)
    elif text_of(event, "MPS_AWARDED_FLAG").upper() in ("N", "NO"):
        report.question(INTERIM, wording="no-points")
