import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.progress import counting, is_long
from registry.core.refusal import Refusal
from registry.scoring.findings import Finding, Report, warning
from registry.scoring.text import quoted
from registry.templatetags.words import number_of
from titles.wizard.calendar import listed
from titles.wizard.games_table import Games, Played
from titles.wizard.models import Game, Month, Seat, calendar, cut_off
from titles.wizard.services import months
from titles.wizard.services.newcomers import Newcomers, holders, last_player
from titles.wizard.sources import open_games, refuse_faults

GAMES_AT_ONCE = 10_000  # each commit rewrites most pages of the players' indexes, so fewer would be far slower
_CLOCK_SLACK = dt.timedelta(hours=1)


@dataclass
class Recorded:
    games: int = 0
    skipped: int = 0
    months: set[dt.date] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    newcomers: Newcomers = field(default_factory=Newcomers)

    @property
    def in_order(self) -> list[dt.date]:
        return sorted(self.months)

    @property
    def flagged(self) -> list[Month]:
        return list(Month.objects.filter(first_day__in=self.months, closed_at__isnull=False).order_by("first_day"))

    @property
    def warnings(self) -> list[Finding]:
        """What the sender may not expect of games that were accepted."""
        first, book = cut_off(), calendar()
        covered = [month for month in self.in_order if first and month < first]
        unpaid = [month for month in self.in_order if month not in covered and not book.settings(month).awards]
        found = []
        if covered:
            why = f"The opening balances hold the MP for the months before the cut-off, {first:%B %Y}."
            found.append(warning("before-cut-off", f"These games will pay nothing for {listed(covered)}. {why}"))
        if unpaid:
            why = "By the Wizard settings, no MP are awarded then."
            found.append(warning("awards-off", f"These games will pay nothing for {listed(unpaid)}. {why}"))
        return found + self.newcomers.doubts


def _new(batch: Sequence[Played], report: Report) -> Iterator[Played]:
    """Any version that we have had counts as sent before, so a retry cannot undo a correction or a voiding."""
    versions = set(Game.objects.filter(key__in=[game.key for game in batch]).values_list("key", "digest"))
    known, latest = {key for key, _ in versions}, clock.now() + _CLOCK_SLACK
    for game in batch:
        if game.played_at > latest:
            report.error("date-future", f"Game {quoted(game.key)} is dated in the future.", game.where)
        elif game.key not in known:
            yield game
        elif (game.key, game.digest) not in versions:
            report.error("game-known", f"Game {quoted(game.key)} is already recorded, with other contents.", game.where)


def _batches(games: Games, report: Report, what: str) -> Iterator[list[Played]]:
    count, rows = games.size()
    return bulk.chunks(counting(games.checked(report), count, what, long=is_long(rows)), GAMES_AT_ONCE)


def check_games(games: Games, report: Report, progress: Callable[[str], None]) -> None:
    count = 0
    for batch in _batches(games, report, "Checking the games"):
        list(_new(batch, report))
        progress(f"Checked {number_of(count := count + len(batch), 'game')}.")
    refuse_faults(report)


def record_checked(actor: Actor, games: Games, recorded: Recorded, progress: Callable[[str], None]) -> None:
    """In short batches, so that the site keeps working and an interrupted run can be repeated."""
    for batch in _batches(games, Report(), "Recording the games"):
        _record_batch(actor, batch, recorded)
        progress(f"Recorded {number_of(recorded.games, 'game')}.")


@change
def _record_batch(actor: Actor, batch: Sequence[Played], recorded: Recorded) -> None:
    report = Report()
    new = list(_new(batch, report))
    refuse_faults(report)
    recorded.skipped += len(batch) - len(new)
    if new:
        recorded.games += len(new)
        known = last_player()
        recorded.months |= _insert(new)
        recorded.newcomers.add_since(known)
        log(actor, "wizard.games-recorded", None, f"Recorded {number_of(len(new), 'Wizard game')}")


def _insert(games: Sequence[Played]) -> set[dt.date]:
    book, rows, seats = calendar(), [], []
    players = iter(holders((name, game.played_at) for game in games for name, _ in game.players))
    for pk, game in zip(bulk.next_ids(Game, len(games)), games, strict=True):
        month, counts = book.month_of(game.played_at), Seat.Counts[game.kind.upper()].value
        rows.append((pk, game.key, game.played_at, month, game.kind, game.digest))
        seats += [
            (pk, next(players), month, counts, place, points, int(place == 1)) for _, place, points in game.seats()
        ]
    bulk.insert(Game, ("id", "key", "played_at", "month", "kind", "digest"), rows)
    bulk.insert(Seat, ("game_id", "player_id", "month", "counts", "place", "points", "win"), seats)
    touched = {row[3] for row in rows if row[4] == "regular"}
    months.touch(touched)
    return touched


@change
def record_games(actor: Actor, games: Games, report: Report) -> Recorded:
    """All of them or none."""
    check_games(games, report, lambda message: None)
    record_checked(actor, games, recorded := Recorded(findings=report.findings), lambda message: None)
    return recorded


def record_file(actor: Actor, *, data: bytes) -> Recorded:
    with open_games(data, report := Report()) as games:
        return record_games(actor, games, report)


def _set_aside(game: Game, status: Game.Status) -> None:
    if game.status in (status, Game.Status.REPLACED):
        raise Refusal(f"This version of the game is already {game.get_status_display().lower()}.")
    game.status = status
    game.save()
    game.seats.update(counts=Seat.Counts.NOT)
    if game.kind == "regular":
        months.touch([game.month])


@change
def void_game(actor: Actor, game: Game, *, reason: str) -> None:
    _set_aside(game, Game.Status.VOID)
    log(actor, "wizard.game-voided", game, f"Voided game {game.key}", reason)


@change
def correct_game(
    actor: Actor, game: Game, *, played_at: dt.datetime, kind: str, players: Sequence[tuple[str, str]], reason: str
) -> Game:
    """`players` are names with their places. Correcting a void game makes it count again."""
    report = Report()
    rows = [(f"player {n}", game.key, played_at.isoformat(), kind, *seat, "") for n, seat in enumerate(players, 1)]
    with closing(Games(rows, report)) as games:
        corrected = list(games.checked(report))
    refuse_faults(report)
    if not corrected or played_at > clock.now():
        raise Refusal("A game needs its players, and a time that is not in the future.")
    _set_aside(game, Game.Status.REPLACED)
    _insert(corrected)
    new = Game.objects.filter(key=game.key).latest("pk")
    log(actor, "wizard.game-corrected", new, f"Corrected game {game.key}", reason)
    return new
