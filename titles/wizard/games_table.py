"""Reads and checks the games table. Pure. Rows wait in a temporary file, so a table can be of any size."""

import datetime as dt
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from registry.formats import cells
from registry.formats.rows.delimited import Sheet
from registry.formats.rows.fixed_columns import Columns
from registry.scoring import limits
from registry.scoring.findings import Report, errors
from registry.scoring.members import caseless
from registry.scoring.packing import digest
from registry.scoring.scale import tied_groups
from registry.scoring.text import quoted
from titles.wizard.moments import Moments
from titles.wizard.rules import FEWEST_PLAYERS, MOST_PLAYERS, game_points

COLUMNS = Columns(
    {
        "game": "game gameid gamekey gameno",
        "played_at": "playedat played datetime timestamp date",
        "kind": "kind type gametype",
        "player": "player username name playername",
        "place": "place rank position pos",
        "score": "score",
    },
    needed=("game", "played_at", "kind", "player"),
)
KINDS = ("regular", "tournament")

Row = tuple[str, str, str, str, str, str, str]  # where, then the cells in the order of `COLUMNS`


class Played(NamedTuple):
    key: str
    played_at: dt.datetime  # in UTC
    kind: str
    players: tuple[tuple[str, int], ...]  # each name with its place; places after a tie are skipped
    where: str

    @property
    def digest(self) -> str:
        return digest(self.played_at, self.kind, sorted((caseless(name), place) for name, place in self.players))

    def seats(self) -> Iterator[tuple[str, int, int]]:
        """Each name with its place and its points."""
        points = game_points([place for _, place in self.players])
        return ((name, place, score) for (name, place), score in zip(self.players, points, strict=True))


def rows_of(sheet: Sheet, report: Report) -> Iterator[Row]:
    for number, values in COLUMNS.rows(sheet, report):
        if any(map(str.strip, values[1:4])):
            yield (f"row {number}", *values)  # type: ignore[misc]
        else:
            report.warning("row-ignored", "This row has no time, kind or player, so it is left out.", f"row {number}")


class Games:
    """Can be gone through more than once, in order of each game's key."""

    def __init__(self, rows: Iterable[Row], report: Report) -> None:
        self._moments, self._spool = Moments(), sqlite3.connect("")
        self._spool.execute("CREATE TABLE rows (place_in_file, game, played_at, kind, player, place, score)")
        self._spool.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", self._keyed(rows, report))
        if not self._spool.total_changes and not errors(report.findings):
            report.error("no-games", "There are no games in it.")
        self._spool.execute("CREATE INDEX by_game ON rows (game)")

    def size(self) -> tuple[int, int]:
        """Its games, and their rows."""
        games, rows = self._spool.execute("SELECT COUNT(DISTINCT game), COUNT(*) FROM rows").fetchone()
        return games, rows

    def close(self) -> None:
        self._spool.close()

    def _keyed(self, rows: Iterable[Row], report: Report) -> Iterator[Row]:
        for where, game, *rest in rows:
            try:
                key = _text(game, "game")
            except cells.BadCell as fault:
                report.error(fault.code, str(fault), where)
            else:
                self._moments.notice(rest[0])
                yield (where, key, *rest)  # type: ignore[misc]

    def checked(self, report: Report) -> Iterator[Played]:
        """Leaves out, and reports, each game with a fault."""
        for key, group in groupby(self._spool.execute("SELECT * FROM rows ORDER BY game, rowid"), itemgetter(1)):
            seats = []
            for row in (rows := list(group)):
                try:
                    seats.append(self._seat(row))
                except cells.BadCell as fault:
                    report.error(fault.code, str(fault), row[0])
            if len(seats) == len(rows) and (game := _game(key, _once(seats), report)):
                yield game

    def _seat(self, row: Row) -> "_Seat":
        where, _, played_at, written_kind, player, place, score = row
        kind = written_kind if written_kind in KINDS else cells.keyword(written_kind)
        if kind not in KINDS:
            fault = f"{quoted(written_kind)} is not a kind" if written_kind.strip() else "This row has no kind"
            raise cells.BadCell("kind-invalid", f"{fault}. Write regular or tournament.")
        name, finished = _text(player, "player"), cells.place(place)
        order = finished or -_score(score)
        return _Seat(caseless(name), self._moments.read(played_at), kind, order, finished is None, name, where)


class _Seat(NamedTuple):
    key: str
    played_at: dt.datetime
    kind: str
    order: int  # lowest first
    by_score: bool
    name: str
    where: str


def _text(cell: str, column: str) -> str:
    text = cells.identifier(cell)
    if not text or len(text) > limits.TEXT_LENGTH:
        raise cells.BadCell(
            f"{column}-invalid", f"The {column} is missing, or over {limits.TEXT_LENGTH} characters long."
        )
    return text


def _score(cell: str) -> int:
    text = cells.keyword(cell).replace("−", "-")
    number = cells.whole_number(text.lstrip("+-"))
    if number is None:
        raise cells.BadCell("place-missing", "This row needs a place, or a score that is a whole number.")
    return -number if text.startswith("-") else number


def _once(seats: list[_Seat]) -> Sequence[_Seat]:
    """A whole game that is repeated within a table counts once."""
    counts = Counter(seat[:5] for seat in seats)
    if len(counts) == len(seats) or len(set(counts.values())) > 1:
        return seats
    return list({seat[:5]: seat for seat in reversed(seats)}.values())[::-1]


def _game(key: str, seats: Sequence[_Seat], report: Report) -> Played | None:
    first, seen, faults = seats[0], set(), []
    for seat in seats:
        if seat.key in seen:
            faults.append(("player-twice", f"has {seat.name} twice", seat.where))
        seen.add(seat.key)
        if (seat.played_at, seat.kind) != (first.played_at, first.kind):
            faults.append(("game-differs", f"has another time or kind at {first.where}", seat.where))
        elif seat.by_score != first.by_score:
            faults.append(("place-missing", "has places in some rows and only scores in others", seat.where))
    if not faults and not FEWEST_PLAYERS <= len(seats) <= MOST_PLAYERS:
        faults.append(
            ("players-count", f"needs {FEWEST_PLAYERS} to {MOST_PLAYERS} players, but has {len(seats)}", first.where)
        )
    placed = [(seat, place) for place, group in tied_groups(seats, itemgetter(3)) for seat in group]
    if not faults and (gap := next((seat for seat, place in placed if not seat.by_score and seat.order > place), None)):
        faults.append(("rows-missing", f"lacks a player above place {gap.order}", gap.where))
    for code, text, where in faults:
        report.error(code, f"Game {quoted(key)} {text}.", where)
    players = tuple((seat.name, place) for seat, place in placed)
    return None if faults else Played(key, first.played_at, first.kind, players, first.where)
