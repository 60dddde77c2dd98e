"""PBN files that have a ranking."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO

from registry.formats import counts, dates
from registry.formats.cells import BadCell, read_kind, whole_number
from registry.formats.opening import Reader
from registry.formats.pbn.entrants import Entry, kind_by_columns, read_entries
from registry.formats.pbn.play import most_boards, with_lineups
from registry.formats.pbn.syntax import Game, Tag, games, records
from registry.formats.several import NAMED, each_event, several_events
from registry.formats.sniff import Content
from registry.formats.text import decoded
from registry.scoring import limits
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Report, Unreadable, cut_off, question
from registry.scoring.ranking import Hints, Kind, Ranking, Reading
from registry.scoring.text import clean

PBN = "PBN"
_RANKING = "totalscoretable"
_NO_SPACES = str.maketrans("", "", " \t\n")


def read_pbn(file: IO[bytes], hints: Hints, many: bool) -> Iterator[Reading]:
    text, encoding = decoded(file, hints.encoding)
    events = _events(games(text))
    if not events:
        message = "This PBN file has hands, but no ranking. Export the final results from the scoring program."
        raise Unreadable("no-ranking", message)
    if len(events) > 1 and not many:
        named = events[: NAMED + 1]
        raise several_events([(_facts(e, hints, Report()), f"line {e[0][_RANKING].line}") for e in named])
    yield from each_event(events, _read_event, hints, PBN, encoding)


def _text(game: Game, name: str) -> str:
    """Question marks stand for what is unknown."""
    text = clean(game[name].value) if name in game else ""
    return "" if text in ("?", "-", "#", "##") or ("date" in name and "?" in text) else text


def _events(all_games: list[Game]) -> list[list[Game]]:
    """The games of each event, starting with the one that has its ranking."""
    events: list[list[Game]] = []
    before: list[Game] = []
    for game in all_games:
        ranked = _RANKING in game and game[_RANKING].data.strip()
        if not ranked:
            (events[-1] if events else before).append(game)
        elif events and _runs_on(events[-1][0], game):
            later = _text(game, "date") >= _text(events[-1][0], "date") or not _text(game, "date")
            events[-1].insert(0 if later else len(events[-1]), game)
        elif events and all(_text(game, name) == _text(events[-1][0], name) for name in ("event", "date")):
            events[-1].append(game)
        else:
            events.append([game, *before])
            before = []
    return events


def _runs_on(earlier: Game, game: Game) -> bool:
    """Tables with one `Event` and `EventDate` are running totals, and the last counts."""
    same = all(_text(game, name) == _text(earlier, name) for name in ("event", "eventdate"))
    return same and bool(_text(game, "eventdate"))


def _read_event(event: list[Game], hints: Hints, report: Report) -> Ranking:
    table, facts = event[0][_RANKING], _facts(event, hints, report)
    entries = read_entries(table, facts.kind, report)
    _check_whole(table, entries, facts.kind, hints, report)
    _check_final(event, report)
    scores = [game["scoretable"] for game in event if "scoretable" in game]
    if scores and scores[-1].last:
        for _ in islice(records(scores[-1]), limits.ENTRANTS):
            pass  # which finds a last row that stops short
    boards = None
    try:
        boards = most_boards(entries, scores)
    except BadCell as fault:
        if "boards" not in hints.stated:
            report.error(fault.code, str(fault))
    if boards and len(event) < (_number(table, "boardcount") or 0):
        # The most that anyone played is lower only if each had a bye.
        fewer = boards - boards // max(2, len(entries))
        doubt = question(BOARDS, wording="byes", numbers=[boards, fewer], held=len(event))
        counts.ask_boards(doubt, hints, report)
    return replace(facts, entrants=tuple(with_lineups(entries, scores, report)), boards=boards)


def _facts(event: list[Game], hints: Hints, report: Report) -> Ranking:
    first, name = event[0], _text(event[0], "event")
    try:
        kind = read_kind(_text(first, "competition").partition(";")[0])
    except BadCell:  # such as Cavendish
        kind = None
    facts = Ranking((), name, kind=kind or kind_by_columns(first[_RANKING]))
    faults = Report() if "end_date" in hints.stated else report
    own = [game for game in event if _text(game, "event") in (name, "")]
    possible = _last_day(own, "date", hints, faults)
    if possible is None and len(start := _last_day([first], "eventdate", hints, faults) or ()) == 1:
        return replace(facts, end_date=dates.offered_end_date(start[0], hints, report))
    if possible and len(possible) == 1:
        return replace(facts, end_date=possible[0])
    return replace(facts, possible_dates=possible or ())


def _last_day(event: Sequence[Game], name: str, hints: Hints, report: Report) -> tuple[dt.date, ...] | None:
    """Two days if it is ambiguous, no day if it is bad, and None if the file has none."""
    days = []
    for text, line in {_text(game, name): game[name].line for game in event[::-1] if name in game}.items():
        try:
            written = dates.written_date(text)
        except BadCell as fault:
            report.error(fault.code, str(fault), f"line {line}")
            return ()
        if written:
            days.append(dates.settle(written, None, hints.days))
            if len(days[-1]) > 1:
                report.add(dates.ambiguous(text, days[-1], f"line {line}"))
                return days[-1]
    return max(days, default=None)


def _number(table: Tag, name: str) -> int | None:
    return whole_number(table.meta.get(name, ""))


def _check_whole(table: Tag, entries: list[Entry], kind: Kind | None, hints: Hints, report: Report) -> None:
    """The places cannot show that the last rows are gone, but the count of entrants can."""
    expected = (kind and _number(table, counts.META_COUNTS[kind])) or 0
    expected -= _number(table, "phantomcount") or 0
    if expected > 0 and sum(1 for _ in records(table)) < expected:
        if table.last:
            raise cut_off(table.line + table.data.rstrip().count("\n"))
        if "field_size" not in hints.stated:
            counts.report_fewer(expected, [entry.entrant for entry in entries], report)


def _check_final(event: list[Game], report: Report) -> None:
    table = event[0][_RANKING]
    counts.check_session_in_meta(table.meta, report)
    rows = table.data.translate(_NO_SPACES)
    for game in event[1:]:
        if _RANKING not in game or game[_RANKING].data.translate(_NO_SPACES) in (rows, ""):
            continue
        runs_on = _runs_on(game, event[0])
        if not runs_on or len(_names(game[_RANKING]) & _names(table)) * 2 < len(_names(game[_RANKING])):
            report.question(
                "second-ranking", where=f"line {game[_RANKING].line}", wording="last" if runs_on else "first"
            )
            return


def _names(table: Tag) -> set[str]:
    return {row.get("teamname") or row.get("names") or row.get("name", "") for _, row in records(table)}


READER = Reader((PBN,), lambda s: s.content is Content.PBN, lambda s: read_pbn(s.file, s.hints, s.many))
