"""Recording games, and voiding or correcting one."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.progress import counting
from registry.core.refusal import Refusal
from registry.scoring.findings import Finding, Report, warning
from registry.scoring.text import quoted
from registry.templatetags.words import number_of
from titles.wizard.games_table import GamesTable, PlayedGame, open_games, refuse_faults
from titles.wizard.models import Game, Seat, Upload, latest_cut_off, stored_calendar
from titles.wizard.months import closed_among, mark_changed
from titles.wizard.names import holders
from titles.wizard.outcomes import Baseline
from titles.wizard.rules import listed

GAMES_AT_ONCE = 10_000  # each commit rewrites most pages of the players' indexes, so fewer would be far slower
_CLOCK_SLACK = dt.timedelta(hours=1)


class Recorded(NamedTuple):
    """What recording some games has done."""

    games: int
    skipped: int
    months: list[dt.date]  # of the regular games
    flagged: list[dt.date]  # those of the months that were closed
    new_players: list[str]
    warnings: list[Finding]


class Corrected(NamedTuple):
    """A game's new version, and how it differs from the old."""

    game: Game
    rows: list[tuple[str, str, str]]  # a label, before and after
    recorded: Recorded


def record_file(actor: Actor, *, data: bytes) -> Recorded:
    report = Report()
    with open_games(data, report) as table:
        return record_games(actor, table, report)


@change
def record_games(actor: Actor, table: GamesTable, report: Report) -> Recorded:
    """Checks and records a table's games: all of them, or none."""
    check_games(table, report)
    recorded = record_checked(actor, [table])
    return recorded._replace(warnings=report.findings + recorded.warnings)


def check_games(table: GamesTable, report: Report, progress: Callable[[str], None] = lambda message: None) -> None:
    """Refuses a table that has a fault, in itself or against the games that we have."""
    count = 0
    for batch in _batches(table, report, "Checking the games"):
        _new_games(batch, report)
        count += len(batch)
        progress(f"Checked {number_of(count, 'game')}.")
    refuse_faults(report)


def record_checked(
    actor: Actor, tables: Iterable[GamesTable], progress: Callable[[str], None] = lambda message: None
) -> Recorded:
    """Records in short batches, so that the site keeps working and an interrupted run can be repeated."""
    baseline, count, sent, months = Baseline(), 0, 0, set[dt.date]()
    for table in tables:
        upload = None
        for batch in _batches(table, Report(), "Recording the games"):
            upload, new, their_months = _record_batch(actor, batch, upload)
            count, sent, months = count + new, sent + len(batch), months | their_months
            progress(f"Recorded {number_of(count, 'game')}.")
    return _recorded(count, sent - count, months, baseline)


def _batches(table: GamesTable, report: Report, what: str) -> Iterator[list[PlayedGame]]:
    return bulk.chunks(counting(table.checked(report), table.count(), what), GAMES_AT_ONCE)


def _new_games(batch: Sequence[PlayedGame], report: Report) -> list[PlayedGame]:
    """The games that are not on record.

    Any earlier version counts, so a retry cannot undo a correction or a voiding. One that was taken back does not.
    """
    found = Game.objects.filter(key__in=[game.key for game in batch]).exclude(status=Game.Status.TAKEN_BACK)
    versions = set(found.values_list("key", "digest"))
    known, latest, new = {key for key, _ in versions}, clock.now() + _CLOCK_SLACK, []
    for game in batch:
        if game.played_at > latest:
            report.error("date-future", f"Game {quoted(game.key)} is dated in the future.", game.where)
        elif game.key not in known:
            new.append(game)
        elif (game.key, game.digest) not in versions:
            report.error("game-known", f"Game {quoted(game.key)} is already recorded, with other contents.", game.where)
    return new


@change
def _record_batch(
    actor: Actor, batch: Sequence[PlayedGame], upload: Upload | None
) -> tuple[Upload | None, int, set[dt.date]]:
    """Records a batch's new games. Returns their upload, how many there were, and the months of the regular ones."""
    report = Report()
    new = _new_games(batch, report)
    refuse_faults(report)
    if not new:
        return upload, 0, set()
    times = [game.played_at for game in new]
    if upload is None or upload.undone_at:
        pk = bulk.next_ids(Upload, 1)[0]  # so that a preview uses up no number
        upload = Upload(pk=pk, at=clock.now(), count=0, first_played=times[0], last_played=times[0])
    upload.count += len(new)
    upload.first_played, upload.last_played = min(upload.first_played, *times), max(upload.last_played, *times)
    upload.save()
    log(actor, "wizard.games-recorded", upload, f"Recorded {number_of(len(new), 'Wizard game')}")
    return upload, len(new), _insert(new, upload.pk)


