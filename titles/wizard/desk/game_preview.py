"""What a correction makes of a game. It is all read at once, because a preview is rolled back before it is shown."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from registry.core.changes import Actor, change
from registry.desk.acts import ActPage
from registry.scoring.findings import Finding
from titles.wizard.desk.base import WizardAct
from titles.wizard.models import Game, Month, Seat
from titles.wizard.services import games
from titles.wizard.services.newcomers import last_player


class Corrected(NamedTuple):
    game: Game
    rows: list[tuple[str, str, str]]  # a label, before and after
    newcomers: list[str]
    flagged: list[Month]
    warnings: Sequence[Finding] = ()


class CorrectAct(WizardAct):
    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        return super().finish(request, page, subject, result.game)


def name_then(seat: Seat) -> str:
    at = seat.game.played_at
    held = seat.player.tenures.filter(Q(since=None) | Q(since__lte=at), Q(until=None) | Q(until__gt=at)).first()
    return (held or seat.player).name


def placing(seat: Seat) -> str:
    return f"Place {seat.place}, points {f'{seat.points:+}' if seat.points else 0}"


def _described(game: Game) -> dict[str | int, tuple[str, str]]:
    """Players go by their key: at another time, the same name can be someone else's."""
    found: dict[str | int, tuple[str, str]] = {
        "state": ("State", game.get_status_display()),
        "played": ("Played, in UTC", f"{game.played_at:%d %b %Y, %H:%M:%S}"),
        "kind": ("Kind", game.get_kind_display()),
    }
    for seat in game.seats.order_by("place", "pk"):
        found[seat.player_id] = name_then(seat), placing(seat)
    return found


@change
def correct_and_compare(actor: Actor, game: Game, **details: Any) -> Corrected:
    before, known = _described(game), last_player()
    new = games.correct_game(actor, game, **details)
    after, absent = _described(new), ("", "Not in the game")
    labels = {key: label for key, (label, _) in (after | before).items()}
    rows = [(label, before.get(key, absent)[1], after.get(key, absent)[1]) for key, label in labels.items()]
    recorded = games.Recorded(months={version.month for version in (game, new) if version.kind == "regular"})
    recorded.newcomers.add_since(known)
    return Corrected(new, rows, recorded.newcomers.names, recorded.flagged, recorded.warnings)
