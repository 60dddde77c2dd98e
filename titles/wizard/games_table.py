"""Reads and checks the games table, which has one row for each player of each game. Pure."""

import datetime as dt
import heapq
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby, repeat
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from registry.core.refusal import Refusal
from registry.formats import cells, dates
from registry.formats.rows.fixed_columns import FixedColumns, table_from_bytes, table_from_path
from registry.formats.rows.header import Sheet
from registry.scoring import limits
from registry.scoring.dates import EARLIEST, LATEST
from registry.scoring.findings import Report, Unreadable, errors
from registry.scoring.members import caseless
from registry.scoring.packing import digest
from registry.scoring.scale import tied_groups
from registry.scoring.text import clean, quoted
from titles.wizard.rules import FEWEST_PLAYERS, MOST_PLAYERS, game_points

COLUMNS = FixedColumns(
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

GameRow = Sequence[str]  # where it is, then its cells in the order of `COLUMNS`

_FOR_NO_VALUE = frozenset({"null", "(null)", "nan", "none", "nil", "n/a", "na", "<na>", "undefined", "true", "false"})
_ADVICE = "Write it like 2026-03-21T19:30:00Z."
_SPLIT = re.compile(
    r"(?P<day>.+?)[,\sT]+(?:at )?(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:Z|UTC|GMT)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE | re.ASCII,
)


class PlayedGame(NamedTuple):
    """A game that has passed the checks."""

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


class _Seat(NamedTuple):
    """One row, read."""

    key: str  # the name, without its case
    played_at: dt.datetime
    kind: str
    order: int  # lowest first
    by_score: bool
    name: str
    where: str


class GamesTable:
    """A table of games, which can be gone through more than once, in order of key.

    A game's rows may lie anywhere in a file of any size, so they are sorted in a temporary database, not in memory.
    """

    def __init__(self, rows: Iterable[GameRow], report: Report) -> None:
        self._times, self._spool = _TimeReader(), sqlite3.connect("")
        self._spool.execute("CREATE TABLE rows (place_in_file, game, played_at, kind, player, place, score)")
        self._spool.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", self._keyed(rows, report))
        if not self._spool.total_changes and not errors(report.findings):
            report.error("no-games", "There are no games in it.")
        self._spool.execute("CREATE INDEX by_game ON rows (game)")

    def count(self) -> int:
        return int(self._spool.execute("SELECT COUNT(DISTINCT game) FROM rows").fetchone()[0])

    def close(self) -> None:
        self._spool.close()

    def _keyed(self, rows: Iterable[GameRow], report: Report) -> Iterator[GameRow]:
        doubtful = set[str]()
        for where, game, *rest in rows:
            try:
                key = _text(game, "game")
            except cells.BadCell as fault:
                report.error(fault.code, str(fault), where)
            else:
                self._times.notice(rest[0])
                note_doubtful_name(rest[2], where, doubtful, report)
                yield (where, key, *rest)

    def checked(self, report: Report) -> Iterator[PlayedGame]:
        """The table's games. Each one with a fault is reported, and left out."""
        for key, group in groupby(self._spool.execute("SELECT * FROM rows ORDER BY game, rowid"), itemgetter(1)):
            rows, seats = list(group), []
            for row in rows:
                try:
                    seats.append(self._seat(row))
                except cells.BadCell as fault:
                    report.error(fault.code, str(fault), row[0])
            if len(seats) == len(rows) and (game := _game(key, _without_repeats(seats), report)):
                yield game

    def _seat(self, row: GameRow) -> _Seat:
        where, _, played_at, written_kind, player, place, score = row
        kind = written_kind if written_kind in KINDS else cells.keyword(written_kind)
        if kind not in KINDS:
            fault = f"{quoted(written_kind)} is not a kind" if written_kind.strip() else "This row has no kind"
            raise cells.BadCell("kind-invalid", f"{fault}. Write regular or tournament.")
        name, finished = _text(player, "player"), cells.place(place)
        order = finished or -_score(score)
        return _Seat(caseless(name), self._times.read(played_at), kind, order, finished is None, name, where)


@contextmanager
def open_games(source: Path | bytes, report: Report, encoding: str = "") -> Iterator[GamesTable]:
    """Bytes are held to the limits of an upload. A file may be of any size."""
    try:
        if isinstance(source, bytes):
            games = GamesTable(_rows_of(table_from_bytes(source, COLUMNS, encoding), report), report)
        else:
            with table_from_path(source, COLUMNS, encoding) as sheet:
                games = GamesTable(_rows_of(sheet, report), report)
    except Unreadable as fault:
        raise Refusal("The file cannot be read, so nothing was kept.", [fault.finding], code="games-invalid") from fault
    with closing(games):
        yield games


def refuse_faults(report: Report) -> None:
    if faults := errors(report.findings):
        raise Refusal("There are errors in these games, so none of them was kept.", faults, code="games-invalid")


def check_across(tables: Sequence[tuple[str, GamesTable]]) -> None:
    """Refuses tables, each given with its name, that have one game with different contents."""
    report, previous = Report(), None
    # Each table comes in order of key, so merging them brings two versions of a game together.
    streams = [zip(table.checked(Report()), repeat(name)) for name, table in tables]
    for game, name in heapq.merge(*streams, key=lambda pair: pair[0].key):
        game = game._replace(where=f"{name}, {game.where}")
        if previous and previous.key == game.key and previous.digest != game.digest:
            report.error("game-known", f"Game {quoted(game.key)} has other contents at {previous.where}.", game.where)
        previous = game
    refuse_faults(report)


def _rows_of(sheet: Sheet, report: Report) -> Iterator[GameRow]:
    for number, values in COLUMNS.rows(sheet, report):
        if any(map(str.strip, values[1:4])):
            yield (f"row {number}", *values)
        else:
            report.warning("row-ignored", "This row has no time, kind or player, so it is left out.", f"row {number}")


def user_name(cell: str) -> str:
    """The name in a cell. A word such as NULL is a name too, since a player can choose it; a dash is none."""
    return cells.identifier(cell) or (clean(cell) if clean(cell).lower() in _FOR_NO_VALUE else "")


def note_doubtful_name(cell: str, where: str, noted: set[str], report: Report) -> None:
    """Warns, once for each, of a name that a program may have written for a missing value."""
    if (word := cell.strip().lower()) in _FOR_NO_VALUE and word not in noted:
        noted.add(word)
        advice = "Programs also write that where a value is missing, so check that someone has this name."
        report.warning("name-or-missing", f"{quoted(cell)} is taken as a user name. {advice}", where)


def _text(cell: str, column: str) -> str:
    text = user_name(cell) if column == "player" else cells.identifier(cell)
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


def _without_repeats(seats: list[_Seat]) -> Sequence[_Seat]:
    """A game's rows, taken once if the whole game is repeated within the table."""
    counts = Counter(seat[:5] for seat in seats)
    if len(counts) == len(seats) or len(set(counts.values())) > 1:
        return seats
    return list({seat[:5]: seat for seat in reversed(seats)}.values())[::-1]


def _game(key: str, seats: Sequence[_Seat], report: Report) -> PlayedGame | None:
    first, seen, faults = seats[0], set(), []
    for seat in seats:
        if seat.key in seen:
            hint = ", which may stand for missing names" if seat.key in _FOR_NO_VALUE else ""
            faults.append(("player-twice", f"has {seat.name} twice{hint}", seat.where))
        seen.add(seat.key)
        if (seat.played_at, seat.kind) != (first.played_at, first.kind):
            faults.append(("game-differs", f"has another time or kind at {first.where}", seat.where))
        elif seat.by_score != first.by_score:
            faults.append(("place-missing", "has places in some rows and only scores in others", seat.where))
    if not faults and not FEWEST_PLAYERS <= len(seats) <= MOST_PLAYERS:
        faults.append(
            ("players-count", f"needs {FEWEST_PLAYERS} to {MOST_PLAYERS} players, but has {len(seats)}", first.where)
        )
    placed = [(seat, place) for place, group in tied_groups(seats, attrgetter("order")) for seat in group]
    if not faults and (gap := next((seat for seat, place in placed if not seat.by_score and seat.order > place), None)):
        faults.append(("rows-missing", f"lacks a player above place {gap.order}", gap.where))
    for code, text, where in faults:
        report.error(code, f"Game {quoted(key)} {text}.", where)
    players = tuple((seat.name, place) for seat, place in placed)
    return None if faults else PlayedGame(key, first.played_at, first.kind, players, first.where)


def _iso(cell: str) -> dt.datetime | None:
    try:
        # Without hyphens, the digits could as well be a spreadsheet's count of days.
        return dt.datetime.fromisoformat(cell) if "-" in cell[:5] or "T" in cell else None
    except ValueError:
        return None


class _TimeReader:
    """Reads when a game was played: ISO 8601, or the way a spreadsheet has rewritten that. UTC unless it has an offset.

    `notice` every cell first: one date such as 21/03/2026 settles the file's others.
    """

    def __init__(self) -> None:
        self._dates: set[dates.WrittenDate] = set()
        self._last: tuple[str, dt.datetime] | None = None  # a game's rows repeat its time

    def notice(self, cell: str) -> None:
        if not _iso(cell):
            with suppress(cells.BadCell):
                parts = _SPLIT.fullmatch(clean(cell)[:80])
                self._dates.update(filter(None, [dates.written_date(parts["day"] if parts else cell)]))

    def read(self, cell: str) -> dt.datetime:
        if self._last is None or self._last[0] != cell:
            moment = _iso(cell) or self._respelt(cell)
            if not EARLIEST.year <= moment.year < LATEST.year:
                raise cells.BadCell("date-invalid", f"Please check the year of {quoted(cell)}.")
            self._last = cell, moment.replace(tzinfo=moment.tzinfo or dt.UTC).astimezone(dt.UTC)
        return self._last[1]

    def _respelt(self, cell: str) -> dt.datetime:
        text = clean(cell)[:80]
        if not text:
            raise cells.BadCell("date-invalid", f"This row has no date and time. {_ADVICE}")
        if moment := _iso(text.upper()):
            return moment
        parts = _SPLIT.fullmatch(text)
        unreadable = cells.BadCell("date-invalid", f"{quoted(cell)} is not a date and time. {_ADVICE}")
        if not parts or not (written := dates.written_date(parts["day"])):
            raise unreadable
        day, *other = dates.settle(written, dates.day_comes_first(self._dates))
        if other:
            raise cells.BadCell("date-ambiguous", f"{quoted(cell)} could be two days. {_ADVICE}")
        hour, _, rest = parts["clock"].partition(":")
        hours = int(hour)
        if parts["half"]:
            afternoon = parts["half"][0] in "pP"
            if hours > (23 if afternoon else 12):
                raise unreadable
            hours = hours % 12 + 12 * afternoon
        if moment := _iso(f"{day}T{hours:02}:{rest}{parts['offset'] or ''}"):
            return moment
        raise unreadable
