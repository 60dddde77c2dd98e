"""PBN files that have a ranking: their events, each one's facts, and whether its ranking is whole and final."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from registry.formats import dates, facts
from registry.formats.cells import keyword, parsed, read_kind, unless_bad, whole_number
from registry.formats.pbn.entrants import PbnEntrant, kind_by_columns, most_boards, read_entrants, with_lineups
from registry.formats.pbn.syntax import Game, Tag, games, records
from registry.formats.source import Source
from registry.scoring import limits
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Report, Unreadable, cut_off
from registry.scoring.ranking import Hints, Kind, Ranking, Reading
from registry.scoring.text import clean

_RANKING = "totalscoretable"
_NO_SPACES = str.maketrans("", "", " \t\n")


def read(source: Source) -> Iterator[Reading]:
    events = _events(games(source.text()))
    if not events:
        message = "This PBN file has hands, but no ranking. Export the final results from the scoring program."
        raise Unreadable("no-ranking", message)
    if len(events) > 1 and not source.many:
        named = events[: facts.EVENTS_NAMED + 1]
        raise facts.several_events([(_facts(e, Report(), source.hints), f"line {e[0][_RANKING].line}") for e in named])
    yield from facts.each_event(events, partial(_read_event, hints=source.hints))


def _text(game: Game, name: str) -> str:
    """A tag's value. Empty if it is missing, or has question marks for what is unknown."""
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
    """Whether two rankings are one event's running totals, as they are with one `Event` and `EventDate`."""
    same = all(_text(game, name) == _text(earlier, name) for name in ("event", "eventdate"))
    return same and bool(_text(game, "eventdate"))


def _read_event(event: list[Game], report: Report, hints: Hints) -> Ranking:
    table, ranking = event[0][_RANKING], _facts(event, report, hints)
    entries = read_entrants(table, ranking.kind, report)
    _check_whole(table, entries, ranking.kind, report)
    _check_final(event, report)
    scores = [game["scoretable"] for game in event if "scoretable" in game]
    if scores and scores[-1].last:
        for _ in islice(records(scores[-1]), limits.ENTRANTS):
            pass  # which finds a last row that stops short
    boards = parsed(partial(most_boards, entries), scores, report, "", None)
    if boards and len(event) < (_number(table, "boardcount") or 0):
        # The most that anyone played is lower only if each had a bye.
        fewer = boards - boards // max(2, len(entries))
        report.question(BOARDS, wording="byes", numbers=[boards, fewer], held=len(event))
    return replace(ranking, entrants=tuple(with_lineups(entries, scores, report)), boards=boards)


def _facts(event: list[Game], report: Report, hints: Hints) -> Ranking:
    """The event's name, kind and end date. Where it has only a first day, that is offered."""
    first, name = event[0], _text(event[0], "event")
    kind = unless_bad(read_kind, _text(first, "competition").partition(";")[0])  # it may be another, such as Cavendish
    ranking = Ranking((), name, kind=kind or kind_by_columns(first[_RANKING]))
    possible = _last_day([game for game in event if _text(game, "event") in (name, "")], "date", hints, report)
    if possible is None and len(start := _last_day([first], "eventdate", hints, report) or ()) == 1:
        return replace(ranking, end_date=dates.offered_end_date(start[0], hints, report))
    if possible and len(possible) == 1:
        return replace(ranking, end_date=possible[0])
    return replace(ranking, possible_dates=possible or ())


def _last_day(event: Sequence[Game], name: str, hints: Hints, report: Report) -> tuple[dt.date, ...] | None:
    """The latest date in that tag: two days if it is ambiguous, no day if it is bad, and None if the file has none."""
    days = []
    for text, line in {_text(game, name): game[name].line for game in event[::-1] if name in game}.items():
        if keyword(text):
            written = parsed(dates.written_date, text, report, f"line {line}", None)
            possible = dates.settle(written, None, hints.days) if written else ()
            if len(possible) > 1:
                report.add(dates.ambiguous(text, possible, f"line {line}"))
            if len(possible) != 1:
                return possible
            days.append(possible)
    return max(days, default=None)


def _number(table: Tag, name: str) -> int | None:
    return whole_number(table.meta.get(name, ""))


def _check_whole(table: Tag, entries: list[PbnEntrant], kind: Kind | None, report: Report) -> None:
    """Holds the ranking against the count of entrants, since places cannot show that the last rows are gone."""
    expected = (kind and _number(table, facts.META_COUNTS[kind])) or 0
    expected -= _number(table, "phantomcount") or 0
    if expected > 0 and sum(1 for _ in records(table)) < expected:
        if table.last:
            raise cut_off(table.line + table.data.rstrip().count("\n"))
        facts.ask_field_size(expected, [entry.entrant for entry in entries], report)


def _check_final(event: list[Game], report: Report) -> None:
    """Asks about an interim ranking, and about a second ranking that differs."""
    table = event[0][_RANKING]
    facts.check_session(table.meta, report)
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