def _insert(games: Sequence[PlayedGame], upload: int | None = None) -> set[dt.date]:
    """Stores games as plain rows, since a load can have a million. Returns the months of the regular games."""
    calendar, rows, seats, months = stored_calendar(), [], [], set()
    tenures = iter(holders((name, game.played_at) for game in games for name, _ in game.players))
    for pk, game in zip(bulk.next_ids(Game, len(games)), games, strict=True):
        month, counts = calendar.month_of(game.played_at), Seat.Counts[game.kind.upper()].value
        rows.append((pk, game.key, game.played_at, month, game.kind, game.digest, upload))
        for _, place, points in game.seats():
            seats.append((pk, next(tenures).player_id, month, counts, place, points, int(place == 1)))
        if game.kind == "regular":
            months.add(month)
    bulk.insert(Game, ("id", "key", "played_at", "month", "kind", "digest", "upload_id"), rows)
    bulk.insert(Seat, ("game_id", "player_id", "month", "counts", "place", "points", "win"), seats)
    mark_changed(months)
    return months


def _recorded(count: int, skipped: int, months: set[dt.date], baseline: Baseline) -> Recorded:
    new_players, namesakes = baseline.new_players()
    warnings = [*_unpaid_months(sorted(months)), *namesakes]
    return Recorded(count, skipped, sorted(months), closed_among(months), new_players, warnings)


def _unpaid_months(months: list[dt.date]) -> Iterator[Finding]:
    """Warns of the months whose games will pay nothing."""
    cut_off, calendar = latest_cut_off(), stored_calendar()
    if covered := [month for month in months if cut_off and month < cut_off]:
        why = f"The opening balances hold the MP for the months before the cut-off, {cut_off:%B %Y}."
        yield warning("before-cut-off", f"These games will pay nothing for {listed(covered)}. {why}")
    if unpaid := [month for month in months if month not in covered and not calendar.settings(month).awards]:
        why = "By the Wizard settings, no MP are awarded then."
        yield warning("awards-off", f"These games will pay nothing for {listed(unpaid)}. {why}")


@change
def void_game(actor: Actor, game: Game, *, reason: str) -> None:
    _set_aside(game, Game.Status.VOID)
    log(actor, "wizard.game-voided", game, f"Voided game {game.key}", reason)


@change
def correct_game(
    actor: Actor, game: Game, *, played_at: dt.datetime, kind: str, players: Sequence[tuple[str, str]], reason: str
) -> Corrected:
    """Replaces a game by a new version.

    `players` are names with their places. Correcting a void game makes it count again.
    """
    report, baseline, before = Report(), Baseline(), _facts(game)
    rows = [(f"player {n}", game.key, played_at.isoformat(), kind, *seat, "") for n, seat in enumerate(players, 1)]
    with closing(GamesTable(rows, report)) as table:
        corrected = list(table.checked(report))
    refuse_faults(report)
    if not corrected or played_at > clock.now():
        raise Refusal("A game needs its players, and a time that is not in the future.")
    months = _set_aside(game, Game.Status.REPLACED) | _insert(corrected)
    new = Game.objects.filter(key=game.key).latest("pk")
    log(actor, "wizard.game-corrected", new, f"Corrected game {game.key}", reason)
    after, absent = _facts(new), ("", "Not in the game")
    labels = {key: label for key, (label, _) in (after | before).items()}
    compared = [(label, before.get(key, absent)[1], after.get(key, absent)[1]) for key, label in labels.items()]
    return Corrected(new, compared, _recorded(1, 0, months, baseline))


def _set_aside(game: Game, status: Game.Status) -> set[dt.date]:
    """Stops a game from counting. Returns its month, if it is a regular game."""
    if game.status == status or not game.is_current:
        raise Refusal(f"This version of the game is already {game.get_status_display().lower()}.")
    game.status = status
    game.save()
    game.seats.update(counts=Seat.Counts.NOT)
    months = {game.month} if game.kind == "regular" else set()
    mark_changed(months)
    return months


def _facts(game: Game) -> dict[str | int, tuple[str, str]]:
    """Labels and values to compare. Players go by their key: at another time, the same name can be someone else's."""
    facts: dict[str | int, tuple[str, str]] = {
        "state": ("State", game.get_status_display()),
        "played": ("Played, in UTC", f"{game.played_at:%d %b %Y, %H:%M:%S}"),
        "kind": ("Kind", game.get_kind_display()),
    }
    for seat in game.seats.order_by("place", "pk"):
        facts[seat.player_id] = seat.name, seat.placing
    return facts
